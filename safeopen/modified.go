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
