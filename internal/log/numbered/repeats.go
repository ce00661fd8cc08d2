package numbered

import (
	"iter"
	"strings"

	"acpfs/internal/base/jsonv"
	"acpfs/internal/base/needle"
	"acpfs/internal/log/decode"
	"acpfs/internal/log/ndjson"
)

// A writer that recovers from a crash may log its last lines again, seqs and all. Those are repeats.

// nearbyBytes bounds a search for the same line. One line is read whatever its length.
const nearbyBytes = 256 << 10

// beside returns all of the log on one side of a line.
func (l log) beside(line ndjson.Span, side ndjson.Direction) ndjson.Span {
	if side == backward {
		return ndjson.Span{To: line.From}
	}
	return ndjson.Span{From: line.To, To: l.View.All().To}
}

// linesBeside yields the lines on one side of a line, nearest first, and the bytes so far.
// What cannot be read only ends them.
func (l log) linesBeside(line ndjson.Span, side ndjson.Direction) iter.Seq2[ndjson.Line, int64] {
	return func(yield func(ndjson.Line, int64) bool) {
		var lines int
		var bytes int64
		for line, err := range l.View.Lines(l.beside(line, side), side) {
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
	if !l.isNearby(line, span, side) {
		return ndjson.Span{}, false
	}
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

// isNearby reports whether a line's start occurs in the blocks that sameLine would read. It hardly
// ever does, and a log with gaps in its seqs asks at every block, so this spares those being cut into lines.
func (l log) isNearby(line jsonv.Value, span ndjson.Span, side ndjson.Direction) bool {
	if len(line) < needle.Shortest {
		return true
	}
	const telling = 64 // bytes of a line's start, which has its seq and its time
	wanted := needle.New(string(line[:min(len(line), telling)]), false)
	var bytes int64
	for block, err := range l.View.Blocks(l.beside(span, side), side, ndjson.MaxLine) {
		if err != nil {
			return false
		}
		if wanted.In(block.Text) {
			return true
		}
		bytes += block.Span().To.Offset - block.Place.Offset
		if bytes > nearbyBytes {
			break
		}
	}
	return false
}

func (l log) hasSameLine(r *record, side ndjson.Direction) bool {
	_, found := l.sameLine(r.Line, r.Span, side)
	return found
}
