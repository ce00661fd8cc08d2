package safeopen

import (
	"io/fs"
	"sync"

	"golang.org/x/sys/unix"
)

const mostKeptRoots = 64

// kept is the descriptors of the roots that stay open.
var kept struct {
	sync.RWMutex
	roots map[Root]int
	room  int // how many more may stay open
}

// KeepRoots keeps the first roots that are used open until the process ends, so one that is replaced
// goes unnoticed. It is for a command that opens thousands of files and exits. A mount must not call it:
// an idle one would keep a disk from being unmounted. BenchmarkOpen shows what it saves.
func KeepRoots() {
	kept.Lock()
	defer kept.Unlock()
	if kept.roots == nil {
		kept.roots = map[Root]int{}
		kept.room = min(mostKeptRoots, descriptorsForRoots())
	}
}

// descriptor opens the root. The caller must close it, unless it is kept.
func (r Root) descriptor() (fd int, isKept bool, err error) {
	if fd, isKept := r.keptDescriptor(); isKept {
		return fd, true, nil
	}
	fd, err = retry(func() (int, error) { return unix.Open(string(r), searchFlags, 0) })
	if err != nil {
		return -1, false, &fs.PathError{Op: "open", Path: string(r), Err: err}
	}
	return fd, r.keep(fd), nil
}

func (r Root) keptDescriptor() (fd int, isKept bool) {
	kept.RLock()
	defer kept.RUnlock()
	fd, isKept = kept.roots[r]
	return fd, isKept
}

func (r Root) keep(fd int) (isKept bool) {
	kept.Lock()
	defer kept.Unlock()
	if _, hasOne := kept.roots[r]; hasOne || kept.room == 0 {
		return false
	}
	kept.roots[r] = fd
	kept.room--
	return true
}
