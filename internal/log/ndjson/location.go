package ndjson

import (
	"sync"
	"time"
)

// location is where a segment's lines are now. A client may move a log or compress it while someone reads
// it. All the views of the log share one location, so the older ones read on from the new file.
type location struct {
	spools *Spools
	read   checksumSet
	// started is before the first read.
	started time.Time

	mu        sync.Mutex // guards all below; held while a storage is opened and checked
	source    Source
	seen      *extent // the latest, or nil before the first read
	rewritten bool
	pins      int
	pinned    *sharedStorage // of a *pinned
}

// open opens the lines where they were last found. A plain file of at most wholeUpTo bytes is read whole.
func (l *location) open(wholeUpTo int64) (opened, *extent, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	storage, err := l.openAt(l.source, l.seen, wholeUpTo)
	return storage, l.seen, err
}

// adopt takes an extent that was found without opening the lines here, unless one is known. It returns the latest.
func (l *location) adopt(seen *extent) *extent {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.seen == nil {
		l.seen = seen
	}
	return l.seen
}

// look returns the extent of the lines, which are now at source. It is nil if they were never read.
func (l *location) look(source Source) (*extent, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.seen == nil {
		l.source = source
		return nil, nil
	}
	storage, err := l.openAt(source, nil, 0)
	if err != nil {
		return nil, err
	}
	defer storage.Close()
	now, err := storage.extent(source.Limit)
	if err != nil {
		return nil, err
	}
	l.seen = now
	if _, growsInPlace := storage.(openFile); !growsInPlace && l.pinned != nil {
		l.repin()
	}
	return now, nil
}

// openAt makes source the place of the lines, or fails with ErrStale if it has others.
func (l *location) openAt(source Source, asSeen *extent, wholeUpTo int64) (opened, error) {
	storage, err := source.open(l.spools, asSeen)
	if err != nil {
		return nil, err
	}
	if file, isFile := storage.(openFile); isFile && 0 < file.Stamp.Size && file.Stamp.Size <= wholeUpTo {
		storage = file.readWhole()
	}
	before := l.seen
	if err := l.admit(source, storage); err != nil {
		storage.Close()
		return nil, err
	}
	if l.pinned != nil && !l.seen.stamp.File.SameFile(before.stamp.File) {
		l.repin()
	}
	return storage, nil
}

// admit checks that a storage still has all that was read from the lines, and then takes it as their place.
func (l *location) admit(source Source, storage opened) error {
	if l.rewritten {
		return ErrStale
	}
	if l.seen != nil && source.mayBe(l.source) && storage.holds(l.seen) {
		l.source = source
		return nil
	}
	now, err := storage.extent(source.Limit)
	if err != nil {
		return err
	}
	if l.seen != nil {
		same, err := l.isRepeatedBy(source, storage, now)
		if err != nil {
			return err
		}
		if !same {
			l.rewritten = true
			return ErrStale
		}
	}
	l.source = source
	l.seen = now
	return nil
}

// isRepeatedBy reads again what was read, from a storage that has not simply grown.
func (l *location) isRepeatedBy(source Source, storage opened, now *extent) (bool, error) {
	_, wasFile := l.source.Storage.(File)
	_, wasDerived := l.source.Storage.(Derived)
	switch {
	case source.clip(now.end) < source.clip(l.seen.end):
		return false, nil
	case wasFile && !hasTail(storage, l.seen):
		return false, nil
	case wasDerived && source == l.source: // holds has compared every byte
		return false, nil
	}
	file, isFile := storage.(openFile)
	mayBeAppend := isFile && source.mayBe(l.source) && file.Stamp.SameFile(l.seen.stamp.File)
	for _, part := range l.read.all() {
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
