// Package ndjson reads lines, forward and backward, from logs that other programs
// append to and rewrite. A log is one or more segments, each in some Storage.
//
// Each Refresh gives a View of a log: a fixed extent of
// it, which later appends do not change. Views share an Epoch for as long as the log
// only grows, so whatever was worked out from a span of one holds for the next.
// Nothing stays open between reads.
package ndjson

import (
	"errors"
	"slices"
	"sync/atomic"
)

// ErrStale means that a log was rewritten, moved or removed after the view was taken.
var ErrStale = errors.New("the log has been rewritten")

// Place is an offset in one of a view's segments.
type Place struct {
	Segment int
	Offset  int64
}

// Before reports whether p lies before other.
func (p Place) Before(other Place) bool {
	return p.Segment < other.Segment || p.Segment == other.Segment && p.Offset < other.Offset
}

func (p Place) restOfSegment() Span { return Span{p, Place{Segment: p.Segment + 1}} }

// Span is the lines from From up to but not including To. Both are line starts.
type Span struct{ From, To Place }

// View is a log as it was at one moment.
type View struct {
	Segments []*Segment
	// Version is unique to one extent of one log.
	Version uint64
	epoch   *epoch
	stream  *stream // set by Streamed
}

// epoch is one log between two rewrites.
type epoch struct {
	number     uint64
	spools     *Spools
	foundStale atomic.Bool
}

// Epoch is unique to one log between two rewrites.
func (v *View) Epoch() uint64 { return v.epoch.number }

// FoundStale reports whether a read has met ErrStale since this was last asked.
func (v *View) FoundStale() bool { return v.epoch.foundStale.Swap(false) }

// All returns the span of every line.
func (v *View) All() Span { return Span{To: Place{Segment: len(v.Segments)}} }

// End returns the place after the last line, which stays valid as the log grows.
func (v *View) End() (Place, error) {
	if len(v.Segments) == 0 {
		return Place{}, nil
	}
	last := len(v.Segments) - 1
	size, err := v.Segments[last].End()
	return Place{last, size}, err
}

// serial numbers epochs and versions.
var serial atomic.Uint64

// Refresh returns the view of a log that now consists of sources. previous is the
// last view of it, or nil; it is returned itself if nothing changed.
func Refresh(previous *View, sources []Source, spools *Spools) *View {
	view := &View{Segments: make([]*Segment, 0, len(sources))}
	if previous != nil && view.inherit(previous, sources) {
		view.epoch = previous.epoch
	} else {
		view.Segments = view.Segments[:0]
		view.epoch = &epoch{number: serial.Add(1), spools: spools}
	}
	for _, source := range sources[len(view.Segments):] {
		view.Segments = append(view.Segments, &Segment{Source: source, epoch: view.epoch})
	}
	if previous != nil && view.epoch == previous.epoch && slices.Equal(view.Segments, previous.Segments) {
		return previous
	}
	view.Version = serial.Add(1)
	return view
}

// inherit takes over previous's segments, and reports whether the log only grew.
func (v *View) inherit(previous *View, sources []Source) bool {
	if len(sources) < len(previous.Segments) {
		return false
	}
	for i, old := range previous.Segments {
		if old.Source != sources[i] {
			return false
		}
		now, intact := old.refresh(i == len(previous.Segments)-1)
		if !intact {
			return false
		}
		v.Segments = append(v.Segments, now)
	}
	return true
}

// Sources returns the sources of a log that has only the lines of span.
func (v *View) Sources(span Span) (sources []Source) {
	for i := span.From.Segment; i <= min(span.To.Segment, len(v.Segments)-1); i++ {
		source := v.Segments[i].Source
		if i == span.From.Segment {
			source.Start = max(source.Start, span.From.Offset)
		}
		if i == span.To.Segment {
			source.Limit = span.To.Offset
			if source.Limit <= source.Start {
				break
			}
		}
		sources = append(sources, source)
	}
	return sources
}
