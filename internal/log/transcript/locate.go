package transcript

import (
	"io/fs"
	"iter"
	"math"

	"acpfs/internal/event"
)

// Newest is a position above every record's.
const Newest = event.Position(math.MaxInt64)

// Locate returns the span that separates the records below position from the rest.
// A backward scan starts at its end and a forward one at its start, and either must
// skip records of the other side that share a line with its own.
func (t *Transcript) Locate(position event.Position) (Span, error) {
	between, err := t.numbering().Locate(t.log(), position)
	return Span{From: t.clamp(between.From), To: t.clamp(between.To)}, err
}

func (t *Transcript) clamp(place Place) Place {
	switch all := t.All(); {
	case place.Before(all.From):
		return all.From
	case all.To.Before(place):
		return all.To
	}
	return place
}

// Before yields the records below position, newest first.
func (t *Transcript) Before(position event.Position) iter.Seq2[*Record, error] {
	return t.Between(1, position, Scan{Direction: Backward})
}

// From yields the records from position on, oldest first.
func (t *Transcript) From(position event.Position) iter.Seq2[*Record, error] {
	return t.Between(position, Newest, Scan{})
}

// Between scans the records from one position up to but not including another.
func (t *Transcript) Between(from, to event.Position, scan Scan) iter.Seq2[*Record, error] {
	return func(yield func(*Record, error) bool) {
		var err error
		if scan.Span, err = t.spanBetween(from, to); err != nil {
			yield(nil, err)
			return
		}
		t.Located(from, to, scan)(yield)
	}
}

// Located is Between for whoever knows the lines of those records from an earlier scan, and gives them as scan.Span.
func (t *Transcript) Located(from, to event.Position, scan Scan) iter.Seq2[*Record, error] {
	scan.isLocated = true
	return func(yield func(*Record, error) bool) {
		for record, err := range t.Records(scan) {
			if err == nil && (record.Position < from || record.Position >= to) {
				continue
			}
			if !yield(record, err) {
				return
			}
		}
	}
}

func (t *Transcript) spanBetween(from, to event.Position) (Span, error) {
	span := t.All()
	if from > 1 {
		start, err := t.Locate(from)
		if err != nil {
			return Span{}, err
		}
		span.From = start.From
	}
	if to < Newest {
		end, err := t.Locate(to)
		if err != nil {
			return Span{}, err
		}
		span.To = end.To
	}
	return span, nil
}

// At calls use with the record at position, which is read as scan says.
func (t *Transcript) At(position event.Position, scan Scan, use func(*Record) error) error {
	for record, err := range t.Between(position, position+1, scan) {
		if err != nil {
			return err
		}
		return use(record)
	}
	return fs.ErrNotExist
}
