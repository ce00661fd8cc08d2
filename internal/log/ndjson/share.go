package ndjson

import (
	"sync"
	"time"
)

// sharing lets the reads of a plain file that overlap in time, such as a scan and its look-backs,
// use one descriptor. So do those during a hold.
type sharing struct {
	mu      sync.Mutex // guards all below, and each content's users
	current *sharedContent
	holds   int
	// held is what the holds keep open, as one of its users.
	held *sharedContent
	// wholeUpTo is the size up to which the holds want the file read whole.
	wholeUpTo int64
}

type sharedContent struct {
	content
	closeStorage func()
	users        int
	checked      time.Time // when the file was last seen to be as it was opened
}

// shareFor bounds the time in which a read goes without its own check for a rewrite.
const shareFor = 20 * time.Millisecond

func (s *Segment) open() (content, error) {
	if !s.isPlainFile() {
		return s.openAnew(0)
	}
	shared, isChecked, wholeUpTo := s.sharing.join()
	if isChecked || shared != nil && s.sharing.recheck(shared, s.Storage.(File)) {
		return shared.content, nil
	}
	s.sharing.leave(shared)
	c, err := s.openAnew(wholeUpTo)
	if err != nil {
		return c, err
	}
	return s.sharing.share(c), nil
}

func (s *Segment) isPlainFile() bool {
	_, is := s.Storage.(File)
	return is
}

// join adds a user to the content that is open, if any is. It also returns how to open another.
func (s *sharing) join() (shared *sharedContent, isChecked bool, wholeUpTo int64) {
	s.mu.Lock()
	defer s.mu.Unlock()
	shared = s.current
	if shared == nil {
		return nil, false, s.wholeUpTo
	}
	shared.users++
	return shared, time.Since(shared.checked) <= shareFor, s.wholeUpTo
}

// recheck reports whether a content's file is still as it was opened. It goes by a stat, since sshfs
// drops a file's pages from the kernel's cache at each open, and a pass reads most of them twice.
func (s *sharing) recheck(shared *sharedContent, file File) (isUnchanged bool) {
	began := time.Now()
	opened, isFile := shared.ReaderAt.(openFile)
	now, err := file.Root.Lstat(file.Name)
	if err != nil || !isFile || now != opened.Stamp {
		return false
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	shared.checked = began
	return true
}

// share offers other reads a content that has just been opened.
func (s *sharing) share(c content) content {
	shared := &sharedContent{content: c, closeStorage: c.close, users: 1, checked: time.Now()}
	shared.close = func() { s.leave(shared) }
	s.mu.Lock()
	s.current = shared
	displaced := s.updateHeld()
	s.mu.Unlock()
	s.leave(displaced)
	return shared.content
}

// updateHeld has the holds, if there are any, keep the current content. It needs the lock, and
// returns what they kept before, for the caller to leave.
func (s *sharing) updateHeld() (displaced *sharedContent) {
	displaced = s.held
	s.held = nil
	if s.holds > 0 && s.current != nil {
		s.held = s.current
		s.held.users++
	}
	return displaced
}

func (s *sharing) leave(shared *sharedContent) {
	if shared == nil {
		return
	}
	s.mu.Lock()
	shared.users--
	last := shared.users == 0
	if last && s.current == shared {
		s.current = nil
	}
	s.mu.Unlock()
	if last {
		shared.closeStorage()
	}
}

// changeHolds adds a hold, or with -1 takes one away.
func (s *sharing) changeHolds(change int, wholeUpTo int64) {
	s.mu.Lock()
	s.holds += change
	s.wholeUpTo = max(s.wholeUpTo, wholeUpTo)
	if s.holds == 0 {
		s.wholeUpTo = 0
	}
	displaced := s.updateHeld()
	s.mu.Unlock()
	s.leave(displaced)
}

// Hold keeps the last segment open from its next read until release is called, for a run of small
// reads. If it is small, one read of all of it stands for them.
func (v *View) Hold() (release func()) { return v.hold(largestRead) }

// HoldForEnds is Hold for a reader that wants little of even a small log.
func (v *View) HoldForEnds() (release func()) {
	const costOfEnds = 64 << 10 // one read of this much takes about as long as those of two ends
	return v.hold(costOfEnds)
}

func (v *View) hold(wholeUpTo int64) (release func()) {
	if len(v.Segments) == 0 {
		return func() {}
	}
	last := &v.Segments[len(v.Segments)-1].sharing
	last.changeHolds(+1, wholeUpTo)
	return func() { last.changeHolds(-1, 0) }
}
