package decode

import (
	"iter"

	"acpfs/internal/base/cache"
	"acpfs/internal/base/jsonv"
	"acpfs/internal/base/needle"
	"acpfs/internal/event"
	"acpfs/internal/log/ndjson"
)

// Limits of any look-back, which keep the cost of a page apart from its depth.
const (
	LookBackRecords = 1000
	LookBackBytes   = 16 << 20
)

// Context is the one way for a format to see beyond its line. Its answers depend only on
// the log. If a read fails, the scan fails, so a format need not care.
type Context interface {
	// LookBack yields the lines that answer a query, newest first, from the current
	// record back for LookBackBytes.
	LookBack(q Query) iter.Seq[Earlier]
	// Newest returns the first line that LookBack would yield.
	Newest(q Query) (earlier Earlier, found bool)
	// Count returns how many lines LookBack would yield, without reading them.
	Count(q Query) int
	// Whole returns an earlier line unabridged, if it is within the limit for that.
	Whole(e Earlier) jsonv.Value
	// Path names the storage of the current record's segment.
	Path() string

	// The rest is for a format that has to choose where to look.

	// In yields the lines of a stretch that an index has under a key, newest first.
	In(s Stretch, index *Index, key jsonv.Text) iter.Seq[Earlier]
	// Clock returns the time of the first line in a stretch that has one, or 0. It may pass
	// over a long line.
	Clock(s Stretch) event.Time
	// Know returns a fact of a stretch, which is worked out once for all its lines. It is
	// nil if the stretch cannot be read.
	Know(s Stretch, fact *Fact) any
	// Memo keeps what follows from earlier lines alone. It may forget, which must change no result.
	Memo() cache.Memo
}

// Index says under which keys lines can be found again. It is known by its address, so
// declare it once. Far look-backs share a table of its keys, and so stay cheap however
// many lines make them.
type Index struct {
	// Keys appends the keys of a line as logged. A key is "" or stands in the line. The
	// line may be damaged, and its keys then do not count, so read it with jsonv.Unchecked.
	Keys func(keys []jsonv.Text, line string) []jsonv.Text
	// Hints is for an index of rare lines of at most ShortLineBytes, which all hold one of
	// these words. It spares the look-back a reading of all the others.
	Hints []needle.Needle
}

// ShortLineBytes bounds the lines of an Index with hints.
const ShortLineBytes = 32 << 10

// Query asks for earlier lines.
type Query struct {
	Index *Index
	Key   jsonv.Text
	// Since leaves out the lines that start before it.
	Since ndjson.Place
	// NotBefore, unless it is 0, lets the search end once the log's clock is before it.
	// Some older lines may still be yielded.
	NotBefore event.Time
}

// Earlier is a line that a look-back has found. It is valid for as long as the current record.
type Earlier struct {
	// Line is abridged if it is over ndjson.MaxLine.
	Line jsonv.Value
	Span ndjson.Span
}

// StretchBytes is the size of a stretch.
const StretchBytes = 256 << 10

// Stretch is the lines that start in the Nth StretchBytes of a segment.
type Stretch struct {
	Segment int
	N       int64
}

// StretchOf returns the stretch of the line that starts at place.
func StretchOf(place ndjson.Place) Stretch {
	return Stretch{place.Segment, place.Offset / StretchBytes}
}

// Back returns the stretch that lies n before s in its segment, or else the first.
func (s Stretch) Back(n int64) Stretch { return Stretch{s.Segment, max(s.N-n, 0)} }

// Start returns where the stretch starts, which need not be a line's start.
func (s Stretch) Start() ndjson.Place {
	return ndjson.Place{Segment: s.Segment, Offset: s.N * StretchBytes}
}

// Fact is something small that follows from a stretch and those before it. It is known
// by its address, so declare it once.
type Fact struct {
	Of func(s Stretch, c Context) any
}
