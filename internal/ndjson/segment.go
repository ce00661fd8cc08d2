package ndjson

import (
	"errors"
	"fmt"
	"sync"
	"sync/atomic"

	"acpfs/safeopen"
)

// Source says where a segment's lines are. Equal sources name the same segment.
type Source struct {
	Storage Storage
	// Start and Limit, unless it is 0, bound the lines within the storage.
	Start, Limit int64
	// Generation is the writer's own count of rewrites, where it keeps one.
	Generation string
	// Inherited is set if the lines are those of another log, which this one continues.
	Inherited bool
}

// Segment is a source with a fixed extent, which is taken when it is first read:
// opening a log of a thousand segments looks at one.
type Segment struct {
	Source
	epoch    *epoch
	mu       sync.Mutex // guards seen, shared and its users
	seen     *snapshot
	shared   *sharedContent
	firstKey atomic.Pointer[keyOrNone]
	// member is set in a streamed view. streamedAt is the state that was first streamed.
	member     *member
	streamedAt atomic.Pointer[Stamp]
}

// End returns the offset after the segment's last line.
func (s *Segment) End() (int64, error) {
	if seen := s.snapshot(); seen != nil {
		return s.clip(seen.end), nil
	}
	c, err := s.open()
	if err != nil {
		return 0, err
	}
	c.close()
	return c.end, nil
}

// ReadAt reads the segment's bytes as they are.
func (s *Segment) ReadAt(p []byte, offset int64) (int, error) {
	c, err := s.open()
	if err != nil {
		return 0, err
	}
	defer c.close()
	if err := c.fill(p, offset); err != nil {
		return 0, s.explain(err)
	}
	return len(p), nil
}

func (s *Segment) snapshot() *snapshot {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.seen
}

func (s *Segment) clip(end int64) int64 {
	if s.Limit > 0 {
		end = min(end, s.Limit)
	}
	return max(end, s.Start)
}

func (s *Segment) openAnew() (content, error) {
	if s.member != nil {
		return s.member.content()
	}
	storage, err := s.openAsSeen()
	if err != nil {
		return content{}, s.explain(err)
	}
	seen, err := s.check(storage)
	if err != nil {
		storage.Close()
		return content{}, s.explain(err)
	}
	return content{storage, s.clip(seen.end), storage.Close}, nil
}

// check fixes the segment's extent at the first open, and at later ones makes sure
// that the storage still holds it.
func (s *Segment) check(storage opened) (*snapshot, error) {
	s.mu.Lock()
	seen := s.seen
	if seen == nil {
		defer s.mu.Unlock()
		var err error
		s.seen, err = storage.snapshot(s.Limit)
		return s.seen, err
	}
	s.mu.Unlock()
	if storage.holds(seen) {
		return seen, nil
	}
	if _, err := storage.snapshot(s.Limit); err != nil {
		return nil, err // it has not changed, but failed
	}
	return nil, ErrStale
}

// refresh returns the segment as it is now, and whether it still starts with what
// it held. Only a log's last segment may have grown.
func (s *Segment) refresh(last bool) (*Segment, bool) {
	seen := s.snapshot()
	if seen == nil {
		return s, s.isAsStreamed()
	}
	if stamp, err := s.Storage.stamp(); err != nil || stamp == seen.stamp {
		return s, err == nil
	}
	storage, err := s.Storage.open(s.epoch.spools)
	if err != nil {
		return s, isSpoolFailure(err) // which says nothing of the log
	}
	defer storage.Close()
	if !storage.holds(seen) {
		return nil, false
	}
	now, err := storage.snapshot(s.Limit)
	if err != nil || !last && s.clip(now.end) != s.clip(seen.end) {
		return nil, false
	}
	return &Segment{Source: s.Source, epoch: s.epoch, seen: now}, true
}

// explain keeps a segment that is gone apart from one that cannot be read. Neither
// may pass for a name that does not exist.
func (s *Segment) explain(err error) error {
	if isSpoolFailure(err) {
		return err
	}
	if errors.Is(err, ErrStale) || safeopen.IsMissing(err) {
		s.epoch.foundStale.Store(true)
		return fmt.Errorf("%s: %w", s.Storage.Path(), ErrStale)
	}
	return &UnreadableError{s.Storage.Path(), err}
}
