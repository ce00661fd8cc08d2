package claude

import (
	"acpfs/internal/base/jsonv"
	"acpfs/internal/event"
	"acpfs/internal/store"
)

// After a compaction the client sometimes appends old lines again, with their old
// uuid and time. A line is such a replay if it is older than a compaction before it,
// and its uuid is in the log before that compaction.
//
// Finding the compaction must not cost a page a 16 MiB search. So only the 256 KiB stretch
// that a line is in, and the one before, are always searched. Further back, the log's time is sampled
// 1, 2, 4, ... stretches away. Where an older sample has the later time, replays lie between the two.

// lookBackStretches is how far back a compaction is looked for.
const lookBackStretches = store.LookBackBytes / store.StretchBytes

// compaction is a compact_boundary line.
type compaction struct {
	place store.Offset
	at    event.Time
}

// isReplay reports whether the line with a uuid only repeats an earlier one.
func isReplay(r *store.Record, uuid jsonv.Text, h store.History) bool {
	if uuid == "" || r.At == 0 {
		return false
	}
	newer, found := newerCompactionBefore(r.Span.From, r.At, h)
	return found && isLoggedBefore(newer.place, uuid, r.At, h)
}

// newerCompactionBefore returns the last compaction that lies before a place and is newer
// than a time. If there is one, a line with that place and time may be a replay.
func newerCompactionBefore(place store.Offset, at event.Time, h store.History) (compaction, bool) {
	candidates, _ := h.Know(store.StretchOf(place), nearbyCompactions).([]compaction)
	for _, candidate := range candidates {
		if candidate.place.Before(place) && candidate.at > at {
			return candidate, true
		}
	}
	return compaction{}, false
}

// isLoggedBefore reports whether the line with this uuid and time is in the log before a place.
func isLoggedBefore(place store.Offset, uuid jsonv.Text, at event.Time, h store.History) bool {
	nearest := store.StretchOf(place)
	for back := range min(nearest.N, 4*lookBackStretches) + 1 {
		stretch := nearest.Back(back)
		for earlier := range h.In(stretch, linesByUUID, uuid) {
			if earlier.Span.From.Before(place) {
				return true
			}
		}
		if startsBefore(stretch, at, h) {
			break
		}
	}
	return false
}

// startsBefore reports whether all that precedes a stretch is older than a time. A
// stretch that may start with a replay does not tell, as that has an old line's time.
func startsBefore(s store.Stretch, at event.Time, h store.History) bool {
	const disorder = 60_000 // lines are in order of time, give or take these milliseconds
	clock := h.Clock(s)
	if clock == 0 || clock >= at-disorder {
		return false
	}
	_, mayBeReplay := newerCompactionBefore(s.Start(), clock, h)
	return !mayBeReplay
}

// nearbyCompactions are those whose replays may reach into a stretch, newest first.
var nearbyCompactions = &store.Fact{Of: func(s store.Stretch, h store.History) any {
	return append(compactionsIn(s.Back(1), s, h), compactionsWhereClockRunsBack(s, h)...)
}}

func compactionsWhereClockRunsBack(s store.Stretch, h store.History) []compaction {
	var found []compaction
	for back := int64(1); back < min(lookBackStretches, s.N); back *= 2 {
		newer := s.Back(back)
		older := s.Back(2 * back)
		if clock := h.Clock(newer); clock != 0 && h.Clock(older) > clock {
			found = append(found, compactionsIn(older, newer.Back(1), h)...)
		}
	}
	return found
}

// compactionsIn returns those of a run of stretches, newest first.
func compactionsIn(oldest, newest store.Stretch, h store.History) []compaction {
	var found []compaction
	for back := range newest.N - oldest.N + 1 {
		for earlier := range h.In(newest.Back(back), compactionLines, "") {
			found = append(found, compaction{earlier.Span.From, envelope.TimeOf(earlier.Line)})
		}
	}
	return found
}

// compactionWord is a key with a capital letter, which a search finds far sooner than the subtype.
const compactionWord = "compactMetadata"

var compactionLines = &store.Index{
	Hints: store.Hints(compactionWord),
	Keys:  store.LinesWhere(isCompaction, compactionWord).Keys,
}

func isCompaction(object jsonv.Value) bool { return parseLine(object).subtype == "compact_boundary" }
