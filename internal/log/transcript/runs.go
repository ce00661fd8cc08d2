package transcript

import (
	"strings"

	"acpfs/internal/base/jsonv"
	"acpfs/internal/event"
)

// Most lines of a streamed log differ from the one before only in their numbers and their piece
// of text. Of such a run, one line is checked and one is decoded, and the rest follow from those.

// longestInRun bounds the lines that are tried as the start of a run. Chunks are short.
const longestInRun = 1 << 10

// likeness is a line's part in a run. The zero value is none.
type likeness struct {
	run   int // counts the runs of one splitter
	piece jsonv.Text
}

// continueRun returns a line's object and appends its members, if it is like the one that began the current run.
func (s *splitter) continueRun(text string) (jsonv.Value, likeness) {
	text = withoutLineEnd(text)
	piece, members, fits := s.stencil.Fit(s.members, text)
	if !fits {
		return "", likeness{}
	}
	s.members = members
	return jsonv.Value(text), likeness{s.runs, piece}
}

func withoutLineEnd(line string) string {
	return strings.TrimSuffix(strings.TrimSuffix(line, "\n"), "\r")
}

// beginRun makes a line the one that later ones are compared with, if it may be a chunk.
// Other lines leave the run as it is, since an agent's raw traffic may stand between any two chunks.
func (s *splitter) beginRun(object jsonv.Value, members []jsonv.Member) likeness {
	if s.format.Runs == nil || len(object) > longestInRun || !s.format.Runs.Chunks.In(string(object)) {
		return likeness{}
	}
	piece, found := s.stencil.Cut(object, members, s.format.Runs.Opening)
	if !found {
		return likeness{}
	}
	s.runs++
	return likeness{s.runs, piece}
}

// chunkModel is what a line of a run was decoded to. It shares memory with that line's block.
type chunkModel struct {
	run   int
	chunk event.Event
	shown bool
	// The bytes of Native.Params on either side of the piece.
	paramsBefore, paramsAfter int
}

// decodeLine adds the events of the current record's line.
func (w *walker) decodeLine(like likeness) {
	r := &w.record
	isPlain := like.piece != "" && len(r.Events) == 0 // a line with a mark may have been changed
	if isPlain && like.run == w.model.run {
		w.format.Runs.DecodeEnvelope(r)
		w.model.stamp(&r.Record, like.piece)
		return
	}
	w.format.Decode(r, &w.lookBack)
	if isPlain {
		w.model.learn(&r.Record, like)
	}
}

// learn takes a record as the model of its run, if it is nothing but its piece as a chunk.
func (m *chunkModel) learn(r *event.Record, like likeness) {
	if len(r.Events) != 1 {
		return
	}
	chunk := &r.Events[0]
	_, isInPiece := jsonv.Offset(like.piece, chunk.Text)
	isPiece := isInPiece && len(chunk.Text) == len(like.piece)
	before, isInParams := jsonv.Offset(r.Native.Params, like.piece)
	if !chunk.Streamed || chunk.Attachments != nil || !isPiece || !isInParams {
		return
	}
	m.run = like.run
	m.chunk = *chunk
	m.shown = r.Native.Shown
	m.paramsBefore = before
	m.paramsAfter = len(r.Native.Params) - before - len(like.piece)
}

// stamp gives a record of the run the model's chunk, with its own piece.
func (m *chunkModel) stamp(r *event.Record, piece jsonv.Text) {
	r.Events = append(r.Events, m.chunk)
	r.Events[0].Text = piece
	start, _ := jsonv.Offset(r.Line, piece)
	r.Native.Params = r.Line[start-m.paramsBefore : start+len(piece)+m.paramsAfter]
	r.Native.Shown = m.shown
}
