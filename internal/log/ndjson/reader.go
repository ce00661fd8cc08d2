package ndjson

import (
	"slices"
	"sync"
	"sync/atomic"
)

// One page takes many small reads: the log's end, a scan, and a look back for each tool's call. To open
// the file for each is slow, and on sshfs each open also drops the file from the kernel's cache. So a
// request reads through a reader of its own. BenchmarkSmallReads shows what that saves.

const (
	// smallLog is the size up to which one read of a whole file takes about as long as those of its
	// two ends. BenchmarkSmallLog shows what reading it whole saves.
	smallLog = 64 << 10
	// mostOpenSegments is enough for a pass on a few cores, and for looks back into the segment before.
	mostOpenSegments = 4
)

// reader keeps open the plain files that one request has read last.
type reader struct {
	mu     sync.Mutex    // guards all; held while a file is opened
	recent []openSegment // least recently opened first
	isDone bool
}

type openSegment struct {
	segment *Segment
	file    *sharedStorage
}

// Open returns the view for one request, which may use several goroutines. It opens a file at the
// first read and keeps it open until done is called. After that each read opens the file again.
func (v *View) Open() (opened *View, done func()) {
	if v.IsOpen() {
		return v, func() {}
	}
	own := *v
	own.reader = new(reader)
	return &own, own.reader.close
}

// IsOpen reports whether the view came from Open, and its request is still going on.
func (v *View) IsOpen() bool {
	if v.reader == nil {
		return false
	}
	v.reader.mu.Lock()
	defer v.reader.mu.Unlock()
	return !v.reader.isDone
}

// open returns a segment's bytes, which the caller must close. r may be nil.
func (r *reader) open(segment *Segment) (content, error) {
	if r == nil || !segment.isPlainFile() {
		return segment.open()
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.isDone {
		return segment.open()
	}
	file, err := r.fileOf(segment)
	if err != nil {
		return content{}, err
	}
	file.users.Add(1)
	lines := segment.contentIn(file.opened)
	lines.close = file.Close
	return lines, nil
}

// fileOf opens a file again if it has changed, as that is where a rewrite is noticed. It needs the lock.
func (r *reader) fileOf(segment *Segment) (*sharedStorage, error) {
	if i := slices.IndexFunc(r.recent, func(o openSegment) bool { return o.segment == segment }); i >= 0 {
		known := r.recent[i].file
		if file, isFile := known.opened.(openFile); isFile && file.isAsOpened() {
			return known, nil
		}
		r.drop(i)
	}
	storage, err := segment.openStorage(smallLog)
	if err != nil {
		return nil, err
	}
	if len(r.recent) == mostOpenSegments {
		r.drop(0)
	}
	file := share(storage)
	r.recent = append(r.recent, openSegment{segment, file})
	return file, nil
}

// drop needs the lock.
func (r *reader) drop(i int) {
	r.recent[i].file.Close()
	r.recent = slices.Delete(r.recent, i, i+1)
}

func (r *reader) close() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.isDone = true
	for len(r.recent) > 0 {
		r.drop(0)
	}
}

// sharedStorage is an open storage that closes when its last user has closed it.
type sharedStorage struct {
	opened
	users atomic.Int64
}

// share counts the caller as the first user.
func share(storage opened) *sharedStorage {
	shared := &sharedStorage{opened: storage}
	shared.users.Store(1)
	return shared
}

func (s *sharedStorage) Close() {
	if s.users.Add(-1) == 0 {
		s.opened.Close()
	}
}
