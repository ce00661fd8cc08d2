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

func (s *Segment) open() (content, error) {
	if !s.isPlainFile() {
		return s.openAnew()
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	shared := s.shared
	if shared == nil || time.Since(shared.opened) > shareFor {
		s.mu.Unlock()
		c, err := s.openAnew()
		s.mu.Lock()
		if err != nil {
			return c, err
		}
		shared = &sharedContent{content: c, opened: time.Now()}
		s.shared = shared
	}
	shared.users++
	return content{shared.ReaderAt, shared.end, func() { s.leave(shared) }}, nil
}

func (s *Segment) isPlainFile() bool {
	_, is := s.Storage.(File)
	return is
}

func (s *Segment) leave(shared *sharedContent) {
	s.mu.Lock()
	shared.users--
	last := shared.users == 0
	if last && s.shared == shared {
		s.shared = nil
	}
	s.mu.Unlock()
	if last {
		shared.close()
	}
}

// Hold keeps the last segment open until release is called, for a run of small reads.
func (v *View) Hold() (release func()) {
	if n := len(v.Segments); n > 0 && v.Segments[n-1].isPlainFile() {
		if c, err := v.Segments[n-1].open(); err == nil {
			return c.close
		}
	}
	return func() {}
}
