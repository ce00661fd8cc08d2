package store

import (
	"io"
	"sync/atomic"
	"time"

	"acpfs/internal/log/ndjson"
	"acpfs/safeopen"
)

// document is a file that is read through Pattern.Convert.
type document struct {
	file    ndjson.File
	convert func(w io.Writer, file *safeopen.File) error
	// lastWhole is the file's state when it was last converted.
	lastWhole atomic.Pointer[safeopen.Stamp]
}

func (d *document) Path() string { return d.file.Path() }

func (d *document) Basis() ndjson.Basis { return ndjson.BasisOf(d.file) }

// Open allows for an agent that empties the file and writes it again at every step. While the file is
// half written it answers with the last whole state, whose lines are still kept, so readers notice nothing.
func (d *document) Open() (ndjson.Original, error) {
	const longestWrite = time.Minute
	file, err := d.file.Open()
	if err != nil {
		return nil, err
	}
	state := &documentState{document: d, file: file, stamp: file.Stamp}
	last := d.lastWhole.Load()
	hasChanged := last != nil && *last != file.Stamp
	isRecent := time.Since(time.Unix(0, file.Stamp.Modified)) < longestWrite
	if hasChanged && isRecent && d.convert(io.Discard, file) != nil {
		state.stamp = *last
	}
	return state, nil
}

// documentState is a document at one moment.
type documentState struct {
	document *document
	file     *safeopen.File
	stamp    safeopen.Stamp
}

func (s *documentState) Stamp() ndjson.Stamp { return ndjson.Stamp{File: s.stamp} }

func (s *documentState) Close() { s.file.Close() }

func (s *documentState) WriteLines(w io.Writer) error {
	if err := s.document.convert(w, s.file); err != nil {
		return err
	}
	s.document.lastWhole.Store(&s.stamp)
	return nil
}

// lastRead is what ReadDocument has made of one state of a file.
type lastRead struct {
	stamp safeopen.Stamp
	value any
}

// ReadDocument is ReadOnce for a file that its agent writes again at every step. While read fails, as it
// does for a half-written file, the answer is the last one. A kind may ask one such question.
func ReadDocument[V any](f File, read func(opened *safeopen.File) (V, error)) (V, error) {
	last := f.lastRead.Load()
	value, err := ReadOnce(f, func(opened *safeopen.File) (V, error) {
		if last != nil && last.stamp == opened.Stamp {
			return last.value.(V), nil
		}
		value, err := read(opened)
		if err == nil {
			last = &lastRead{opened.Stamp, value}
		}
		return value, err
	})
	switch {
	case err == nil && last == nil:
		last = &lastRead{value: value}
	case last == nil:
		return value, err
	case err != nil:
		value = last.value.(V)
	}
	f.lastRead.Store(last)
	return value, nil
}
