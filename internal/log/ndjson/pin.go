package ndjson

import (
	"slices"
	"sync"
	"sync/atomic"

	"acpfs/safeopen"
)

// A file that is open can be read to its end after it is deleted, and so should transcript.md. So while
// that is open, the files of its log are pinned: each is kept open, to be read if its name has gone.

// pinnedStorages counts for the whole process, as the limit on descriptors does.
var pinnedStorages atomic.Int64

// mostPinnedDerived bounds the temporary files that one Pin keeps.
const mostPinnedDerived = 8

// Pin keeps the lines of span readable until release is called, even if the log is deleted.
// When it cannot keep all, it keeps the newest.
func (v *View) Pin(span Span) (release func()) {
	var locations []*location
	derived := map[Derived]bool{}
	segments := v.Segments[span.From.Segment:min(span.To.Segment+1, len(v.Segments))]
	for _, segment := range slices.Backward(segments) {
		if storage, is := segment.Storage.(Derived); is {
			derived[storage] = true
		}
		if len(derived) > mostPinnedDerived {
			break
		}
		segment.location.pin()
		locations = append(locations, segment.location)
	}
	return func() {
		for _, l := range locations {
			l.unpin()
		}
	}
}

func (l *location) pin() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.pins++
	if l.pinned == nil {
		l.repin()
	}
}

func (l *location) unpin() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.pins--
	if l.pins == 0 {
		l.dropPinned()
	}
}

// repin pins the storage that the lines are in now. A failure shows when they are read.
func (l *location) repin() {
	l.dropPinned()
	if pinnedStorages.Load() >= int64(safeopen.DescriptorsForOpenFiles()) {
		return
	}
	storage, err := l.openAt(l.source, l.seen, 0)
	if err != nil {
		return
	}
	pinnedStorages.Add(1)
	l.pinned = share(&pinned{opened: storage})
}

func (l *location) dropPinned() {
	if l.pinned != nil {
		l.pinned.Close()
		l.pinned = nil
	}
}

// openPinned returns the pinned storage if there is one, and it still has the lines.
func (l *location) openPinned() (opened, *extent, bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.pinned == nil {
		return nil, nil, false
	}
	if file, isFile := l.pinned.opened.(*pinned).opened.(openFile); isFile {
		now, err := file.restated()
		if err != nil || l.admit(l.source, now) != nil {
			return nil, nil, false
		}
	}
	l.pinned.users.Add(1)
	return l.pinned, l.seen, true
}

// pinned is an open storage that several requests may read at once.
type pinned struct {
	opened
	reading sync.Mutex // a storage may have one buffer
}

func (p *pinned) ReadAt(data []byte, offset int64) (int, error) {
	p.reading.Lock()
	defer p.reading.Unlock()
	return p.opened.ReadAt(data, offset)
}

func (p *pinned) Close() {
	p.opened.Close()
	pinnedStorages.Add(-1)
}
