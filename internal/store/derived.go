package store

import (
	"iter"

	"acpfs/internal/base/parallel"
	"acpfs/internal/event"
	"acpfs/internal/log/decode"
	"acpfs/internal/log/ndjson"
	"acpfs/internal/log/transcript"
)

// This file is for an agent that writes no JSON lines, but a database or a document.
// Its kind makes lines from those, and the rest of acpfs reads them like any log.

type (
	// Derived is the Storage of the lines that a Derivation makes.
	Derived = ndjson.Derived
	// Derivation says what lines are made from, such as one session's rows in a database.
	Derivation = ndjson.Derivation
	// Basis names the files that a Derivation reads, so that the cache can tell when they change.
	Basis = ndjson.Basis
	// Original is what a Derivation reads, at one moment. It writes the lines.
	Original = ndjson.Original
	// Stamp changes whenever an Original would write other lines.
	Stamp = ndjson.Stamp
)

// Converted is the short way to Derived lines that are made from all the bytes of one file.
func Converted(file LogFile, converter ndjson.Converter) Derived {
	return ndjson.Converted(file, converter)
}

// BasisOf returns the files that a storage reads.
func BasisOf(storage Storage) Basis { return ndjson.BasisOf(storage) }

// Epoch changes when the log is rewritten, but not when it only grows. It means nothing to another process.
func (s *Snapshot) Epoch() uint64 { return s.transcript().Epoch() }

// At calls use with the record at a position, however long it is. It is for lines that are made from one record.
func (s *Snapshot) At(position event.Position, use func(*decode.Record) error) error {
	return s.transcript().At(position, transcript.Scan{Whole: true, Undecoded: true}, use)
}

// Ahead yields what load returns for each item, in order. It loads up to so many items before they are
// wanted, so that reading a database and writing lines from it overlap.
func Ahead[Item, Loaded any](items []Item, ahead int, load func(Item) (Loaded, error)) iter.Seq2[Loaded, error] {
	return parallel.Stream(items, ahead, load)
}
