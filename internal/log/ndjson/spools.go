package ndjson

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"
	"sync"
	"time"

	"github.com/cespare/xxhash/v2"

	"acpfs/internal/base/warn"
	"acpfs/safeopen"
)

// An archive can be decoded only from its start, but a page may lie anywhere in it. So its lines
// are written to a spool once, and that is kept for the next pages.

const (
	// The last few spools are kept whatever their size, and more while they fit keptBytes.
	fewSpools  = 8
	mostSpools = 256
	// mostSequels are counted apart, since a pass over one long log wants all of its own twice.
	mostSequels = 4096
	keptBytes   = 512 << 20
	keptStates  = 3 // of one original, for the views that are still being read
	spoolLife   = 5 * time.Minute
)

// Spools keeps the lines of the Derived sources that were read last. Its zero value is ready.
type Spools struct {
	mu     sync.Mutex // guards recent, and the users and isFilled of each
	recent []*spooled // least recently used first
}

// spooled is the lines of one state of an original.
type spooled struct {
	owner      *Spools
	derivation Derivation
	stamp      Stamp

	filling sync.Once
	overlay
	hash xxhash.Digest
	err  error // what ended the filling early; the bytes before it are good
	// prefixHashes has the hash of the bytes before an offset. A request that began when there were only
	// those bytes checks them at each read. BenchmarkOlderView shows what remembering saves.
	prefixHashes sync.Map

	isFilled bool
	users    int // the owner's list counts as one
	expiry   *time.Timer
}

// refusedWhole is an error after which the lines so far are not worth their room.
type refusedWhole struct{ error }

// acquire returns the lines of an original. The caller must release them.
func (all *Spools) acquire(derivation Derivation, original Original) (*spooled, error) {
	s := all.enlist(derivation, original.Stamp())
	s.filling.Do(func() { s.fill(original) })
	if !isShortage(s.err) {
		return s, nil
	}
	s.release()
	err := fmt.Errorf("%s: %w", derivation.Path(), s.err)
	warn.Once(err.Error())
	return nil, err
}

func (s *spooled) fill(original Original) {
	s.err = s.writeLines(original)
	if isShortage(s.err) && s.owner.dropIdle() {
		s.err = s.writeLines(original)
	}
	if _, refused := errors.AsType[refusedWhole](s.err); refused || isShortage(s.err) {
		s.Reset()
	}
	s.owner.keep(s)
}

func (s *spooled) writeLines(original Original) error {
	s.Reset()
	s.owner.layOverLast(s)
	s.hash.Reset()
	w := stickyWriter{to: io.MultiWriter(&s.overlay, &s.hash)}
	err := original.WriteLines(&w)
	if w.err != nil {
		return w.err
	}
	return err
}

// layOverLast has lines share the spool of the state that was read last, if there is one.
func (all *Spools) layOverLast(s *spooled) {
	all.mu.Lock()
	defer all.mu.Unlock()
	for _, other := range slices.Backward(all.recent) {
		if other.isFilled && other.shared != nil && other.derivation == s.derivation {
			s.layOver(other.shared)
			return
		}
	}
}

// stickyWriter remembers a failure, since a converter may reword it or write on.
type stickyWriter struct {
	to  io.Writer
	err error
}

func (w *stickyWriter) Write(p []byte) (n int, err error) {
	if w.err == nil {
		n, w.err = w.to.Write(p)
	}
	return n, w.err
}

// keep marks lines as filled, and lets older ones give way. It keeps none if another try might get further.
func (all *Spools) keep(s *spooled) {
	all.mu.Lock()
	defer all.mu.Unlock()
	s.isFilled = true
	if _, readFailed := errors.AsType[*fs.PathError](s.err); readFailed || isShortage(s.err) {
		all.unlist(s)
	}
	mostFiles := safeopen.DescriptorsForSpools()
	var count, sequels, files, states int
	var size int64
	for _, other := range slices.Backward(slices.Clone(all.recent)) {
		if !other.isFilled {
			continue
		}
		count++
		size += other.Size()
		isOver := count-sequels > mostSpools
		if isSequel(other.derivation) {
			sequels++
			isOver = sequels > mostSequels
		}
		isOver = isOver || count > fewSpools && size > keptBytes
		if other.HasFile() {
			files++
			isOver = isOver || files > mostFiles
		}
		if other.derivation == s.derivation {
			states++
			isOver = isOver || states > keptStates
		}
		if isOver && other != s {
			all.unlist(other)
		}
	}
}

// dropIdle makes room, and reports whether there was any to make.
func (all *Spools) dropIdle() (dropped bool) {
	all.mu.Lock()
	defer all.mu.Unlock()
	for _, s := range slices.Clone(all.recent) {
		if s.users == 1 {
			all.unlist(s)
			dropped = true
		}
	}
	return dropped
}

// find needs the lock.
func (all *Spools) find(derivation Derivation, stamp Stamp) *spooled {
	for _, s := range slices.Backward(all.recent) {
		if s.stamp == stamp && s.derivation == derivation {
			return s
		}
	}
	return nil
}

func (all *Spools) has(derivation Derivation, stamp Stamp) bool {
	all.mu.Lock()
	defer all.mu.Unlock()
	s := all.find(derivation, stamp)
	return s != nil && s.isFilled
}

// acquireFilled is acquire for a state that may have passed. It returns nil if its spool has gone.
func (all *Spools) acquireFilled(derivation Derivation, stamp Stamp) *spooled {
	all.mu.Lock()
	defer all.mu.Unlock()
	s := all.find(derivation, stamp)
	if s == nil || !s.isFilled {
		return nil
	}
	all.use(s)
	return s
}

func (all *Spools) enlist(derivation Derivation, stamp Stamp) *spooled {
	all.mu.Lock()
	defer all.mu.Unlock()
	s := all.find(derivation, stamp)
	if s == nil {
		s = all.newSpooled(derivation, stamp)
	}
	all.use(s)
	return s
}

// use needs the lock.
func (all *Spools) use(s *spooled) {
	all.recent = slices.DeleteFunc(all.recent, func(other *spooled) bool { return other == s })
	all.recent = append(all.recent, s)
	s.users++
	s.expiry.Reset(spoolLife)
}

// newSpooled needs the lock.
func (all *Spools) newSpooled(derivation Derivation, stamp Stamp) *spooled {
	s := &spooled{owner: all, derivation: derivation, stamp: stamp, users: 1}
	s.isOneOfMany = isSequel(derivation)
	s.err = errors.New("making its lines panicked")
	s.expiry = time.AfterFunc(spoolLife, func() {
		all.mu.Lock()
		defer all.mu.Unlock()
		all.unlist(s)
	})
	return s
}

// unlist needs the lock.
func (all *Spools) unlist(s *spooled) {
	if i := slices.Index(all.recent, s); i >= 0 {
		all.recent = slices.Delete(all.recent, i, i+1)
		s.expiry.Stop()
		s.leave()
	}
}

func (s *spooled) release() {
	s.owner.mu.Lock()
	defer s.owner.mu.Unlock()
	s.leave()
}

// leave needs the owner's lock.
func (s *spooled) leave() {
	s.users--
	if s.users == 0 {
		s.Reset()
	}
}
