package safeopen

import (
	"io/fs"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sys/unix"
)

// openRoot is a root's descriptor, which closes when its last user has left.
type openRoot struct {
	fd     int
	opened time.Time
	users  atomic.Int32
}

// kept is the roots that stay open between calls. Being kept counts as a use.
var kept struct {
	sync.Mutex
	roots map[Root]*openRoot // nil unless KeepRoots is in force
}

const (
	// keepFor is how long a root that was replaced may go unnoticed.
	keepFor  = 100 * time.Millisecond
	mostKept = 64
)

// KeepRoots lets calls that follow each other closely share a root's descriptor, until release is
// called. It is for a command that opens thousands of files, and not for a mount: an idle one must
// keep no disk from being unmounted.
func KeepRoots() (release func()) {
	kept.Lock()
	defer kept.Unlock()
	if kept.roots != nil {
		return func() {}
	}
	kept.roots = map[Root]*openRoot{}
	return func() {
		kept.Lock()
		roots := kept.roots
		kept.roots = nil
		kept.Unlock()
		for _, root := range roots {
			root.leave()
		}
	}
}

// enter returns the root, open until the caller leaves it.
func (r Root) enter() (*openRoot, error) {
	if root := r.enterKept(); root != nil {
		return root, nil
	}
	fd, err := retry(func() (int, error) { return unix.Open(string(r), searchFlags, 0) })
	if err != nil {
		return nil, &fs.PathError{Op: "open", Path: string(r), Err: err}
	}
	root := &openRoot{fd: fd, opened: time.Now()}
	root.users.Add(1)
	if displaced := r.keep(root); displaced != nil {
		displaced.leave()
	}
	return root, nil
}

func (r Root) enterKept() *openRoot {
	kept.Lock()
	defer kept.Unlock()
	root := kept.roots[r]
	if root == nil || time.Since(root.opened) > keepFor {
		return nil
	}
	root.users.Add(1)
	return root
}

// keep returns the descriptor that has had to make room, if any.
func (r Root) keep(root *openRoot) (displaced *openRoot) {
	kept.Lock()
	defer kept.Unlock()
	if kept.roots == nil {
		return nil
	}
	displaced = kept.roots[r]
	if displaced == nil && len(kept.roots) >= min(mostKept, descriptorsForRoots()) {
		for name, other := range kept.roots { // any will do
			displaced = other
			delete(kept.roots, name)
			break
		}
	}
	root.users.Add(1)
	kept.roots[r] = root
	return displaced
}

func (o *openRoot) leave() {
	if o.users.Add(-1) == 0 {
		closeFD(o.fd)
	}
}
