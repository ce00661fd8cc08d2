package ndjson

import (
	"errors"
	"fmt"
	"io"
	"sync"
	"sync/atomic"

	"acpfs/safeopen"
)

// Segment is one file of a log, such as acpmux starts every few megabytes. Where it ends is fixed when
// it is first read, so to open a log of a thousand segments looks at one.
type Segment struct {
	Source
	epoch    *epoch
	location *location
	mu       sync.Mutex // guards seen
	seen     *extent
	firstKey atomic.Pointer[keyOrNone]
	files    atomic.Pointer[filesState] // nil until state is asked
	// streamed is set in a streamed view. streamedAt is the stamp of the archive when it was first decoded.
	streamed   *streamedSegment
	streamedAt atomic.Pointer[Stamp]
}

// End returns the offset after the segment's last line.
func (s *Segment) End() (int64, error) { return s.end(nil) }

func (s *Segment) end(r *reader) (int64, error) {
	if seen := s.extent(); seen != nil {
		return s.clip(seen.end), nil
	}
	c, err := r.open(s)
	if err != nil {
		return 0, err
	}
	c.close()
	return c.end, nil
}

// Bytes returns a segment's bytes as they are.
func (v *View) Bytes(segment int) io.ReaderAt { return segmentBytes{v.Segments[segment], v.reader} }

type segmentBytes struct {
	segment *Segment
	reader  *reader
}

func (b segmentBytes) ReadAt(p []byte, offset int64) (int, error) {
	c, err := b.reader.open(b.segment)
	if err != nil {
		return 0, err
	}
	defer c.close()
	if err := c.fill(p, offset); err != nil {
		return 0, b.segment.explain(err)
	}
	return len(p), nil
}

func (s *Segment) isPlainFile() bool {
	_, is := s.Storage.(File)
	return is
}

func (s *Segment) extent() *extent {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.seen
}

// open returns the segment's bytes, which the caller must close.
func (s *Segment) open() (content, error) {
	if s.streamed != nil {
		return s.streamed.content()
	}
	storage, err := s.openStorage(0)
	if err != nil {
		return content{}, err
	}
	lines := s.contentIn(storage)
	lines.close = storage.Close
	return lines, nil
}

// contentIn is for a storage that openStorage has returned. It leaves close unset.
func (s *Segment) contentIn(storage opened) content {
	return content{ReaderAt: storage, end: s.clip(s.extent().end), read: &s.location.read}
}

// openStorage fixes the segment's extent at the first open, and at later ones makes sure
// that the storage still holds it. A plain file of at most wholeUpTo bytes is read into memory.
func (s *Segment) openStorage(wholeUpTo int64) (opened, error) {
	storage, latest, err := s.location.open(wholeUpTo)
	if err != nil {
		explained := s.explain(err)
		if !safeopen.IsMissing(err) {
			return nil, explained
		}
		var isPinned bool
		if storage, latest, isPinned = s.location.openPinned(); !isPinned {
			return nil, explained
		}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.seen == nil {
		s.seen = latest
	}
	return storage, nil
}

// refresh returns the segment as it is now, at source. It fails unless that still starts
// with what the segment held. Only a log's last segment may have grown.
func (s *Segment) refresh(source Source, last bool) (*Segment, error) {
	if !source.takesSameLines(s.Source) {
		return nil, ErrStale
	}
	seen := s.extent()
	if seen == nil {
		if err := s.checkAsStreamed(source); err != nil {
			return nil, err
		}
	}
	if source == s.Source && s.isStillSettled() {
		return s, nil
	}
	if source == s.Source {
		isSame, err := s.hasStampOf(seen)
		switch {
		case err != nil, isSame && !s.hasLeftState():
			return s, err
		case isSame: // but what the cache said of its files no longer counts
			return s.successor(source, seen), nil
		}
	}
	now, err := s.location.look(source)
	if err != nil {
		return nil, err
	}
	if !last && seen != nil && s.clip(now.end) != s.clip(seen.end) {
		return nil, ErrStale
	}
	return s.successor(source, now), nil
}

// hasStampOf is true of a segment that has not been read, whose extent is nil.
func (s *Segment) hasStampOf(seen *extent) (bool, error) {
	if seen == nil {
		return true, nil
	}
	stamp, err := s.Storage.stamp()
	return stamp == seen.stamp, err
}

func (s *Segment) successor(source Source, seen *extent) *Segment {
	next := &Segment{Source: source, epoch: s.epoch, location: s.location, seen: seen}
	next.streamedAt.Store(s.streamedAt.Load())
	return next
}

// explain turns the error of a read into ErrStale if the file has gone, and else into an UnreadableError.
// Neither may pass for a name that does not exist. A shortage stays as it is.
func (s *Segment) explain(err error) error {
	if errors.Is(err, ErrStale) || safeopen.IsMissing(err) {
		s.epoch.foundStale.Store(true)
		return fmt.Errorf("%s: %w", s.Storage.Path(), ErrStale)
	}
	s.epoch.failures.add(s.Storage, err)
	if isShortage(err) {
		return err
	}
	return &UnreadableError{s.Storage.Path(), err}
}
