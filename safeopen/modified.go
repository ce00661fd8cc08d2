package safeopen

import (
	"io/fs"
	"os"
	"time"

	"golang.org/x/sys/unix"
)

// Lstat returns the state of rel in one call. It opens nothing and checks nothing, so it is
// only for a path whose directories have just been listed.
func (r Root) Lstat(rel string) (Stamp, error) {
	defer end(begin(target{root: r}))
	var st unix.Stat_t
	if _, err := retry(func() (int, error) { return 0, r.lstat(rel, &st) }); err != nil {
		return Stamp{}, &fs.PathError{Op: "lstat", Path: r.Path(rel), Err: err}
	}
	return stampOf(&st), nil
}

// Modified returns the mtime that Lstat gives.
func (r Root) Modified(rel string) (time.Time, error) {
	stamp, err := r.Lstat(rel)
	return time.Unix(0, stamp.Modified), err
}

func (r Root) lstat(rel string, st *unix.Stat_t) error {
	if fs.ValidPath(rel) {
		if root, isKept := r.keptDescriptor(); isKept {
			return unix.Fstatat(root, rel, st, unix.AT_SYMLINK_NOFOLLOW)
		}
	}
	return unix.Lstat(r.Path(rel), st)
}

// Lists reports whether the root itself has a regular file of this name. Unlike HasFile it does
// not open the file, which may hold credentials.
func (r Root) Lists(name string) bool {
	defer end(begin(target{root: r}))
	info, err := os.Lstat(r.Path(name))
	return err == nil && info.Mode().IsRegular()
}
