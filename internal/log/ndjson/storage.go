package ndjson

import (
	"errors"
	"io"
	"strings"

	"acpfs/safeopen"
)

// Storage is where a segment's lines are kept: a File, a Framed file, a Derived source
// or a Literal. Equal values name the same lines.
type Storage interface {
	// Path names the storage in messages and backups. It is "" if it is no file.
	Path() string
	// stamp is cheap, and changes whenever the lines may have.
	stamp() (Stamp, error)
	basis() Basis
	open(spools *Spools) (opened, error)
}

// Stamp is the state of a storage.
type Stamp struct {
	File safeopen.Stamp
	// Revision tells apart the states that one file's stamp cannot.
	Revision string
	// Expires is when time alone may bring other lines, in Unix nanoseconds, or 0 for never.
	Expires int64
}

// opened is a storage that is open for reading.
type opened interface {
	io.ReaderAt
	Close()
	// extent returns how far the lines go now. It looks no further than limit, unless that is 0.
	extent(limit int64) (*extent, error)
	// holds reports whether a cheap check shows that the storage has at most grown since an extent was taken.
	holds(seen *extent) bool
}

// extent is how far a storage's lines went at one moment, with a hash of the last of them. If the
// storage later is longer and still has those, it was appended to and not rewritten.
type extent struct {
	stamp Stamp
	end   int64 // after the last whole line
	// fingerprint is a hash of bytes before hashedTo. The storage chooses which.
	fingerprint uint64
	hashedTo    int64
}

// Literal is lines that stand in for something that cannot be read.
type Literal string

// Path implements Storage.
func (Literal) Path() string { return "" }

func (Literal) basis() Basis { return Basis{} }

func (Literal) stamp() (Stamp, error) { return Stamp{}, nil }

func (l Literal) open(*Spools) (opened, error) { return openLiteral{strings.NewReader(string(l))}, nil }

type openLiteral struct{ *strings.Reader }

func (openLiteral) Close() {}

func (l openLiteral) extent(int64) (*extent, error) { return &extent{end: l.Size()}, nil }

func (openLiteral) holds(*extent) bool { return true }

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

// BasisOf returns what a storage's lines are made from.
func BasisOf(storage Storage) Basis { return storage.basis() }
