package ndjson

import (
	"time"
)

// sharedContent lets the reads that overlap in time, such as a scan and its look-backs,
// use one descriptor.
type sharedContent struct {
	content
	users  int
	opened time.Time
}

// shareFor bounds the time in which a read goes without its own check for a rewrite.
const shareFor = 20 * time.Millisecond

func (s *Segment) open() (content, error) { return s.openFor(asAsked) }

func (s *Segment) openFor(reads readPlan) (content, error) {
	if !s.isPlainFile() {
		return s.openAnew(reads)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	shared := s.shared
	if shared == nil || time.Since(shared.opened) > shareFor {
		s.mu.Unlock()
		c, err := s.openAnew(reads)
		s.mu.Lock()
		if err != nil {
			return c, err
		}
		shared = &sharedContent{content: c, opened: time.Now()}
		shared.close = func() { s.leave(shared, c.close) }
		s.shared = shared
	}
	shared.users++
	return shared.content, nil
}

func (s *Segment) isPlainFile() bool {
	_, is := s.Storage.(File)
	return is
}

func (s *Segment) leave(shared *sharedContent, closeStorage func()) {
	s.mu.Lock()
	shared.users--
	last := shared.users == 0
	if last && s.shared == shared {
		s.shared = nil
	}
	s.mu.Unlock()
	if last {
		closeStorage()
	}
}

// Hold keeps the last segment open until release is called, for a run of small reads. If it is
// small, one read of all of it stands for them.
func (v *View) Hold() (release func()) { return v.hold(wholeIfSmall) }

// HoldForEnds is Hold for a reader that wants little of even a small log.
func (v *View) HoldForEnds() (release func()) { return v.hold(asAsked) }

func (v *View) hold(reads readPlan) (release func()) {
	if n := len(v.Segments); n > 0 && v.Segments[n-1].isPlainFile() {
		if c, err := v.Segments[n-1].openFor(reads); err == nil {
			return c.close
		}
	}
	return func() {}
}
