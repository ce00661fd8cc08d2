package decode

import (
	"iter"

	"acpfs/internal/base/needle"
	"acpfs/internal/event"
	"acpfs/internal/log/ndjson"
	"acpfs/internal/log/split"
)

// Numbering gives a log's records their positions. No kind writes one: by default a position
// is a byte offset, and package numbered has the one for lines that carry their own numbers.
type Numbering interface {
	// NewFinder starts a scan.
	NewFinder(log Log, request Request) Finder
	// Locate returns the span that separates the records below a position from the rest.
	Locate(log Log, position event.Position) (ndjson.Span, error)
	// IsRepeat reports whether a record is an earlier one, logged again. A scan that starts there cannot tell.
	IsRepeat(log Log, r *Record) bool
}

// Log is a log at one moment, and what its lines mean.
type Log struct {
	View   *ndjson.View
	Format *Format
}

// Request is what a Finder is told of its scan.
type Request struct {
	Span      ndjson.Span
	Direction ndjson.Direction
	// Hints, if there are any, leave out the lines that hold none of them.
	Hints []needle.Needle
	// IsLocated is set if Span was looked up for a range of positions, and the consumer drops all others.
	IsLocated bool
	// IsBrief is set if the consumer is likely to stop after a few records.
	IsBrief bool
	// Splitter is to split the blocks, so that look-backs need not check their lines again.
	Splitter *split.Splitter
}

// Finder serves one scan.
type Finder interface {
	// Records yields the records of the scan's blocks with their positions, and passes errors on.
	Records(blocks iter.Seq2[ndjson.Block, error]) iter.Seq2[*split.Record, error]
	// Decode is Format.Decode for the record that was yielded last.
	Decode(r *Record, c Context)
	// Retreat makes a backward scan go on with the record below one that it has yielded, if it can.
	Retreat(position event.Position) (canRetreat bool)
}
