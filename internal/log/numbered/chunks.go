package numbered

import (
	"acpfs/internal/base/jsonv"
	"acpfs/internal/base/needle"
	"acpfs/internal/event"
	"acpfs/internal/log/decode"
	"acpfs/internal/log/ndjson"
	"acpfs/internal/log/split"
)

// A streamed reply is logged a few words at a time, in lines that differ only in their numbers and their text:
//
//	{"seq":7,"at":1001,…"agent_message_chunk","content":{"text":"Hel"}}}}
//	{"seq":8,"at":1004,…"agent_message_chunk","content":{"text":"lo"}}}}
//
// So the first is checked and cut into a jsonv.Stencil, and the others are compared with that. Then one
// is decoded, and the others get its event with their own text.
// Benchmark: ls pages, on acpmux-60M.

// Chunks is a format's promise that this is sound: if Decode turns a line into one streamed event with
// the line's text, it does the same for any line that differs only in numbers and in a text that is not empty.
type Chunks struct {
	// Hint is a word of every line with a streamed event.
	Hint needle.Needle
	// Opening is what stands before the text: a key of letters in quotes, a colon and a quote.
	Opening string
	// DecodeEnvelope sets the time, direction and kind of such a line.
	DecodeEnvelope func(r *decode.Record)
}

// longestChunkLine bounds the lines that a stencil is cut from.
const longestChunkLine = 1 << 10

// chunkLine is a line that fits a stencil. The zero value is any other line.
type chunkLine struct {
	stencil int // 1 for the first that the scan has cut, and so on
	text    jsonv.Text
}

// chunkReader is what a scan knows of chunks. It shares memory with the current block.
type chunkReader struct {
	stencil  jsonv.Stencil
	stencils int
	// lines goes with the splitter's Found, but may be shorter.
	lines []chunkLine
	model chunkModel
}

func (c *chunkReader) lineOf(index int) chunkLine {
	if index >= len(c.lines) {
		return chunkLine{}
	}
	return c.lines[index]
}

// note takes the text of the record at an index, which fits the current stencil.
func (c *chunkReader) note(index int, text jsonv.Text) {
	for len(c.lines) < index {
		c.lines = append(c.lines, chunkLine{})
	}
	c.lines = append(c.lines, chunkLine{c.stencils, text})
}

// splitBlock is Splitter.Split, by way of stencils.
func (f *finder) splitBlock(block ndjson.Block) {
	splitter, chunks := f.Splitter, &f.chunks
	chunks.lines = chunks.lines[:0]
	if f.Chunks == nil || block.Long != nil {
		splitter.Split(block, f.Hints)
		return
	}
	splitter.Clear()
	chunks.stencil.Clear()
	for line, span := range split.Lines(block, f.Hints) {
		index := len(splitter.Found)
		text, fits := splitter.AddIfFits(&chunks.stencil, line, span)
		if !fits && splitter.AddLine(line, span) {
			text, fits = f.cutStencil(&splitter.Found[index])
		}
		if fits {
			chunks.note(index, text)
		}
	}
}

// cutStencil makes a line the one that later ones are compared with, if it may be a chunk.
// Other lines leave the stencil as it is, since an agent's raw traffic may stand between any two chunks.
func (f *finder) cutStencil(r *split.Record) (text jsonv.Text, isCut bool) {
	if len(r.Line) > longestChunkLine || !f.Chunks.Hint.In(string(r.Line)) {
		return "", false
	}
	text, isCut = f.chunks.stencil.Cut(r.Line, r.Members, f.Chunks.Opening)
	if isCut {
		f.chunks.stencils++
	}
	return text, isCut
}

// decodeLine adds the events of a record's line.
func (f *finder) decodeLine(r *decode.Record, c decode.Context, line chunkLine) {
	model := &f.chunks.model
	isPlain := line.text != "" && len(r.Events) == 0 // a line with a notice may have been given another seq
	if isPlain && line.stencil == model.stencil {
		f.Chunks.DecodeEnvelope(r)
		model.copyTo(&r.Record, line.text)
		return
	}
	f.Format.Decode(r, c)
	if isPlain {
		model.learn(&r.Record, line)
	}
}

// chunkModel is what one line of a stencil was decoded to.
type chunkModel struct {
	stencil int
	chunk   event.Event
	shown   bool
	// The bytes of Native.Params on either side of the text.
	paramsBefore, paramsAfter int
}

// learn takes a record as the model, if its only event is its text as a chunk.
func (m *chunkModel) learn(r *event.Record, line chunkLine) {
	if len(r.Events) != 1 {
		return
	}
	chunk := &r.Events[0]
	_, isInText := jsonv.Offset(line.text, chunk.Text)
	isText := isInText && len(chunk.Text) == len(line.text)
	before, isInParams := jsonv.Offset(r.Native.Params, line.text)
	if !chunk.Streamed || chunk.Attachments != nil || !isText || !isInParams {
		return
	}
	m.stencil = line.stencil
	m.chunk = *chunk
	m.shown = r.Native.Shown
	m.paramsBefore = before
	m.paramsAfter = len(r.Native.Params) - before - len(line.text)
}

// copyTo gives a record the model's event, with its own text.
func (m *chunkModel) copyTo(r *event.Record, text jsonv.Text) {
	r.Events = append(r.Events, m.chunk)
	r.Events[0].Text = text
	start, _ := jsonv.Offset(r.Line, text)
	r.Native.Params = r.Line[start-m.paramsBefore : start+len(text)+m.paramsAfter]
	r.Native.Shown = m.shown
}
