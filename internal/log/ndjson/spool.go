package ndjson

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"sync"
	"time"

	"github.com/cespare/xxhash/v2"

	"acpfs/internal/base/warn"
)

const (
	smallSpool  = 1 << 20  // up to here a spool is in memory
	spoolMemory = 16 << 20 // unless the others already take this much
	// The last few spools are kept whatever their size, and more while they fit keptBytes.
	fewSpools  = 8
	mostSpools = 256 // each may hold a descriptor
	keptBytes  = 512 << 20
	keptStates = 3 // of one original, for the views that are still being read
	spoolLife  = 5 * time.Minute
)

// Spools keeps the lines of the Derived sources that were read last. Its zero value is ready.
type Spools struct {
	mu     sync.Mutex // guards recent, and each spool's users and isFilled
	recent []*spool   // least recently used first
}

// spool is derived lines in an unlinked temporary file, because they can be made only
// from their start, and are read from anywhere.
type spool struct {
	owner      *Spools
	derivation Derivation
	stamp      Stamp

	filling     sync.Once
	memoryLimit int
	memory      []byte
	file        *os.File
	size        int64
	hash        xxhash.Digest
	err         error // what ended the filling early; the bytes before it are good
	writeErr    error // set if that was no fault of the original
	// prefixHashes has the hash of the bytes before an offset, for the views of earlier states.
	prefixHashes sync.Map

	isFilled bool
	users    int // the owner's list counts as one
	expiry   *time.Timer
}

// refusedWhole is an error after which the lines so far are not worth their room.
type refusedWhole struct{ error }

// spoolError is a temporary file that could not be written. It hides its cause from
// errors.Is, since a missing directory must not pass for a missing log. Nor is it an
// UnreadableError: readers step over those, and remember what they made of the rest.
type spoolError struct {
	path  string
	cause error
}

func (e spoolError) Error() string {
	cause := e.cause
	if pathError, is := errors.AsType[*fs.PathError](cause); is {
		cause = pathError.Err
	}
	return fmt.Sprintf("cannot write a temporary copy of %s in %s ($TMPDIR): %v", e.path, os.TempDir(), cause)
}

func isSpoolFailure(err error) bool {
	_, is := errors.AsType[spoolError](err)
	return is
}

// acquire returns the spool of an original, filled. The caller must release it.
func (all *Spools) acquire(derivation Derivation, original Original) (*spool, error) {
	s := all.enlist(derivation, original.Stamp())
	s.filling.Do(func() { s.fill(original) })
	if s.writeErr != nil {
		s.release()
		err := spoolError{derivation.Path(), s.writeErr}
		warn.Once(err.Error())
		return nil, err
	}
	return s, nil
}

func (s *spool) fill(original Original) {
	s.err = original.WriteLines(s)
	if s.writeErr != nil && s.owner.dropIdle() {
		s.empty()
		s.hash.Reset()
		s.writeErr = nil
		s.memoryLimit = smallSpool
		s.err = original.WriteLines(s)
	}
	_, refused := errors.AsType[refusedWhole](s.err)
	if refused || s.writeErr != nil {
		s.empty()
	}
	s.owner.admit(s)
}

// admit keeps a spool that has been filled, unless another try might get further.
func (all *Spools) admit(s *spool) {
	all.mu.Lock()
	defer all.mu.Unlock()
	s.isFilled = true
	_, readFailed := errors.AsType[*fs.PathError](s.err)
	if readFailed || s.writeErr != nil {
		all.unlist(s)
	}
	var count, states int
	var size int64
	for _, other := range slices.Backward(slices.Clone(all.recent)) {
		if !other.isFilled {
			continue
		}
		count++
		size += other.size
		isSameOriginal := other.derivation == s.derivation
		if isSameOriginal {
			states++
		}
		isOver := count > mostSpools || count > fewSpools && size > keptBytes
		if other != s && (isOver || isSameOriginal && states > keptStates) {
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
func (all *Spools) find(derivation Derivation, stamp Stamp) *spool {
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
func (all *Spools) acquireFilled(derivation Derivation, stamp Stamp) *spool {
	all.mu.Lock()
	defer all.mu.Unlock()
	s := all.find(derivation, stamp)
	if s == nil || !s.isFilled {
		return nil
	}
	all.use(s)
	return s
}

func (all *Spools) enlist(derivation Derivation, stamp Stamp) *spool {
	all.mu.Lock()
	defer all.mu.Unlock()
	s := all.find(derivation, stamp)
	if s == nil {
		s = all.newSpool(derivation, stamp)
	}
	all.use(s)
	return s
}

// use needs the lock.
func (all *Spools) use(s *spool) {
	all.recent = slices.DeleteFunc(all.recent, func(other *spool) bool { return other == s })
	all.recent = append(all.recent, s)
	s.users++
	s.expiry.Reset(spoolLife)
}

// newSpool needs the lock.
func (all *Spools) newSpool(derivation Derivation, stamp Stamp) *spool {
	room := spoolMemory
	for _, other := range all.recent {
		if other.isFilled {
			room -= len(other.memory)
		}
	}
	s := &spool{owner: all, derivation: derivation, stamp: stamp, users: 1, memoryLimit: min(room, smallSpool)}
	s.err = errors.New("making its lines panicked")
	s.hash.Reset()
	s.expiry = time.AfterFunc(spoolLife, func() {
		all.mu.Lock()
		defer all.mu.Unlock()
		all.unlist(s)
	})
	return s
}

// unlist needs the lock.
func (all *Spools) unlist(s *spool) {
	if i := slices.Index(all.recent, s); i >= 0 {
		all.recent = slices.Delete(all.recent, i, i+1)
		s.expiry.Stop()
		s.leave()
	}
}

func (s *spool) release() {
	s.owner.mu.Lock()
	defer s.owner.mu.Unlock()
	s.leave()
}

// leave needs the owner's lock.
func (s *spool) leave() {
	s.users--
	if s.users == 0 {
		s.empty()
	}
}

func (s *spool) empty() {
	if s.file != nil {
		_ = s.file.Close()
	}
	s.file, s.memory, s.size = nil, nil, 0
}

// Write appends lines, moving to a file once they are many.
func (s *spool) Write(p []byte) (n int, err error) {
	if s.writeErr == nil && s.file == nil && len(s.memory)+len(p) > s.memoryLimit {
		s.writeErr = s.moveToFile()
	}
	switch {
	case s.writeErr != nil:
	case s.file == nil:
		s.memory = append(s.memory, p...)
		n = len(p)
	default:
		n, s.writeErr = s.file.Write(p)
	}
	s.size += int64(n)
	_, _ = s.hash.Write(p[:n])
	return n, s.writeErr
}

func (s *spool) moveToFile() error {
	file, err := os.CreateTemp("", "acpfs-")
	if err != nil {
		return err
	}
	_, writeErr := file.Write(s.memory)
	if err := errors.Join(writeErr, os.Remove(file.Name())); err != nil {
		_ = file.Close()
		return err
	}
	s.file, s.memory = file, nil
	return nil
}

// ReadAt implements io.ReaderAt.
func (s *spool) ReadAt(p []byte, offset int64) (int, error) {
	if s.file != nil {
		return s.file.ReadAt(p, offset)
	}
	return bytes.NewReader(s.memory).ReadAt(p, offset)
}
