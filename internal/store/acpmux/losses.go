package acpmux

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"acpfs/internal/base/cache"
	"acpfs/internal/base/jsonv"
	"acpfs/internal/event"
	"acpfs/internal/log/ndjson"
	"acpfs/internal/log/transcript"
)

// Seqs may have gaps, so no record shows that a segment is missing. And damage has no seq,
// so at the very end of a log there is no record to mark it. In both places acpfs puts a
// record of its own. Once real ones take its place, the log counts as rewritten.

// lossKind is the kind of that record. Without a detail it only carries the mark of the
// damage before it.
const lossKind = "_acpfs/loss"

func loss(seq event.Position, detail string) ndjson.Source {
	line := fmt.Sprintf(`{"seq":%d,"dir":"mux","kind":%q,"msg":{"detail":"%s"}}`+"\n",
		seq, lossKind, jsonv.Escape(detail))
	return ndjson.Source{Storage: ndjson.Literal(line)}
}

func lossMark(detail jsonv.Text) event.Event {
	return event.Event{Kind: event.Notice, Topic: event.Damage, Title: "Damaged", Detail: detail}
}

// withGapsMarked returns a run of a log's sources with a mark for each hole in their numbers.
// startsLog is set if nothing should lie before them.
func withGapsMarked(own *transcript.Transcript, sources []ndjson.Source, startsLog bool) ([]ndjson.Source, error) {
	marked := make([]ndjson.Source, 0, len(sources))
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

func segmentNumber(source ndjson.Source) (number uint64, isNumbered bool) {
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
func markGap(own *transcript.Transcript, sources []ndjson.Source, at int, what string) ([]ndjson.Source, error) {
	type gapKey struct{ after ndjson.Source }
	return cache.Load(own.Current(), gapKey{sources[at]}, func() ([]ndjson.Source, int, error) {
		last, err := endRecord(own.Engine().Snapshot(sources[:at], own.Shape), transcript.Backward)
		if err != nil {
			return nil, 0, err
		}
		next, err := endRecord(own.Engine().Snapshot(sources[at:], own.Shape), transcript.Forward)
		if err != nil || next.position == last.position+1 {
			return nil, 0, err
		}
		return []ndjson.Source{loss(last.position+1, what)}, 0, nil
	})
}

// withEndMarked adds a mark to a whole log's sources if it ends in damage. It does not look
// into an archive, which would have to be decoded for every look at the session.
func withEndMarked(own *transcript.Transcript, sources []ndjson.Source) ([]ndjson.Source, error) {
	if len(sources) == 0 {
		return nil, nil
	}
	if _, isPlain := sources[len(sources)-1].Storage.(ndjson.File); !isPlain {
		return sources, nil
	}
	end, err := transcript.Described(own, readLogEnd)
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

func readLogEnd(t *transcript.Transcript) (logEnd, error) {
	last, err := endRecord(t, transcript.Backward)
	if err != nil {
		return logEnd{}, err
	}
	rest := transcript.Span{From: last.span.To, To: t.All().To}
	return logEnd{Last: last.position, IsDamaged: hasText(t, rest)}, nil
}

func hasText(t *transcript.Transcript, span transcript.Span) bool {
	for block, err := range t.Blocks(span) {
		if err == nil && (block.Long != nil || strings.TrimSpace(block.Text) != "") {
			return true
		}
	}
	return false
}

type locatedRecord struct {
	position event.Position
	span     transcript.Span
}

// endRecord returns the first record going one way, or the zero value. It passes over the
// segments that cannot be read, which fail the pages that need them.
func endRecord(t *transcript.Transcript, direction transcript.Direction) (locatedRecord, error) {
	for record, err := range t.Records(transcript.Scan{Span: t.All(), Direction: direction, Undecoded: true}) {
		if transcript.IsUnreadable(err) {
			continue
		}
		if err != nil {
			return locatedRecord{}, err
		}
		return locatedRecord{record.Position, record.Span}, nil
	}
	return locatedRecord{}, nil
}
