package transcript

import (
	"iter"
	"strings"

	"acpfs/internal/base/jsonv"
	"acpfs/internal/base/needle"
	"acpfs/internal/log/decode"
	"acpfs/internal/log/ndjson"
)

// A line's twin is the same line, written again nearby.

// nearbyBytes bounds a search for a line's twin. One line is read whatever its length.
const nearbyBytes = 256 << 10

// beside returns all of the log on one side of a line.
func (t *Transcript) beside(line Span, side Direction) Span {
	if side == Backward {
		return Span{To: line.From}
	}
	return Span{From: line.To, To: t.view.All().To}
}

// linesBeside yields the lines on one side of a line, nearest first, and the bytes so far.
// What cannot be read only ends them.
func (t *Transcript) linesBeside(line Span, side Direction) iter.Seq2[ndjson.Line, int64] {
	return func(yield func(ndjson.Line, int64) bool) {
		var lines int
		var bytes int64
		for line, err := range t.view.Lines(t.beside(line, side), side) {
			lines++
			bytes += line.Span.To.Offset - line.Span.From.Offset
			if err != nil || lines > decode.LookBackRecords || !yield(line, bytes) {
				return
			}
		}
	}
}

// twin returns where the same line was also written nearby, on one side.
func (t *Transcript) twin(line jsonv.Value, span Span, side Direction) (at Span, found bool) {
	if !t.isNearby(line, span, side) {
		return Span{}, false
	}
	for other, bytes := range t.linesBeside(span, side) {
		if strings.TrimSpace(other.Text) == string(line) {
			return other.Span, true
		}
		if bytes > nearbyBytes {
			break
		}
	}
	return Span{}, false
}

// isNearby reports whether a line's start occurs in the blocks that twin would read. It hardly
// ever does, and a log with gaps in its seqs asks at every block, so this spares those being cut into lines.
func (t *Transcript) isNearby(line jsonv.Value, span Span, side Direction) bool {
	if len(line) < needle.Shortest {
		return true
	}
	const telling = 64 // bytes of a line's start, which has its seq and its time
	wanted := needle.New(string(line[:min(len(line), telling)]), false)
	var bytes int64
	for block, err := range t.view.Blocks(t.beside(span, side), side, ndjson.MaxLine) {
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

func (t *Transcript) hasTwin(line jsonv.Value, span Span, side Direction) bool {
	_, found := t.twin(line, span, side)
	return found
}

// isRepeat reports whether a record is an earlier one of a numbered log, written again.
// A scan that starts among such records cannot tell.
func (t *Transcript) isRepeat(r *Record) bool {
	return t.Format.Seq != nil && t.hasTwin(r.Line, r.Span, Backward)
}
