package numbered

import (
	"iter"
	"strings"

	"acpfs/internal/base/jsonv"
	"acpfs/internal/log/decode"
	"acpfs/internal/log/ndjson"
)

// A writer that recovers from a crash may log its last lines again, seqs and all. Those are repeats.

// nearbyBytes bounds a search for the same line. One line is read whatever its length.
const nearbyBytes = 256 << 10

// linesBeside yields the lines on one side of a line, nearest first, and the bytes so far.
// What cannot be read only ends them.
func (l log) linesBeside(line ndjson.Span, side ndjson.Direction) iter.Seq2[ndjson.Line, int64] {
	return func(yield func(ndjson.Line, int64) bool) {
		beside := ndjson.Span{To: line.From}
		if side == forward {
			beside = ndjson.Span{From: line.To, To: l.View.All().To}
		}
		var lines int
		var bytes int64
		for line, err := range l.View.Lines(beside, side) {
			lines++
			bytes += line.Span.To.Offset - line.Span.From.Offset
			if err != nil || lines > decode.LookBackRecords || !yield(line, bytes) {
				return
			}
		}
	}
}

// sameLine returns where the same line was also written nearby, on one side.
func (l log) sameLine(line jsonv.Value, span ndjson.Span, side ndjson.Direction) (at ndjson.Span, found bool) {
	for other, bytes := range l.linesBeside(span, side) {
		if strings.TrimSpace(other.Text) == string(line) {
			return other.Span, true
		}
		if bytes > nearbyBytes {
			break
		}
	}
	return ndjson.Span{}, false
}

func (l log) hasSameLine(r *record, side ndjson.Direction) bool {
	_, found := l.sameLine(r.Line, r.Span, side)
	return found
}
