package decode

import (
	"iter"

	"acpfs/internal/base/cache"
	"acpfs/internal/base/jsonv"
	"acpfs/internal/event"
	"acpfs/internal/log/ndjson"
)

// History is for a decoder that has to choose where to look, and most need not. Claude Code, for
// one, sometimes logs old lines again, and a full look-back for each line's original would be too slow.
type History interface {
	// LookBack yields the lines that answer a query, newest first.
	LookBack(q Query) iter.Seq[Earlier]
	// Newest returns the first line that LookBack would yield.
	Newest(q Query) (earlier Earlier, found bool)
	// Count returns how many lines LookBack would yield, without reading them.
	Count(q Query) int
	// Path names the file that the current line is in.
	Path() string

	// In yields the lines of a stretch that an index has under a key, newest first. The stretch
	// may lie anywhere, even beyond LookBackBytes.
	In(s Stretch, index *Index, key jsonv.Text) iter.Seq[Earlier]
	// Clock returns the time of the first line in a stretch that has one, or 0. It may pass
	// over a long line.
	Clock(s Stretch) event.Time
	// Know works out a fact once for a stretch, however many lines ask. It returns nil if the
	// stretch cannot be read.
	Know(s Stretch, fact *Fact) any
	// Memo keeps what follows from earlier lines alone. It may forget, which must change no result.
	Memo() cache.Memo
}

// Query asks for the earlier lines that an index has under a key.
type Query struct {
	Index *Index
	Key   jsonv.Text
	// Since leaves out the lines that start before it.
	Since ndjson.Place
	// NotBefore, unless it is 0, lets the search end at a line that was logged before that time.
	// Some older lines may still be yielded.
	NotBefore event.Time
}

// StretchBytes is the size of a stretch.
const StretchBytes = 256 << 10

// Stretch is the lines that start in the Nth 256 KiB of one of a log's files. Its bounds do not
// depend on who asks, so what is learnt of it can be shared.
type Stretch struct {
	Segment int
	N       int64
}

// StretchOf returns the stretch of the line that starts at place.
func StretchOf(place ndjson.Place) Stretch {
	return Stretch{place.Segment, place.Offset / StretchBytes}
}

// Back returns the stretch that lies n before s in its file, or else the first.
func (s Stretch) Back(n int64) Stretch { return Stretch{s.Segment, max(s.N-n, 0)} }

// Start returns where the stretch starts, which need not be a line's start.
func (s Stretch) Start() ndjson.Place {
	return ndjson.Place{Segment: s.Segment, Offset: s.N * StretchBytes}
}

// Fact is something small that follows from a stretch and those before it, such as where its
// prompts are. It is known by its address, so declare it once.
type Fact struct {
	Of func(s Stretch, h History) any
}
