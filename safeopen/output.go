package safeopen

import (
	"errors"
	"io/fs"
	"strings"
	"sync/atomic"

	"golang.org/x/sys/unix"
)

var (
	errOwnMount = errors.New("own mount")
	ownDevice   atomic.Uint64
)

// Avoid keeps Outputs out of the filesystem mounted at dir, which is acpfs's
// own: a request that enters it would wait for itself.
func Avoid(dir string) error {
	var st unix.Stat_t
	if err := unix.Stat(dir, &st); err != nil {
		return &fs.PathError{Op: "stat", Path: dir, Err: err}
	}
	ownDevice.Store(deviceOf(&st))
	return nil
}

// Outputs opens the output files that logs name for background tasks. It keeps the
// last tasks/ directory open, since a session's files share one. The zero value is
// ready; Close releases it.
type Outputs struct {
	dir string
	fd  int
	err error
}

// Open opens a task's output file. The path must be absolute and clean, and end in
// tasks/<taskID>.output. It is walked from /, may cross mounts above tasks/ only, and
// must end at a regular file with one hard link.
func (o *Outputs) Open(path, taskID string) (*File, error) {
	name := taskID + ".output"
	rel, absolute := strings.CutPrefix(realTemp(path), "/")
	if !absolute || !fs.ValidPath(rel) || !IsPlainName(taskID) || !strings.HasSuffix(path, "/tasks/"+name) {
		return nil, refuse(path, "not an absolute path that ends in tasks/<task id>.output")
	}
	if dir := strings.TrimSuffix(rel, "/"+name); dir != o.dir {
		o.Close()
		o.dir = dir
		o.fd, o.err = openTasks(dir)
	}
	if o.err != nil {
		return nil, explain(path, o.err)
	}
	fd, err := openBelow(o.fd, name, fileFlags)
	if err != nil {
		return nil, explain(path, err)
	}
	return regular(fd, target{"/", path}, oneLink)
}

// Close releases the directory. Files stay open.
func (o *Outputs) Close() {
	if o.dir != "" && o.err == nil {
		closeFD(o.fd)
	}
	o.dir = ""
}

func openTasks(rel string) (int, error) {
	root, err := unix.Open("/", searchFlags, 0)
	if err != nil {
		return -1, err
	}
	defer closeFD(root)
	above, err := mountOf(root)
	if err != nil {
		return -1, err
	}
	return walk(root, rel, searchFlags, func(at mount, left int) error {
		switch {
		case at.device == ownDevice.Load():
			return errOwnMount
		case left > 0:
			above = at
		case !at.same(above):
			return unix.EXDEV
		}
		return nil
	})
}
