package safeopen

import (
	"errors"

	"golang.org/x/sys/unix"
)

// searchFlags opens a directory only to look below it, which needs no read permission.
const searchFlags = unix.O_PATH | unix.O_DIRECTORY | unix.O_CLOEXEC

func openBelow(root int, rel string, flags int) (int, error) {
	how := unix.OpenHow{
		Flags:   uint64(flags),
		Resolve: unix.RESOLVE_BENEATH | unix.RESOLVE_NO_SYMLINKS | unix.RESOLVE_NO_XDEV,
	}
	fd, err := retry(func() (int, error) { return unix.Openat2(root, rel, &how) })
	// Old kernels lack the call, sandboxes deny it, and a rename elsewhere can abort it.
	if errors.Is(err, unix.ENOSYS) || errors.Is(err, unix.EPERM) || errors.Is(err, unix.EAGAIN) {
		return walkBelow(root, rel, flags)
	}
	return fd, err
}

func mountOf(fd int) (mount, error) {
	var st unix.Statx_t
	// DONT_SYNC answers from the kernel's memory, so acpfs sends itself no request.
	err := unix.Statx(fd, "", unix.AT_EMPTY_PATH|unix.AT_STATX_DONT_SYNC, unix.STATX_MNT_ID, &st)
	return mount{device: unix.Mkdev(st.Dev_major, st.Dev_minor), id: st.Mnt_id}, err
}

func deviceOf(st *unix.Stat_t) uint64 { return st.Dev }

func realTemp(path string) string { return path }
