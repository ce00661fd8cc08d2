package acpmux

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"acpfs/internal/base/jsonv"
	"acpfs/internal/event"
	"acpfs/internal/store"
)

// If 000002.ndjson is lost, the seqs may go from 40 to 90. That proves nothing, as the daemon skips
// seqs too, so only the files' names show the loss. And a broken last line has no later record
// that could carry the note of it. In both places acpfs puts a record of its own. Once real ones
// take its place, the log counts as rewritten.

// lossKind is the kind of that record. Without a detail it only carries the mark of the
// damage before it.
const lossKind = "_acpfs/loss"

func loss(seq event.Position, detail string) store.Segment {
	line := fmt.Sprintf(`{"seq":%d,"dir":"mux","kind":%q,"msg":{"detail":"%s"}}`+"\n",
		seq, lossKind, jsonv.Escape(detail))
	return store.Segment{Storage: store.Literal(line)}
}

func lossMark(detail jsonv.Text) event.Event {
	return event.Event{Kind: event.Notice, Topic: event.Damage, Title: "Damaged", Detail: detail}
}

// withGapsMarked returns a run of a log's sources with a mark for each hole in their numbers.
// startsLog is set if nothing should lie before them.
func withGapsMarked(own *store.Snapshot, sources []store.Segment, startsLog bool) ([]store.Segment, error) {
	marked := make([]store.Segment, 0, len(sources))
	expected := uint64(1)
	for i, source := range sources {
		number, isNumbered := segmentNumber(source)
		if isNumbered && number > expected && (i > 0 || startsLog) {
			mark, err := markGap(own, sources, i, missingSegments(expected, number-1))
			if err != nil {
				return nil, err
			}
			marked = append(marked, mark...)
		}
		marked = append(marked, source)
		expected = number + 1
	}
	return marked, nil
}

func segmentNumber(source store.Segment) (number uint64, isNumbered bool) {
	digits, _, _ := strings.Cut(path.Base(source.Storage.Path()), ".")
	number, form := parseSegmentName(digits + ".ndjson")
	return number, form != notSegment
}

func missingSegments(first, last uint64) string {
	if first == last {
		return fmt.Sprintf("segment %06d is missing", first)
	}
	return fmt.Sprintf("segments %06d to %06d are missing", first, last)
}

// markGap returns the mark for a hole before the source at an index, or none if the seqs on
// its two sides show that nothing was in it.
func markGap(own *store.Snapshot, sources []store.Segment, at int, what string) ([]store.Segment, error) {
	type gapKey struct{ after store.Segment }
	return store.Remember(own, gapKey{sources[at]}, func() ([]store.Segment, int, error) {
		last, next, err := own.PositionsAround(sources[:at], sources[at:])
		if err != nil || next == last+1 {
			return nil, 0, err
		}
		return []store.Segment{loss(last+1, what)}, 0, nil
	})
}

// withEndMarked adds a mark to a whole log's sources if it ends in damage. It does not look
// into an archive, which would have to be decoded for every look at the session.
func withEndMarked(own *store.Snapshot, sources []store.Segment) ([]store.Segment, error) {
	if len(sources) == 0 {
		return nil, nil
	}
	if _, isPlain := sources[len(sources)-1].Storage.(store.LogFile); !isPlain {
		return sources, nil
	}
	end, err := store.Described(own, readLogEnd)
	if err != nil || !end.IsDamaged {
		return sources, err
	}
	return append(slices.Clone(sources), loss(end.Last+1, "")), nil
}

// logEnd is the position of a log's last record, and whether damage follows it.
type logEnd struct {
	Last      event.Position
	IsDamaged bool
}

func readLogEnd(log *store.Snapshot) (end logEnd, err error) {
	end.Last, end.IsDamaged, err = log.LastPosition()
	return end, err
}
