package transcript

import (
	"iter"
	"strings"

	"acpfs/internal/event"
	"acpfs/internal/jsonv"
	"acpfs/internal/ndjson"
	"acpfs/internal/needle"
)

// Skim is a forward scan with hints that also yields every chunk, for a format with Streams.
// Most lines of such a log go on with a run, and are neither searched for hints nor decoded.
// Those of one run come as one record, which has their pieces joined, the last one's position
// and no line. Their seqs rise from that of the chunk before.
// With no hints it leaves out no line, and checks the order as any scan does.
func (t *Transcript) Skim(span Span, hints []needle.Needle) iter.Seq2[*Record, error] {
	return func(yield func(*Record, error) bool) {
		s := skimmer{walker: t.newWalker(Scan{Span: span, Hints: hints}), hints: hints}
		if len(hints) > 0 {
			s.chunkHint = []needle.Needle{t.Format.Streams.Chunks}
		}
		defer s.walker.release()
		s.consumer = yield
		s.walker.yield = func(r *Record, err error) bool { return s.yieldJoined() && yield(r, err) }
		for block, err := range s.walker.blocks() {
			var more bool
			if err != nil {
				more = yield(nil, err)
			} else {
				more = s.skim(block)
			}
			if !more {
				return
			}
		}
		if s.walker.leftOut > 0 {
			yield(nil, s.walker.disorder())
		}
	}
}

type skimmer struct {
	walker           *walker
	hints, chunkHint []needle.Needle
	consumer         func(*Record, error) bool
	// mayTellOfAgents is set once a line of the current block has had one of the format's AgentHints.
	mayTellOfAgents bool
	// metGap is set once the current block's seqs have proved not to be consecutive, if order is checked.
	// The rest of it is then taken at once, since each part would need a look at its neighbours.
	metGap bool

	// stencil is of the current run. Unlike the splitter's, it outlasts the splitting of other lines.
	stencil jsonv.Stencil
	members []jsonv.Member
	// joined has the events of the run's first line, which are one chunk or none.
	joined Record
	pieces []byte // that are yet to be yielded
}

func (s *skimmer) skim(block ndjson.Block) bool {
	s.walker.block = block
	s.stencil.Clear()
	s.mayTellOfAgents = false
	s.metGap = false
	if block.Long != nil {
		return s.emit(block, s.hints) // a long line is taken whatever it holds
	}
	for at := 0; at < len(block.Text); {
		size, more := s.takeLines(partOf(block, at, len(block.Text)-at))
		if !more {
			return false
		}
		at += size
	}
	if !s.mayTellOfAgents {
		s.walker.transcript.agentless().Add(block.Span())
	}
	return s.yieldJoined()
}

// takeLines takes the first line if it may be a chunk, and else all up to the next that may.
func (s *skimmer) takeLines(lines ndjson.Block) (size int, more bool) {
	if s.metGap {
		return len(lines.Text), s.emit(lines, s.hints)
	}
	size = strings.IndexByte(lines.Text, '\n') + 1
	if size == 0 {
		size = len(lines.Text)
	}
	first := partOf(lines, 0, size)
	if isJoined := s.join(first.Text, first.Span()); isJoined {
		return size, true
	}
	chunks := &s.walker.format.Streams.Chunks
	if chunks.In(first.Text) {
		return size, s.emitChunk(first)
	}
	size = bytesBefore(lines.Text, size, chunks)
	return size, s.emit(partOf(lines, 0, size), s.hints)
}

// bytesBefore returns the size of the lines before the next that holds a word, from a line's start on.
func bytesBefore(lines string, from int, word *needle.Needle) int {
	at := word.Index(lines[from:])
	if at < 0 {
		return len(lines)
	}
	return needle.LastLineStart(lines[:from+at])
}

func partOf(block ndjson.Block, at, size int) ndjson.Block {
	return ndjson.Block{Text: block.Text[at : at+size], Place: spanIn(block, int64(at), 0).From}
}

// emit decodes those of some lines that hold a hint.
func (s *skimmer) emit(lines ndjson.Block, hints []needle.Needle) bool {
	w := s.walker
	s.mayTellOfAgents = s.mayTellOfAgents || needle.HoldsAny(lines.Text, w.format.AgentHints)
	w.scan.Hints = hints
	before := w.last
	more := w.emitBlock(lines)
	s.metGap = w.checksOrder() && before != 0 && w.last != before+event.Position(len(w.found))
	return more
}

// emitChunk decodes a line that may be a chunk, and makes it the first of a run if it can be.
func (s *skimmer) emitChunk(line ndjson.Block) bool {
	w := s.walker
	if !s.emit(line, s.chunkHint) {
		return false
	}
	s.stencil.Clear()
	r := &w.record
	if len(w.found) != 1 || w.found[0].like.piece == "" || r.Span != line.Span() {
		return true
	}
	if len(r.Events) == 0 || w.model.run == w.found[0].like.run {
		s.stencil.Cut(r.Line, r.Members(), w.format.Runs.Opening)
		s.joined.Events = append(s.joined.Events[:0], r.Events...)
		s.joined.Position = r.Position
	}
	return true
}

// join takes a line's piece, if the line goes on with the run.
func (s *skimmer) join(line string, span Span) bool {
	piece, members, fits := s.stencil.Fit(s.members[:0], withoutLineEnd(line))
	s.members = members
	if !fits {
		return false
	}
	position, isNumbered := s.walker.format.Seq(members)
	if !isNumbered || !s.isInOrder(position) {
		return false
	}
	s.walker.last = position
	if len(s.pieces) == 0 {
		s.joined.Span.From = span.From
	}
	s.joined.Span.To = span.To
	s.joined.Position = position
	s.pieces = append(s.pieces, piece...)
	return true
}

// isInOrder reports whether a line of the run needs no verdict and no mark.
func (s *skimmer) isInOrder(position event.Position) bool {
	w := s.walker
	if !w.checksOrder() {
		return position > s.joined.Position
	}
	return position == w.last+1 && w.pending.size == 0 && w.leftOut == 0
}

func (s *skimmer) yieldJoined() bool {
	pieces := s.pieces
	s.pieces = s.pieces[:0]
	if len(pieces) == 0 || len(s.joined.Events) == 0 {
		return true
	}
	s.joined.Events[0].Text = jsonv.Text(pieces)
	return s.consumer(&s.joined, nil)
}
