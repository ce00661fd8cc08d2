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

const (
	device = "/dev/fuse"
	helper = "fusermount3"
)

// mountDirectly spares root the helper.
func mountDirectly(options *fuse.MountOptions) {
	options.DirectMountStrict = os.Geteuid() == 0
	options.DirectMountFlags = unix.MS_RDONLY | unix.MS_NOSUID | unix.MS_NODEV
}

func detach(dir string) error {
	if os.Geteuid() == 0 {
		return unix.Unmount(dir, unix.MNT_DETACH)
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
	if _, err := exec.LookPath(helper); err != nil && os.Geteuid() != 0 {
		return fmt.Errorf("%s is missing; install the fuse3 package; %s", helper, withoutMount)
	}
	return nil
}
