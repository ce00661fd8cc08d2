package transcript

import (
	"slices"
	"strings"

	"acpfs/internal/base/jsonv"
	"acpfs/internal/log/ndjson"
	"acpfs/internal/log/split"
)

// A client may fail to escape the line ends in a string, as Copilot CLI 1.0.24 does in a fetched page:
//
//	{"type":"result","content":"first line
//	second line"}
//
// Each such line is damage, and whoever reads the first cannot know that an end will follow. But the
// last can look back, and so it is decoded as the whole record.

// mendedLine returns the record that some damage is the last line of, or "".
func (w *walker) mendedLine(found *split.Record) jsonv.Value {
	if found.Line != "" || w.transcript.Format.Numbering != nil { // numbered damage has no position of its own
		return ""
	}
	startsLine := found.Offset == found.Span.From.Offset
	if !startsLine || found.Size > ndjson.MaxLine || w.block.Long != nil {
		return ""
	}
	last := strings.TrimRight(w.lineAt(found.Span, ndjson.MaxLine), " \t\r\n")
	if int64(len(last)) != found.Size || !mayEndRecord(last) {
		return ""
	}
	return w.recordEndingIn(last, found)
}

// recordEndingIn is apart because its loop allocates as soon as it is called, which most records are spared.
func (w *walker) recordEndingIn(last string, found *split.Record) jsonv.Value {
	pieces := []string{last}
	size := found.Size
	before := Span{From: Place{Segment: found.Span.From.Segment}, To: found.Span.From}
	for line, err := range w.transcript.view.Lines(before, Backward) {
		if err != nil {
			w.fail(err)
			return ""
		}
		piece := strings.TrimSuffix(line.Text, "\n")
		size += int64(len(line.Text))
		// Stopping at the end of any other record keeps the work linear.
		if line.Long != nil || size > ndjson.MaxLine || len(pieces) == mostPieces || isEndOfAnother(piece) {
			return ""
		}
		pieces = append(pieces, strings.Clone(piece))
		if strings.HasPrefix(piece, `{"`) {
			slices.Reverse(pieces)
			return w.asRecord(strings.Join(pieces, "\n"))
		}
	}
	return ""
}

// mostPieces bounds the memory for a record of very short lines.
const mostPieces = 100_000

// mayEndRecord is false for a line from the middle of a string, where every quote is escaped.
func mayEndRecord(line string) bool {
	return strings.HasSuffix(line, "}") && strings.Contains(quoteEscapes.Replace(line), `"`)
}

// isEndOfAnother is false for a line that starts a record: its string may be cut just after a brace.
func isEndOfAnother(line string) bool {
	return !strings.HasPrefix(line, `{"`) && mayEndRecord(strings.TrimRight(line, " \t\r"))
}

var (
	quoteEscapes = strings.NewReplacer(`\\`, "", `\"`, "")
	rawSpaces    = strings.NewReplacer("\n", `\n`, "\r", `\r`, "\t", `\t`)
)

func (w *walker) asRecord(lines string) jsonv.Value {
	object, isObject := jsonv.Object(rawSpaces.Replace(lines))
	if !isObject || !w.transcript.Format.IsRecord(object) {
		return ""
	}
	return object
}
