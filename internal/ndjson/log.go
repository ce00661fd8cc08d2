// Package ndjson reads lines, forward and backward, from logs that lie in plain or
// zstd segments and that other programs append to and rewrite.
//
// A Log follows one such log over time. Each Refresh gives a View: a fixed extent of
// it, which later appends do not change. Views share an Epoch for as long as the log
// only grows, so whatever was worked out from a stretch of one holds for the next.
// Nothing stays open between reads.
package ndjson

import (
	"errors"
	"slices"
	"sync"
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

// Span is the lines from From up to but not including To. Both are line starts.
type Span struct{ From, To Place }

// View is a log as it was at one moment.
type View struct {
	Segments []*Segment
	// Epoch is unique to one log between two rewrites.
	Epoch uint64
	// Version is unique to one extent of one log.
	Version uint64
	// Memo keeps what readers have worked out about this epoch.
	Memo *sync.Map
}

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

var serial atomic.Uint64

// Refresh returns the view of a log that now consists of sources. previous is the
// last view of it, or nil; it is returned itself if nothing changed.
func Refresh(previous *View, sources []Source) *View {
	view := &View{Segments: make([]*Segment, 0, len(sources))}
	if previous != nil && view.inherit(previous, sources) {
		view.Epoch, view.Memo = previous.Epoch, previous.Memo
	} else {
		view.Segments, view.Epoch, view.Memo = view.Segments[:0], serial.Add(1), new(sync.Map)
	}
	for _, source := range sources[len(view.Segments):] {
		view.Segments = append(view.Segments, &Segment{Source: source})
	}
	if previous != nil && view.Epoch == previous.Epoch && slices.Equal(view.Segments, previous.Segments) {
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
			if source.Limit = span.To.Offset; source.Limit <= source.Start {
				break
			}
		}
		sources = append(sources, source)
	}
	return sources
}
