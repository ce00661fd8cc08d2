package mount

import (
	"errors"
	"os"
	"os/exec"

	"github.com/hanwen/go-fuse/v2/fuse"
	"golang.org/x/sys/unix"
)

const (
	bundle = "/Library/Filesystems/macfuse.fs"
	loader = bundle + "/Contents/Resources/load_macfuse"
	device = "/dev/macfuse0" // there while the kernel extension is loaded
)

// deadErrors are what a mount answers once its server is gone.
var deadErrors = []error{unix.ENXIO, unix.ENOTCONN}

// adapt fits options to macFUSE. It checks first, since go-fuse would wait for ever for a
// mount helper that finds no kernel extension.
func adapt(options *fuse.MountOptions) error {
	// macFUSE ignores entry timeouts, so with its name cache latest.md would never move.
	options.Options = append(options.Options, "novncache")
	return Check()
}

// mountID tells the mount on top at dir from one that takes its place. It is zero if there
// is none. macOS's mount table has no device numbers, but it has filesystem ids.
func mountID(dir string) [2]int {
	count, _ := unix.Getfsstat(nil, unix.MNT_NOWAIT)
	mounts := make([]unix.Statfs_t, count)
	_, _ = unix.Getfsstat(mounts, unix.MNT_NOWAIT) // what it does not fill matches no dir
	var id [2]int
	for i := range mounts {
		if m := &mounts[i]; unix.ByteSliceToString(m.Mntonname[:]) == dir {
			id = [2]int{int(m.Fsid.Val[0]), int(m.Fsid.Val[1])}
		}
	}
	return id
}

func detach(dir string) error { return unix.Unmount(dir, unix.MNT_FORCE) }

// Check returns why this user cannot mount, with the remedy, or nil.
func Check() error {
	if _, err := os.Stat(bundle); err != nil {
		return errors.New("FUSE is missing; install macFUSE; " + withoutMount)
	}
	if _, err := os.Stat(device); err != nil {
		_ = exec.Command(loader).Run() // the extension is loaded on first use; only the device tells if it was
	}
	if _, err := os.Stat(device); err != nil {
		return errors.New("macFUSE's kernel extension is not loaded; " +
			"allow it in System Settings, under Privacy & Security, and restart; " + withoutMount)
	}
	return nil
}
