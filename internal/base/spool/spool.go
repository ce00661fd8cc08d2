// Package spool keeps bytes that are written once and then read at any offset, such as a decoded archive.
// Few bytes stay in memory. More go to a file in $TMPDIR, which has no name and so outlives no crash.
package spool

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"sync/atomic"
)

// ndjson's BenchmarkSmallDerived shows what staying in memory saves.
const (
	mostInMemory    = 1 << 20  // of one spool
	mostInMemoryAll = 16 << 20 // of all spools together
	// mostInMemoryMany takes its place for one of many, which would else leave no room for other spools.
	mostInMemoryMany = 2 << 20
)

// inMemory counts the bytes of all the spools that have no file.
var inMemory atomic.Int64

// Spool is such bytes. Its zero value is empty. Reads may run at once, but not beside a Write or Reset.
type Spool struct {
	// IsOneOfMany is set if a pass is likely to fill many more like it.
	IsOneOfMany bool

	memory []byte
	file   *os.File
	size   int64
}

// Size returns how many bytes have been written.
func (s *Spool) Size() int64 { return s.size }

// HasFile reports whether the spool holds a descriptor.
func (s *Spool) HasFile() bool { return s.file != nil }

// Write appends all of p, or else nothing. It fails only with an Error, and may then be tried again.
func (s *Spool) Write(p []byte) (int, error) {
	size := int64(len(p))
	room := int64(mostInMemoryAll)
	if s.IsOneOfMany {
		room = mostInMemoryMany
	}
	if s.file == nil && s.size+size <= mostInMemory && inMemory.Load()+size <= room {
		s.memory = append(s.memory, p...)
		inMemory.Add(size)
	} else if err := s.writeToFile(p); err != nil {
		return 0, Error{err}
	}
	s.size += size
	return len(p), nil
}

func (s *Spool) writeToFile(p []byte) error {
	if s.file == nil {
		file, err := unnamedFileOf(s.memory)
		if err != nil {
			return err
		}
		s.file = file
		s.freeMemory()
	}
	_, err := s.file.WriteAt(p, s.size)
	return err
}

func unnamedFileOf(data []byte) (*os.File, error) {
	file, err := os.CreateTemp("", "acpfs-")
	if err != nil {
		return nil, err
	}
	if err = os.Remove(file.Name()); err == nil {
		_, err = file.Write(data)
	}
	if err != nil {
		_ = file.Close()
		return nil, err
	}
	return file, nil
}

// ReadAt implements io.ReaderAt, for the bytes before Size.
func (s *Spool) ReadAt(p []byte, offset int64) (int, error) {
	if s.file != nil {
		return s.file.ReadAt(p, offset)
	}
	return bytes.NewReader(s.memory).ReadAt(p, offset)
}

// Reset empties the spool, and gives back its memory or its file.
func (s *Spool) Reset() {
	if s.file != nil {
		_ = s.file.Close()
	}
	s.freeMemory()
	*s = Spool{}
}

func (s *Spool) freeMemory() {
	inMemory.Add(-int64(len(s.memory)))
	s.memory = nil
}

// Error is a temporary file that could not be written. It hides its cause from errors.Is,
// or a missing $TMPDIR would pass for a missing log.
type Error struct{ cause error }

func (e Error) Error() string {
	cause := e.cause
	if pathError, is := errors.AsType[*fs.PathError](cause); is {
		cause = pathError.Err
	}
	return fmt.Sprintf("cannot write a temporary file in %s ($TMPDIR): %v", os.TempDir(), cause)
}

// IsError reports whether err comes from a spool.
func IsError(err error) bool {
	_, is := errors.AsType[Error](err)
	return is
}
