package ndjson

import (
	"bytes"
	"errors"
	"hash/maphash"
	"os"
	"slices"
	"sync"
	"time"
)

const (
	smallSpool = 1 << 20 // up to here a spool is in memory
	keptSpools = 8
	spoolLife  = 5 * time.Minute
)

// Spools keeps the lines of the Derived sources that were read last. Its zero value is ready.
type Spools struct {
	mu     sync.Mutex // guards recent, and each spool's users
	recent []*spool   // least recently used first
}

// spool is derived lines in an unlinked temporary file, because they can be made only
// from their start, and are read from anywhere.
type spool struct {
	owner      *Spools
	derivation Derivation
	stamp      Stamp

	filled sync.Once
	memory []byte
	file   *os.File
	size   int64
	hash   maphash.Hash
	err    error // what ended the filling early; the bytes before it are good

	users  int // the owner's list counts as one
	expiry *time.Timer
}

// refusedWhole is an error after which the lines so far are not worth their room.
type refusedWhole struct{ error }

// acquire returns the spool of an original, filled. The caller must release it.
func (all *Spools) acquire(derivation Derivation, original Original) *spool {
	s := all.enlist(derivation, original.Stamp())
	s.filled.Do(func() {
		s.err = original.WriteLines(s)
		if _, refused := errors.AsType[refusedWhole](s.err); refused {
			s.empty()
		}
	})
	return s
}

func (all *Spools) enlist(derivation Derivation, stamp Stamp) *spool {
	all.mu.Lock()
	defer all.mu.Unlock()
	i := slices.IndexFunc(all.recent, func(s *spool) bool { return s.derivation == derivation })
	var s *spool
	if i >= 0 && all.recent[i].stamp == stamp {
		s = all.recent[i]
		all.recent = slices.Delete(all.recent, i, i+1)
		s.expiry.Reset(spoolLife)
	} else {
		if i >= 0 {
			all.unlist(all.recent[i]) // an earlier state
		}
		s = all.newSpool(derivation, stamp)
	}
	s.users++
	all.recent = append(all.recent, s)
	if len(all.recent) > keptSpools {
		all.unlist(all.recent[0])
	}
	return s
}

func (all *Spools) newSpool(derivation Derivation, stamp Stamp) *spool {
	s := &spool{owner: all, derivation: derivation, stamp: stamp, users: 1}
	s.err = errors.New("making its lines panicked")
	s.hash.SetSeed(fingerprintSeed)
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
	if s.file == nil && len(s.memory)+len(p) > smallSpool {
		if err := s.moveToFile(); err != nil {
			return 0, err
		}
	}
	if s.file == nil {
		s.memory = append(s.memory, p...)
		n = len(p)
	} else {
		n, err = s.file.Write(p)
	}
	s.size += int64(n)
	_, _ = s.hash.Write(p[:n])
	return n, err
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
