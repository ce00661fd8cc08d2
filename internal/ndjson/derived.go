package ndjson

import (
	"errors"
	"hash/maphash"
	"io"

	"acpfs/safeopen"
)

// Derived is lines that are made from something else, such as an archive, a document or
// a database. They are made once for each state of it, into a spool. If the new lines
// start with the old ones, the log has only grown.
type Derived struct{ Derivation }

// Derivation says what lines are made from. Its values must be comparable.
type Derivation interface {
	Path() string
	// Open should be cheap: it is also how a change is noticed.
	Open() (Original, error)
}

// Original is one state of what lines are made from.
type Original interface {
	Stamp() Stamp
	WriteLines(w io.Writer) error
	Close()
}

// Converter makes lines from the bytes of one file. Its values must be comparable.
type Converter interface {
	Convert(w io.Writer, file *safeopen.File) error
}

// Converted returns the lines that converter makes from a file.
func Converted(file File, converter Converter) Derived { return Derived{conversion{file, converter}} }

type conversion struct {
	file      File
	converter Converter
}

func (c conversion) Path() string { return c.file.Path() }

func (c conversion) Open() (Original, error) {
	file, err := c.file.Open()
	if err != nil {
		return nil, err
	}
	return convertible{file, c.converter}, nil
}

type convertible struct {
	file      *safeopen.File
	converter Converter
}

func (c convertible) Stamp() Stamp { return Stamp{File: c.file.Stamp} }

func (c convertible) WriteLines(w io.Writer) error { return c.converter.Convert(w, c.file) }

func (c convertible) Close() { c.file.Close() }

func (d Derived) stamp() (Stamp, error) {
	original, err := d.Open()
	if err != nil {
		return Stamp{}, err
	}
	defer original.Close()
	return original.Stamp(), nil
}

func (d Derived) open(spools *Spools) (opened, error) {
	original, err := d.Open()
	if err != nil {
		return nil, err
	}
	defer original.Close()
	return openDerived{spools.acquire(d.Derivation, original)}, nil
}

type openDerived struct{ *spool }

func (d openDerived) Close() { d.release() }

// snapshot lets a segment be read if the lines were made as far as its limit, even
// though making the rest failed.
func (d openDerived) snapshot(limit int64) (*snapshot, error) {
	c := content{ReaderAt: d, end: d.size}
	switch {
	case limit > 0 && limit <= d.size:
		c.end = limit
	case d.err != nil:
		return nil, d.err
	case limit > d.size:
		return nil, errors.New("the archive ends before this member does")
	}
	end, err := c.lastLineEnd()
	if err != nil {
		return nil, err
	}
	return &snapshot{stamp: d.stamp, end: end, fingerprint: d.hash.Sum64(), hashedTo: d.size}, nil
}

// holds compares every byte, since any part of a document or a database may change.
func (d openDerived) holds(seen *snapshot) bool {
	if d.size <= seen.hashedTo {
		return d.size == seen.hashedTo && d.hash.Sum64() == seen.fingerprint
	}
	var hash maphash.Hash
	hash.SetSeed(fingerprintSeed)
	_, err := io.Copy(&hash, io.NewSectionReader(d, 0, seen.hashedTo))
	return err == nil && hash.Sum64() == seen.fingerprint
}
