package claude

import (
	"acpfs/internal/base/jsonv"
	"acpfs/internal/base/needle"
	"acpfs/internal/event"
	"acpfs/internal/log/decode"
	"acpfs/internal/log/ndjson"
)

// After a compaction the client sometimes appends old lines again, with their old
// uuid and time. A line is such a replay if it is older than a compaction before it,
// and its uuid is in the log before that compaction.
//
// Finding the compaction must not cost a page a 16 MiB search. So a line's own stretch
// and the one before are searched, and earlier ones only where samples of the clock, at
// doubling distances, show it running backward.

// lookBackStretches is how far back a compaction is looked for.
const lookBackStretches = decode.LookBackBytes / decode.StretchBytes

// compaction is a compact_boundary line.
type compaction struct {
	place ndjson.Place
	at    event.Time
}

// isReplay reports whether a line only repeats an earlier one.
func isReplay(r *decode.Record, l *line, c decode.Context) bool {
	if !l.isInChain() || l.uuid == "" || r.At == 0 {
		return false
	}
	newer, found := newerCompactionBefore(r.Span.From, r.At, c)
	return found && isLoggedBefore(newer.place, l.uuid, r.At, c)
}

// newerCompactionBefore returns the last compaction that lies before a place and is newer
// than a time. If there is one, a line with that place and time may be a replay.
func newerCompactionBefore(place ndjson.Place, at event.Time, c decode.Context) (compaction, bool) {
	candidates, _ := c.Know(decode.StretchOf(place), nearbyCompactions).([]compaction)
	for _, candidate := range candidates {
		if candidate.place.Before(place) && candidate.at > at {
			return candidate, true
		}
	}
	return compaction{}, false
}

// isLoggedBefore reports whether the line with this uuid and time is in the log before a place.
func isLoggedBefore(place ndjson.Place, uuid jsonv.Text, at event.Time, c decode.Context) bool {
	nearest := decode.StretchOf(place)
	for back := range min(nearest.N, 4*lookBackStretches) + 1 {
		stretch := nearest.Back(back)
		for earlier := range c.In(stretch, linesByUUID, uuid) {
			if earlier.Span.From.Before(place) {
				return true
			}
		}
		if startsBefore(stretch, at, c) {
			break
		}
	}
	return false
}

// startsBefore reports whether all that precedes a stretch is older than a time. A
// stretch that may start with a replay does not tell, as that has an old line's time.
func startsBefore(s decode.Stretch, at event.Time, c decode.Context) bool {
	const disorder = 60_000 // lines are in order of time, give or take these milliseconds
	clock := c.Clock(s)
	if clock == 0 || clock >= at-disorder {
		return false
	}
	_, mayBeReplay := newerCompactionBefore(s.Start(), clock, c)
	return !mayBeReplay
}

// nearbyCompactions are those whose replays may reach into a stretch, newest first.
var nearbyCompactions = &decode.Fact{Of: func(s decode.Stretch, c decode.Context) any {
	return append(compactionsIn(s.Back(1), s, c), compactionsWhereClockRunsBack(s, c)...)
}}

func compactionsWhereClockRunsBack(s decode.Stretch, c decode.Context) []compaction {
	var found []compaction
	for back := int64(1); back < min(lookBackStretches, s.N); back *= 2 {
		newer := s.Back(back)
		older := s.Back(2 * back)
		if clock := c.Clock(newer); clock != 0 && c.Clock(older) > clock {
			found = append(found, compactionsIn(older, newer.Back(1), c)...)
		}
	}
	return found
}

// compactionsIn returns those of a run of stretches, newest first.
func compactionsIn(oldest, newest decode.Stretch, c decode.Context) []compaction {
	var found []compaction
	for back := range newest.N - oldest.N + 1 {
		for earlier := range c.In(newest.Back(back), compactionLines, "") {
			found = append(found, compaction{earlier.Span.From, timeOf(earlier.Line)})
		}
	}
	return found
}

// compactionHint is a key with a capital letter, which a search finds far sooner than the subtype.
var compactionHint = needle.New("compactMetadata", false)

var compactionLines = &decode.Index{
	Hints: []needle.Needle{compactionHint},
	Keys: func(keys []jsonv.Text, text string) []jsonv.Text {
		if compactionHint.In(text) && parseLogged(text).subtype == "compact_boundary" {
			return append(keys, "")
		}
		return keys
	},
}
