package mount

import (
	"errors"
	"os"

	"github.com/hanwen/go-fuse/v2/fuse"
	"golang.org/x/sys/unix"
)

func mountDirectly(*fuse.MountOptions) {}

func detach(dir string) error { return unix.Unmount(dir, unix.MNT_FORCE) }

// Check returns why this user cannot mount, with the remedy, or nil.
func Check() error {
	if _, err := os.Stat("/Library/Filesystems/macfuse.fs"); err != nil {
		return errors.New("FUSE is missing; install macFUSE; " + withoutMount)
	}
	return nil
}
