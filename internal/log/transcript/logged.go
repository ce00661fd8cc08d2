package transcript

import (
	"io"
	"iter"
	"strconv"
	"strings"
	"unsafe"

	"acpfs/internal/base/jsonv"
	"acpfs/internal/log/ndjson"
)

// Logged returns the log's lines as they were logged, in pieces to be laid end to end.
// It leaves out what acpfs put in the place of missing history.
func (t *Transcript) Logged() ([]*io.SectionReader, error) {
	if err := t.deriveContinued(len(t.view.Segments)); err != nil {
		return nil, err
	}
	var pieces []*io.SectionReader
	for i, segment := range t.view.Segments {
		end, err := segment.End()
		if err != nil {
			return nil, err
		}
		if _, isLiteral := segment.Storage.(ndjson.Literal); isLiteral || end == segment.Start {
			continue
		}
		pieces = append(pieces, io.NewSectionReader(t.view.Bytes(i), segment.Start, end-segment.Start))
		if i == len(t.view.Segments)-1 || t.view.Segments[i+1].IsSequel() { // which follows a whole line
			continue
		}
		endsLine, err := DescribedAs(t, "line feed ends "+strconv.Itoa(i), "", func(t *Transcript) (bool, error) {
			last := make([]byte, 1)
			_, err := t.view.Bytes(i).ReadAt(last, end-1)
			return last[0] == '\n', err
		})
		if err != nil {
			return nil, err
		}
		if !endsLine {
			pieces = append(pieces, lineFeed())
		}
	}
	return pieces, nil
}

// LoggedLine is Logged for one record, whatever its length.
func (t *Transcript) LoggedLine(r *Record) []*io.SectionReader {
	segment := t.view.Bytes(r.Span.To.Segment)
	return []*io.SectionReader{io.NewSectionReader(segment, r.Offset, r.Size), lineFeed()}
}

// LoggedText returns the bytes of the log that a text with a jsonv.Gap stands for. They are nil unless
// the text is the end of a string in the record's own line.
func (t *Transcript) LoggedText(r *Record, text jsonv.Text) (*io.SectionReader, error) {
	start, isInLine := offsetIn(string(r.Line), string(text))
	lost := text.Abridged()
	if !r.Abridged || !r.Alone || !isInLine || lost == 0 {
		return nil, nil
	}
	line := Span{From: Place{Segment: r.Span.To.Segment, Offset: r.Offset}, To: r.Span.To}
	block, err := t.readLine(line, ndjson.MaxLine)
	if err != nil || block.Long == nil || block.Text != string(r.Line) {
		return nil, err
	}
	for _, cut := range block.Long.Strings {
		if cut.End == start+len(text) {
			size := int64(len(text)-len(jsonv.Gap(lost))) + lost
			return io.NewSectionReader(t.view.Bytes(line.From.Segment), r.Offset+cut.LoggedEnd-size, size), nil
		}
	}
	return nil, nil
}

// offsetIn goes by address, since two long strings can be alike once they are cut.
func offsetIn(whole, part string) (offset int, isInside bool) {
	distance := uintptr(unsafe.Pointer(unsafe.StringData(part))) - uintptr(unsafe.Pointer(unsafe.StringData(whole)))
	return int(distance), distance < uintptr(len(whole))
}

func lineFeed() *io.SectionReader { return io.NewSectionReader(strings.NewReader("\n"), 0, 1) }

// Block is one or more whole lines as logged. Its Text is overwritten by the next block.
type Block = ndjson.Block

// Blocks yields the lines of a span unparsed, oldest first.
func (t *Transcript) Blocks(span Span) iter.Seq2[Block, error] {
	return t.view.Blocks(span, Forward, ndjson.MaxLine)
}

// Bytes returns the size of a span's lines. A segment that cannot be read counts for nothing.
func (t *Transcript) Bytes(span Span) int64 {
	var bytes int64
	for i := span.From.Segment; i <= min(span.To.Segment, len(t.view.Segments)-1); i++ {
		segment := t.view.Segments[i]
		from, to := segment.Start, span.To.Offset
		if i == span.From.Segment {
			from = max(from, span.From.Offset)
		}
		if i < span.To.Segment {
			to, _ = segment.End()
		}
		bytes += max(to-from, 0)
	}
	return bytes
}
