package mount

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"strings"

	"github.com/hanwen/go-fuse/v2/fuse"
	"golang.org/x/sys/unix"
)

const device = "/dev/fuse"

// deadErrors are what a mount answers once its server is gone.
var deadErrors = []error{unix.ENOTCONN, unix.ECONNABORTED}

// adapt spares root the helper.
func adapt(options *fuse.MountOptions) error {
	options.DirectMountStrict = os.Geteuid() == 0
	options.DirectMountFlags = unix.MS_RDONLY | unix.MS_NOSUID | unix.MS_NODEV
	return nil
}

// mountID tells the acpfs at dir from one that takes its place. It is zero if there is none.
func mountID(dir string) [2]int {
	if info := mountAt(dir); info != nil {
		return [2]int{info.Major, info.Minor}
	}
	return [2]int{}
}

// findHelper returns the program that go-fuse mounts with, for any user but root.
func findHelper() (string, error) {
	for _, program := range []string{"fusermount3", "/bin/fusermount3", "fusermount", "/bin/fusermount"} {
		if path, err := exec.LookPath(program); err == nil {
			return path, nil
		}
	}
	return "", errors.New("fusermount3 is missing; install the fuse3 package")
}

func detach(dir string) error {
	if os.Geteuid() == 0 {
		return unix.Unmount(dir, unix.MNT_DETACH)
	}
	helper, err := findHelper()
	if err != nil {
		return err
	}
	if output, err := exec.Command(helper, "-uz", "--", dir).CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w: %s", helper, err, strings.TrimSpace(string(output)))
	}
	return nil
}

// Check returns why this user cannot mount, with the remedy, or nil.
func Check() error {
	opened, err := os.OpenFile(device, os.O_RDWR, 0)
	switch {
	case errors.Is(err, fs.ErrNotExist) || errors.Is(err, unix.ENODEV) || errors.Is(err, unix.ENXIO):
		return fmt.Errorf("FUSE is missing: there is no working %s; "+
			"run `sudo modprobe fuse`, or give the container `--device %[1]s`; %s", device, withoutMount)
	case err != nil:
		return fmt.Errorf("%s is denied to this user; run `sudo chmod 666 %[1]s`, the usual mode; %s",
			device, withoutMount)
	}
	_ = opened.Close()
	if _, err := findHelper(); err != nil && os.Geteuid() != 0 {
		return fmt.Errorf("%w; %s", err, withoutMount)
	}
	return nil
}
