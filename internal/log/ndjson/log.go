// Package ndjson reads lines, forward and backward, from logs that other programs
// append to and rewrite. A log is one or more segments, each in some Storage.
//
// A View is a log up to where it ended at one moment, so later appends do not change it. Views share an
// Epoch for as long as the log only grows, and whatever was worked out from one then holds for the next.
// A request reads through View.Open. No file stays open between requests, unless it is pinned.
package ndjson

import (
	"errors"
	"slices"
	"sync/atomic"
	"time"

	"acpfs/safeopen"
)

// ErrStale means that a log was rewritten, moved or removed after the view was taken.
var ErrStale = errors.New("the log has been rewritten")

// Place is an offset in one of a view's segments.
type Place struct {
	Segment int   `cbor:"1,keyasint,omitempty"`
	Offset  int64 `cbor:"2,keyasint"`
}

// Before reports whether p lies before other.
func (p Place) Before(other Place) bool {
	return p.Segment < other.Segment || p.Segment == other.Segment && p.Offset < other.Offset
}

func (p Place) restOfSegment() Span { return Span{p, Place{Segment: p.Segment + 1}} }

// Span is the lines from From up to but not including To. Both are line starts.
type Span struct {
	From Place `cbor:"1,keyasint"`
	To   Place `cbor:"2,keyasint"`
}

// View is a log as it was at one moment.
type View struct {
	Segments []*Segment
	// Version is unique to one extent of one log.
	Version uint64
	// HasChanged is set if this process has seen the log grow or move.
	HasChanged bool
	// Recoveries counts the times that a part of the log has become readable again.
	Recoveries uint64
	epoch      *epoch
	reader     *reader // set by Open
	stream     *stream // set by Streamed
	isSparing  bool    // set by Sparing
}

// epoch is one log between two rewrites.
type epoch struct {
	number     uint64
	foundStale atomic.Bool
	failures   failures
	longLines  SpanSet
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
	size, err := v.Segments[last].end(v.reader)
	return Place{last, size}, err
}

// serial numbers epochs and versions.
var serial atomic.Uint64

// NewView returns the first view of a log that consists of sources.
func NewView(sources []Source, spools *Spools) *View {
	view := &View{Version: serial.Add(1), epoch: &epoch{number: serial.Add(1)}}
	view.add(sources, spools)
	return view
}

func (v *View) add(sources []Source, spools *Spools) {
	for _, source := range sources {
		at := &location{source: source, spools: spools, started: time.Now()}
		v.Segments = append(v.Segments, &Segment{Source: source, epoch: v.epoch, location: at})
	}
}

// Refresh returns the view of the log that now consists of sources: v itself if nothing changed.
// It fails with ErrStale if the last segment is not where they say. It may be on its way
// elsewhere, so v is still the view to refresh.
func (v *View) Refresh(sources []Source, spools *Spools) (*View, error) {
	if len(sources) < len(v.Segments) {
		return NewView(sources, spools), nil
	}
	next := &View{epoch: v.epoch, Recoveries: v.epoch.failures.forgetPassed()}
	for i, old := range v.Segments {
		last := i == len(v.Segments)-1
		now, err := old.refresh(sources[i], last)
		switch {
		case safeopen.IsMissing(err) && last:
			return nil, old.explain(err)
		case safeopen.IsMissing(err), isShortage(err):
			now = old // whoever reads it finds out
		case err != nil:
			return NewView(sources, spools), nil
		}
		next.Segments = append(next.Segments, now)
	}
	next.add(sources[len(v.Segments):], spools)
	isSame := slices.Equal(next.Segments, v.Segments)
	if isSame && next.Recoveries == v.Recoveries {
		return v, nil
	}
	next.HasChanged = v.HasChanged || !isSame
	next.Version = serial.Add(1)
	return next, nil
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
