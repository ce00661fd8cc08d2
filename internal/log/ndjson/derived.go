package ndjson

import (
	"io"

	"github.com/cespare/xxhash/v2"

	"acpfs/safeopen"
)

// Derived is lines that are made from something else, such as an archive, a document or
// a database. They are made once for each state of it, into a spool. If the new lines
// start with the old ones, the log has only grown.
type Derived struct{ Derivation }

// Derivation says what lines are made from. Its values must be comparable.
type Derivation interface {
	Path() string
	// Basis tells the cache when the lines may have changed.
	Basis() Basis
	// Open should be cheap: it is also how a change is noticed.
	Open() (Original, error)
}

// Sequel is a Derivation that may go on where the log's previous segment ends, as part of the same original.
type Sequel interface {
	Derivation
	IsSequel() bool
}

func isSequel(d Derivation) bool {
	sequel, mayBe := d.(Sequel)
	return mayBe && sequel.IsSequel()
}

// IsSequel reports whether the segment is cut from the one before it only so that each can be derived alone.
func (s Source) IsSequel() bool {
	derived, _ := s.Storage.(Derived)
	return isSequel(derived.Derivation)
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

func (c conversion) Basis() Basis { return c.file.basis() }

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

func (d Derived) basis() Basis { return d.Basis() }

func (d Derived) stamp() (Stamp, error) {
	original, err := d.Open()
	if err != nil {
		return Stamp{}, err
	}
	defer original.Close()
	return original.Stamp(), nil
}

func (d Derived) open(spools *Spools) (opened, error) {
	s, err := d.currentSpool(spools)
	if err != nil {
		return nil, err
	}
	return openDerived{s}, nil
}

func (d Derived) currentSpool(spools *Spools) (*spooled, error) {
	original, err := d.Open()
	if err != nil {
		return nil, err
	}
	defer original.Close()
	return spools.acquire(d.Derivation, original)
}

// spool returns the lines of one state if they are still there, and else the current ones.
func (d Derived) spool(spools *Spools, stamp Stamp) (*spooled, error) {
	if s := spools.acquireFilled(d.Derivation, stamp); s != nil {
		return s, nil
	}
	return d.currentSpool(spools)
}

// openAsSeen serves a view from the spool that it was made from. An original that changes
// all the time would otherwise be derived again for each read.
func (s Source) openAsSeen(spools *Spools, seen *extent) (opened, error) {
	derived, isDerived := s.Storage.(Derived)
	if !isDerived || seen == nil {
		return s.Storage.open(spools)
	}
	lines, err := derived.spool(spools, seen.stamp)
	if err != nil {
		return nil, err
	}
	return openDerived{lines}, nil
}

type openDerived struct{ *spooled }

func (d openDerived) Close() { d.release() }

// extent lets a segment be read if the lines were made as far as its limit, even
// though making the rest failed.
func (d openDerived) extent(limit int64) (*extent, error) {
	c := content{ReaderAt: d, end: d.Size()}
	switch {
	case limit > 0 && limit <= d.Size():
		c.end = limit
	case d.err != nil:
		return nil, d.err
	case limit > d.Size():
		return nil, errShortArchive
	}
	end, err := c.lastLineEnd()
	if err != nil {
		return nil, err
	}
	return &extent{stamp: d.stamp, end: end, fingerprint: d.hash.Sum64(), hashedTo: d.Size()}, nil
}

// holds compares every byte, since any part of a document or a database may change.
func (d openDerived) holds(seen *extent) bool {
	if d.Size() <= seen.hashedTo {
		return d.Size() == seen.hashedTo && d.hash.Sum64() == seen.fingerprint
	}
	if known, found := d.prefixHashes.Load(seen.hashedTo); found {
		return known == seen.fingerprint
	}
	hash := xxhash.New()
	if _, err := io.Copy(hash, io.NewSectionReader(d, 0, seen.hashedTo)); err != nil {
		return false
	}
	d.prefixHashes.Store(seen.hashedTo, hash.Sum64())
	return hash.Sum64() == seen.fingerprint
}
