package ndjson

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"sync"
	"sync/atomic"

	"acpfs/safeopen"
)

// Coding says how a segment's lines are stored.
type Coding uint8

// The codings.
const (
	Plain   Coding = iota
	Zstd           // one stream, decoded whole into a spool
	Framed         // independent zstd frames, which Source.Frames locates
	Literal        // no file: Source.Text stands in for something that cannot be read
)

// Source says where a segment's lines are. Equal sources name the same segment.
type Source struct {
	Root   safeopen.Root
	Path   string
	Coding Coding
	Frames FrameIndex
	Text   string
	// Generation is the writer's own count of rewrites, where it keeps one.
	Generation string

	// Start and Limit, unless it is 0, bound the lines within the decoded bytes.
	Start, Limit int64

	Sole      bool // the file must have one hard link
	LooseEnd  bool // a last line without a line feed counts once it is a whole object
	Inherited bool // the lines come from the session that this one was forked from
}

// Segment is a source with a fixed extent, which is taken when it is first read:
// opening a log of a thousand segments looks at one.
type Segment struct {
	Source
	mu       sync.Mutex // guards seen, shared and its users
	seen     *snapshot
	shared   *sharedContent
	firstKey atomic.Pointer[keyOrNone]
}

// content is an open segment.
type content struct {
	io.ReaderAt
	end   int64
	close func()
}

// End returns the offset after the segment's last line.
func (s *Segment) End() (int64, error) {
	if seen := s.snapshot(); seen != nil && s.Coding == Plain {
		return s.clip(seen.end), nil
	}
	c, err := s.open()
	if err != nil {
		return 0, err
	}
	c.close()
	return c.end, nil
}

// ReadAt reads the segment's decoded bytes as they are.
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

func (s *Source) openFile() (*safeopen.File, error) {
	if s.Sole {
		return s.Root.OpenSole(s.Path)
	}
	return s.Root.Open(s.Path)
}

func (s *Segment) openAnew() (content, error) {
	if s.Coding == Literal {
		return content{strings.NewReader(s.Text), s.clip(int64(len(s.Text))), func() {}}, nil
	}
	file, err := s.openFile()
	if err != nil {
		return content{}, s.explain(err)
	}
	seen, err := s.check(file)
	var c content
	if err == nil {
		c, err = s.decode(file, seen)
	}
	if err != nil {
		file.Close()
		return content{}, s.explain(err)
	}
	c.end = s.clip(c.end)
	return c, nil
}

// decode takes over file if it succeeds.
func (s *Segment) decode(file *safeopen.File, seen *snapshot) (content, error) {
	switch s.Coding {
	case Zstd:
		return openSpool(file, &s.Source)
	case Framed:
		return openFrames(file, s.Frames)
	}
	return content{file, seen.end, file.Close}, nil
}

// check fixes the segment's extent at the first open, and at later ones makes sure
// that the file still holds it.
func (s *Segment) check(file *safeopen.File) (*snapshot, error) {
	s.mu.Lock()
	seen := s.seen
	if seen == nil {
		defer s.mu.Unlock()
		var err error
		s.seen, err = takeSnapshot(file, &s.Source)
		return s.seen, err
	}
	s.mu.Unlock()
	if !seen.heldBy(file, s.Coding) {
		return nil, ErrStale
	}
	return seen, nil
}

// refresh returns the segment as it is now, and whether it still starts with what
// it held. Only a log's last segment may have grown.
func (s *Segment) refresh(last bool) (*Segment, bool) {
	seen := s.snapshot()
	if seen == nil {
		return s, true
	}
	file, err := s.openFile()
	if err != nil {
		return nil, false
	}
	defer file.Close()
	if file.Stamp == seen.stamp {
		return s, true
	}
	if !seen.heldBy(file, s.Coding) {
		return nil, false
	}
	now, err := takeSnapshot(file, &s.Source)
	if err != nil || !last && s.clip(now.end) != s.clip(seen.end) {
		return nil, false
	}
	return &Segment{Source: s.Source, seen: now}, true
}

// explain keeps a segment that is gone apart from one that cannot be read. Neither
// may pass for a name that does not exist.
func (s *Segment) explain(err error) error {
	if errors.Is(err, ErrStale) || safeopen.IsMissing(err) {
		return fmt.Errorf("%s: %w", s.Root.Path(s.Path), ErrStale)
	}
	return &UnreadableError{s.Root.Path(s.Path), err}
}

// UnreadableError is a segment that exists but cannot be read.
type UnreadableError struct {
	Path  string
	Cause error
}

func (e *UnreadableError) Error() string {
	cause := strings.TrimPrefix(e.Cause.Error(), "open ")
	return "cannot read " + e.Path + ": " + strings.TrimPrefix(cause, e.Path+": ")
}

// IsUnreadable reports whether err concerns one segment, so that others may be read.
func IsUnreadable(err error) bool {
	_, is := errors.AsType[*UnreadableError](err)
	return is
}

// fill reads exactly len(p) bytes, which the view says are there.
func (c content) fill(p []byte, offset int64) error {
	n, err := c.ReadAt(p, offset)
	switch {
	case n == len(p):
		return nil
	case errors.Is(err, io.EOF):
		return ErrStale
	}
	return err
}
