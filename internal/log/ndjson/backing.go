package ndjson

import (
	"sync"
	"time"
)

// backing is where a segment's lines are now. All the views of an epoch share it, so an
// old one reads on after the lines were moved, copied or compressed.
type backing struct {
	spools *Spools
	read   witness
	// started is before the first read.
	started time.Time

	mu        sync.Mutex // guards all below; held while a storage is opened and checked
	source    Source
	seen      *snapshot // the latest, or nil before the first read
	rewritten bool
	pins      int
	pinned    *sharedStorage // of a *pinned
}

// open opens the lines where they were last found. A plain file of at most wholeUpTo bytes is read whole.
func (b *backing) open(wholeUpTo int64) (opened, *snapshot, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	storage, err := b.openAt(b.source, b.seen, wholeUpTo)
	return storage, b.seen, err
}

// adopt takes another process's snapshot of the lines as they are now, and returns the latest one.
func (b *backing) adopt(seen *snapshot) *snapshot {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.seen == nil {
		b.seen = seen
	}
	return b.seen
}

// look takes a new snapshot of the lines, which are now at source. It is nil if they
// were never read.
func (b *backing) look(source Source) (*snapshot, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.seen == nil {
		b.source = source
		return nil, nil
	}
	storage, err := b.openAt(source, nil, 0)
	if err != nil {
		return nil, err
	}
	defer storage.Close()
	now, err := storage.snapshot(source.Limit)
	if err != nil {
		return nil, err
	}
	b.seen = now
	if _, growsInPlace := storage.(openFile); !growsInPlace && b.pinned != nil {
		b.repin()
	}
	return now, nil
}

// openAt makes source the place of the lines, or fails with ErrStale if it has others.
func (b *backing) openAt(source Source, asSeen *snapshot, wholeUpTo int64) (opened, error) {
	storage, err := source.open(b.spools, asSeen)
	if err != nil {
		return nil, err
	}
	if file, isFile := storage.(openFile); isFile && 0 < file.Stamp.Size && file.Stamp.Size <= wholeUpTo {
		storage = file.readWhole()
	}
	before := b.seen
	if err := b.admit(source, storage); err != nil {
		storage.Close()
		return nil, err
	}
	if b.pinned != nil && !b.seen.stamp.File.SameFile(before.stamp.File) {
		b.repin()
	}
	return storage, nil
}

func (b *backing) admit(source Source, storage opened) error {
	if b.rewritten {
		return ErrStale
	}
	if b.seen != nil && source.mayBe(b.source) && storage.holds(b.seen) {
		b.source = source
		return nil
	}
	now, err := storage.snapshot(source.Limit)
	if err != nil {
		return err
	}
	if b.seen != nil {
		same, err := b.isRepeatedBy(source, storage, now)
		if err != nil {
			return err
		}
		if !same {
			b.rewritten = true
			return ErrStale
		}
	}
	b.source = source
	b.seen = now
	return nil
}

// isRepeatedBy reads again what was read, from a storage that has not simply grown.
func (b *backing) isRepeatedBy(source Source, storage opened, now *snapshot) (bool, error) {
	_, wasFile := b.source.Storage.(File)
	_, wasDerived := b.source.Storage.(Derived)
	switch {
	case source.clip(now.end) < source.clip(b.seen.end):
		return false, nil
	case wasFile && !hasTail(storage, b.seen):
		return false, nil
	case wasDerived && source == b.source: // holds has compared every byte
		return false, nil
	}
	file, isFile := storage.(openFile)
	mayBeAppend := isFile && source.mayBe(b.source) && file.Stamp.SameFile(b.seen.stamp.File)
	for _, part := range b.read.all() {
		same, err := part.isIn(storage)
		if !same || err != nil {
			return false, err
		}
		// A write sets a file's time before its size, so an append may have looked like a touch.
		if mayBeAppend && file.hasGrown() {
			break
		}
	}
	return true, nil
}
