package ndjson

import (
	"slices"
	"sync"
	"sync/atomic"

	"acpfs/safeopen"
)

// A pin keeps a segment's storage open, to be read once it has no name any more.

// pinnedStorages counts for the whole process, as the limit on descriptors does.
var pinnedStorages atomic.Int64

// mostPinnedDerived bounds the temporary files that one Pin keeps.
const mostPinnedDerived = 8

// Pin keeps the lines of span readable until release is called, even if the log is deleted.
// When it cannot keep all, it keeps the newest.
func (v *View) Pin(span Span) (release func()) {
	var backings []*backing
	derived := map[Derived]bool{}
	segments := v.Segments[span.From.Segment:min(span.To.Segment+1, len(v.Segments))]
	for _, segment := range slices.Backward(segments) {
		if storage, is := segment.Storage.(Derived); is {
			derived[storage] = true
		}
		if len(derived) > mostPinnedDerived {
			break
		}
		segment.backing.pin()
		backings = append(backings, segment.backing)
	}
	return func() {
		for _, b := range backings {
			b.unpin()
		}
	}
}

func (b *backing) pin() {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.pins++
	if b.pinned == nil {
		b.repin()
	}
}

func (b *backing) unpin() {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.pins--
	if b.pins == 0 {
		b.dropPinned()
	}
}

// repin pins the storage that the lines are in now. A failure shows when they are read.
func (b *backing) repin() {
	b.dropPinned()
	if pinnedStorages.Load() >= int64(safeopen.DescriptorsForOpenFiles()) {
		return
	}
	storage, err := b.openAt(b.source, b.seen, 0)
	if err != nil {
		return
	}
	pinnedStorages.Add(1)
	b.pinned = share(&pinned{opened: storage})
}

func (b *backing) dropPinned() {
	if b.pinned != nil {
		b.pinned.Close()
		b.pinned = nil
	}
}

// openPinned returns the pinned storage if there is one, and it still has the lines.
func (b *backing) openPinned() (opened, *snapshot, bool) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.pinned == nil {
		return nil, nil, false
	}
	if file, isFile := b.pinned.opened.(*pinned).opened.(openFile); isFile {
		now, err := file.restated()
		if err != nil || b.admit(b.source, now) != nil {
			return nil, nil, false
		}
	}
	b.pinned.users.Add(1)
	return b.pinned, b.seen, true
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
