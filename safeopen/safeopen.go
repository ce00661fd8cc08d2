// Package safeopen is the only code that opens anything below a store.
//
// Agents write into their own stores, so a name there may be a link to a
// credential file, a FIFO that never answers, or a mount. Every open therefore
// starts at a trusted Root and goes down one component at a time, following no
// symlink and crossing no mount. Linux does that in one openat2 call; elsewhere,
// and where openat2 is refused, an openat walk does the same.
//
// The root itself is not checked: whoever configured it chose it. Nor can any
// open tell who wrote a regular file's bytes.
package safeopen

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"strings"

	"golang.org/x/sys/unix"
)

// Root is the path of a trusted directory. It is resolved anew by every call, so
// a root holds no descriptor and may appear, vanish or be replaced. But see KeepRoots.
type Root string

// Path returns the full path of rel, for messages.
func (r Root) Path(rel string) string { return filepath.Join(string(r), rel) }

// Open returns the regular file at rel. It refuses a file with a second hard link:
// after "ln ~/.ssh/id_ed25519 title.txt", no open can tell which name is the real one.
func (r Root) Open(rel string) (*File, error) { return r.openFile(rel, oneLink) }

// OpenSessionLog is Open for a file of a session's own log, which may have several hard
// links. "cp -al" gives every file of a store a second one, and its sessions must still be read.
func (r Root) OpenSessionLog(rel string) (*File, error) { return r.openFile(rel, anyLinks) }

// Stat returns the state of the regular file at rel. No byte is read, so hard links do no harm.
func (r Root) Stat(rel string) (Stamp, error) {
	file, err := r.openFile(rel, anyLinks)
	if err != nil {
		return Stamp{}, err
	}
	file.Close()
	return file.Stamp, nil
}

func (r Root) openFile(rel string, links linkRule) (*File, error) {
	fd, err := r.open(rel, fileFlags)
	if err != nil {
		return nil, err
	}
	return regular(fd, target{r, rel}, links)
}

// ReadFile returns what Open opens, whole, unless it is over limit bytes.
func (r Root) ReadFile(rel string, limit int64) (string, error) {
	f, err := r.Open(rel)
	if err != nil {
		return "", err
	}
	defer f.Close()
	return f.ReadAll(limit)
}

const (
	// O_NONBLOCK keeps a FIFO from hanging the open that finds it out.
	fileFlags = unix.O_RDONLY | unix.O_NONBLOCK | unix.O_NOCTTY | unix.O_CLOEXEC
	dirFlags  = unix.O_RDONLY | unix.O_DIRECTORY | unix.O_CLOEXEC
)

func (r Root) open(rel string, flags int) (int, error) {
	if !fs.ValidPath(rel) {
		return -1, refuse(r.Path(rel), "the path leaves its root")
	}
	defer end(begin(target{root: r}))
	root, isKept, err := r.descriptor()
	if err != nil {
		return -1, err
	}
	if !isKept {
		defer closeFD(root)
	}
	fd, err := openBelow(root, rel, flags)
	if err != nil {
		return -1, explain(r.Path(rel), err)
	}
	return fd, nil
}

// walk opens rel below dir with one openat for each component. arrive judges
// each descriptor, the last included, and learns how many components remain.
func walk(dir int, rel string, flags int, arrive func(at mount, left int) error) (int, error) {
	names := strings.Split(rel, "/")
	fd := dir
	for i, name := range names {
		left := len(names) - 1 - i
		stepFlags := searchFlags
		if left == 0 {
			stepFlags = flags
		}
		parent := fd
		next, err := retry(func() (int, error) { return unix.Openat(parent, name, stepFlags|unix.O_NOFOLLOW, 0) })
		if errors.Is(err, unix.ENOTDIR) && isLink(parent, name) {
			err = unix.ELOOP
		}
		if parent != dir {
			closeFD(parent)
		}
		if err != nil {
			return -1, err
		}
		fd = next
		at, err := mountOf(fd)
		if err == nil {
			err = arrive(at, left)
		}
		if err != nil {
			closeFD(fd)
			return -1, err
		}
	}
	return fd, nil
}

// walkBelow is the portable form of openBelow.
func walkBelow(root int, rel string, flags int) (int, error) {
	home, err := mountOf(root)
	if err != nil {
		return -1, err
	}
	return walk(root, rel, flags, func(at mount, _ int) error {
		if !at.same(home) {
			return unix.EXDEV
		}
		return nil
	})
}

// mount identifies the filesystem that a descriptor is on.
type mount struct {
	device uint64
	id     uint64 // tells bind mounts of one device apart; 0 where the system has none
}

func (m mount) same(other mount) bool {
	if m.id != 0 {
		return m.id == other.id // overlayfs gives files and directories different devices
	}
	return m.device == other.device
}

func isLink(dir int, name string) bool {
	var st unix.Stat_t
	return unix.Fstatat(dir, name, &st, unix.AT_SYMLINK_NOFOLLOW) == nil && st.Mode&unix.S_IFMT == unix.S_IFLNK
}

func explain(path string, err error) error {
	switch {
	case errors.Is(err, unix.ELOOP):
		return refuse(path, "a symbolic link is in the way")
	case errors.Is(err, unix.EXDEV):
		return refuse(path, "a mount point is in the way")
	case errors.Is(err, errOwnMount):
		return refuse(path, "the path leads into acpfs itself")
	case errors.Is(err, unix.ENOTDIR):
		return refuse(path, "something other than a directory is in the way")
	case errors.Is(err, unix.ENXIO):
		return refuse(path, notRegular)
	}
	return &fs.PathError{Op: "open", Path: path, Err: err}
}

// retry repeats a call that a signal cut short, as network filesystems allow.
func retry(call func() (int, error)) (int, error) {
	for {
		if n, err := call(); !errors.Is(err, unix.EINTR) {
			noteShortage(err)
			return n, err
		}
	}
}

func closeFD(fd int) { _ = unix.Close(fd) } // read-only: a failed close loses nothing

func tooLarge(path string, size, limit int64) error {
	return fmt.Errorf("%s: %d bytes is over the limit of %d", path, size, limit)
}
