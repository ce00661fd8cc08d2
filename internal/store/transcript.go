package store

import (
	"io/fs"
	"iter"
	"math"

	"acpfs/internal/cache"
	"acpfs/internal/event"
	"acpfs/internal/jsonv"
	"acpfs/internal/ndjson"
	"acpfs/internal/needle"
)

// Decoder turns one store's lines into events. It is used concurrently, and what it
// makes of a line must not depend on which lines it has seen: a page has the same
// bytes whichever way it is reached. It may look back through its Context.
type Decoder interface {
	// IsRecord tells a whole record from an object nested in a broken one.
	IsRecord(object jsonv.Value) bool
	// Decode fills in a record whose Position and Line are set.
	Decode(record *Record, context *Context)
	// Hints returns words of which every line holds one if it says anything of want,
	// or nil if any line may.
	Hints(want Want) []needle.Needle
}

// Numbered is a Decoder whose lines carry their positions. Without it a position is
// a byte offset plus one, plus SegmentStride for each earlier segment.
type Numbered interface {
	Seq(line jsonv.Value) (event.Position, bool)
}

// Persister is a Decoder whose store keeps large outputs in side files.
type Persister interface {
	// Persisted returns the output that Event.Persisted names.
	Persisted(name string) (string, error)
}

// SegmentStride separates the positions of one segment from the next one's.
const SegmentStride = 1_000_000_000_000

// Want names something that only some scans need.
type Want uint8

// What a scan may want besides events.
const (
	WantProcesses Want = iota + 1
	WantAgents
	WantUsage
	WantTitles
	// WantEnds is for describing a log by its ends: every line, but no look-back.
	WantEnds
	// WantJoined is for a search: it wants the events whose text on a page is more
	// than their own line holds.
	WantJoined
)

// Record is a record and where it lies.
type Record struct {
	event.Record
	// Span is the record's line, and in a Numbered log the damage before it.
	Span ndjson.Span
	// Offset is where in its segment the record's Size bytes start.
	Offset int64
	// Alone is set unless the span holds damage or another record too.
	Alone bool
}

// Transcript is a log at one moment, with the means to read it.
type Transcript struct {
	View    *ndjson.View
	Decoder Decoder
	// Heading names the transcript on its pages.
	Heading string
	// Dir is where its pages/ and records/ lie, relative to the session's directory.
	Dir string
	// Within is set for an agent whose lines are among its parent's: they lie in this span.
	Within *ndjson.Span
	// Repeats is set if the parent's transcript has those lines' processes too.
	Repeats bool
}

// Key identifies a transcript until its log is rewritten.
type Key struct {
	Epoch uint64
	Dir   string
}

// Key returns the transcript's key, for caches.
func (t *Transcript) Key() Key { return Key{t.View.Epoch, t.Dir} }

// All returns the span of the whole transcript.
func (t *Transcript) All() ndjson.Span {
	if t.Within != nil {
		return *t.Within
	}
	return t.View.All()
}

// Locate returns the span that separates the records below position from the rest.
// A backward scan starts at its end and a forward one at its start, and either must
// skip records of the other side that share a line with its own.
func (t *Transcript) Locate(position event.Position) (between ndjson.Span, err error) {
	if numbered, ok := t.Decoder.(Numbered); ok {
		between, err = t.View.Bisect(t.keys(numbered), int64(position))
	} else {
		offset := int64(max(position-1, 0))
		place := ndjson.Place{Segment: int(offset / SegmentStride), Offset: offset % SegmentStride}
		if between.From, err = t.View.LineStart(place); err == nil {
			between.To, err = t.View.NextLineStart(place, math.MaxInt64)
		}
	}
	return ndjson.Span{From: t.clamp(between.From), To: t.clamp(between.To)}, err
}

func (t *Transcript) clamp(place ndjson.Place) ndjson.Place {
	switch all := t.All(); {
	case place.Before(all.From):
		return all.From
	case all.To.Before(place):
		return all.To
	}
	return place
}

// Newest is a position above every record's.
const Newest = event.Position(math.MaxInt64)

// Before yields the records below position, newest first.
func (t *Transcript) Before(position event.Position) iter.Seq2[*Record, error] {
	return t.Between(1, position, Scan{Direction: ndjson.Backward})
}

// From yields the records from position on, oldest first.
func (t *Transcript) From(position event.Position) iter.Seq2[*Record, error] {
	return t.Between(position, Newest, Scan{})
}

// Between scans the records from one position up to but not including another.
func (t *Transcript) Between(from, to event.Position, scan Scan) iter.Seq2[*Record, error] {
	return func(yield func(*Record, error) bool) {
		start, end := t.All(), t.All()
		var err error
		if from > 1 {
			start, err = t.Locate(from)
		}
		if to < Newest && err == nil {
			end, err = t.Locate(to)
		}
		if err != nil {
			yield(nil, err)
			return
		}
		scan.Span = ndjson.Span{From: start.From, To: end.To}
		for record, err := range t.Records(scan) {
			if (err != nil || from <= record.Position && record.Position < to) && !yield(record, err) {
				return
			}
		}
	}
}

// At calls use with the record at position. With whole, a long line is not abridged.
func (t *Transcript) At(position event.Position, whole bool, use func(*Record) error) error {
	for record, err := range t.Between(position, position+1, Scan{Whole: whole}) {
		if err != nil {
			return err
		}
		return use(record)
	}
	return fs.ErrNotExist
}

// Follower keeps up with one log.
type Follower struct {
	fresh cache.Fresh[*Transcript]
}

// Get returns the log as it is now. sources says where its segments are, and shape
// gives the transcript's other fields.
func (f *Follower) Get(sources func() ([]ndjson.Source, error), shape func() Transcript) (*Transcript, error) {
	return f.fresh.Get(func(previous *Transcript) (*Transcript, error) {
		now, err := sources()
		if err != nil {
			return nil, err
		}
		var before *ndjson.View
		if previous != nil {
			before = previous.View
		}
		view := ndjson.Refresh(before, now)
		if view == before {
			return previous, nil
		}
		transcript := shape()
		transcript.View = view
		return &transcript, nil
	})
}
