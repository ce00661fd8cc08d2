package safeopen

import (
	"os"
	"time"
)

// Modified returns the mtime of rel in one call. It opens nothing and checks nothing, so it is
// only for a path whose directories have just been listed.
func (r Root) Modified(rel string) (time.Time, error) {
	defer end(begin(string(r)))
	info, err := os.Lstat(r.Path(rel))
	if err != nil {
		return time.Time{}, err
	}
	return info.ModTime(), nil
}

// Lists reports whether the root itself has a regular file of this name. Unlike HasFile it does
// not open the file, which may hold credentials.
func (r Root) Lists(name string) bool {
	defer end(begin(string(r)))
	info, err := os.Lstat(r.Path(name))
	return err == nil && info.Mode().IsRegular()
}
