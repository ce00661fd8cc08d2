package transcript

import (
	"slices"

	"acpfs/internal/base/jsonv"
	"acpfs/internal/base/needle"
	"acpfs/internal/log/decode"
	"acpfs/internal/log/ndjson"
	"acpfs/internal/log/split"
)

// Lines are examined one by one until either limit is reached.
const (
	nearLines = 24
	nearBytes = 16 << 10
	// nearBytesForNoTable holds while a table would first have to be made. Real lines are long, and one output
	// between a call and its result would have a whole stretch read. Benchmark: cat latest.md, on real Codex logs.
	nearBytesForNoTable = 64 << 10
	// longestNearLine sends the search to the tables, which spare the next record the reading.
	longestNearLine = decode.StretchBytes / 2
)

// nearSearch is the first part of a look-back. A result usually follows its call at once, so a few
// lines are examined one by one before any table is made. Benchmark: ls pages, on claude-270M.
type nearSearch struct {
	*lookBack
	query decode.Query

	ahead        ndjson.Block   // the lines in memory that come next, from its end
	checkedAhead []split.Record // the scan's records among them
	examined     int

	isOver bool
	// rest is what the search leaves to the tables once it is over, which may be nothing.
	rest reach
}

func (b *lookBack) searchNear(q decode.Query) nearSearch {
	from := b.record.Span.From
	s := nearSearch{lookBack: b, query: q, isOver: b.prefersTables(q), rest: reach{from, decode.LookBackBytes}}
	if text, inMemory := b.blockBefore(from); inMemory {
		s.ahead = ndjson.Block{Text: text, Place: b.block.Place}
		s.checkedAhead = b.checkedUpTo(from)
	}
	return s
}

func (s *nearSearch) all(yield func(decode.Earlier) bool) {
	for {
		earlier, found := s.next()
		if !found || !yield(earlier) {
			return
		}
	}
}

// next returns the next line that answers the query.
func (s *nearSearch) next() (earlier decode.Earlier, found bool) {
	for !s.isOver {
		line := s.takeLine()
		switch {
		case line.text == "", line.span.From.Before(s.query.Since):
			s.leave(reach{})
		case line.size() > longestNearLine:
			s.leave(s.reachFrom(line.span, s.rest))
		default:
			s.pass(&line)
			if s.answers(&line) {
				return decode.Earlier{Line: line.checked(), Span: line.span}, true
			}
		}
	}
	return decode.Earlier{}, false
}

func (s *nearSearch) leave(rest reach) {
	s.isOver = true
	s.rest = rest
}

// pass moves the search past a line, which may be its last.
func (s *nearSearch) pass(line *nearLine) {
	s.rest.before = line.span.From
	s.rest.bytes -= line.size()
	s.examined++
	limit := s.query.NotBefore
	switch {
	case limit != 0 && isBefore(s.transcript.Format.Envelope.TimeOf(line.checked()), limit):
		s.leave(reach{})
	case s.examined == nearLines, s.hasPassedEnough():
		s.leave(s.rest)
	}
}

// isPlain reports whether the near lines and the tables always give a query the same answers.
func isPlain(q decode.Query) bool { return q.NotBefore == 0 && q.Index.Hints == nil }

func (s *nearSearch) hasPassedEnough() bool {
	passed := decode.LookBackBytes - s.rest.bytes
	if passed < nearBytes {
		return false
	}
	return passed >= nearBytesForNoTable || !isPlain(s.query) || s.hasTable(s.query.Index)
}

func (s *nearSearch) answers(line *nearLine) bool {
	s.keys = s.query.Index.Keys(s.keys[:0], line.text)
	return slices.Contains(s.keys, s.query.Key) && line.checked() != ""
}

// nearLine is a line that is checked at most once.
type nearLine struct {
	text   string
	span   Span
	object jsonv.Value // "" until it is checked
}

func (l *nearLine) size() int64 { return l.span.To.Offset - l.span.From.Offset }

// checked returns "" if the line is damaged.
func (l *nearLine) checked() jsonv.Value {
	if l.object == "" {
		l.object, _ = jsonv.Object(l.text)
	}
	return l.object
}

// takeLine returns the line before the last one taken, or one without a text if there is none.
func (s *nearSearch) takeLine() nearLine {
	if s.ahead.Text == "" {
		s.ahead = s.blockBehind(s.rest.before)
		s.checkedAhead = nil
	}
	line := nearLine{text: s.ahead.Text, span: s.ahead.Span()}
	start := 0
	last := len(s.checkedAhead) - 1
	switch {
	case last >= 0 && s.checkedAhead[last].Alone && s.checkedAhead[last].Span.To == line.span.To:
		start = int(s.checkedAhead[last].Span.From.Offset - line.span.From.Offset)
		line.object = s.checkedAhead[last].Line
		s.checkedAhead = s.checkedAhead[:last]
	case s.ahead.Long == nil && line.text != "":
		start = needle.LastLineStart(line.text[:len(line.text)-1])
	}
	s.ahead.Text = line.text[:start]
	line.text = line.text[start:]
	line.span.From.Offset += int64(start)
	return line
}

// blockBehind returns some lines that end at a place, in memory of their own. Of a long line it has only
// the end. It is kept, since all the records near a block's start look at the same lines.
// Benchmark: ls pages, on claude-orphans.
func (b *lookBack) blockBehind(place Place) ndjson.Block {
	if block, isKept := b.behind[place]; isKept {
		return block
	}
	near := Span{To: place}
	if place.Offset-decode.StretchBytes > b.transcript.view.Segments[place.Segment].Start {
		near.From = Place{Segment: place.Segment, Offset: place.Offset - decode.StretchBytes}
	}
	block, err := b.transcript.firstBlock(near, Backward, ndjson.MaxLine)
	if err != nil {
		b.fail(err)
		return ndjson.Block{}
	}
	if b.behind == nil {
		b.behind = map[Place]ndjson.Block{}
	}
	b.behind[place] = block
	return block
}

// prefersTables reports whether the near lines are in a table that is at hand, and which
// gives the same answers. Benchmark: ls pages, on claude-orphans.
func (b *lookBack) prefersTables(q decode.Query) bool {
	near, _ := b.blockBefore(b.record.Span.From)
	return isPlain(q) && b.hasTable(q.Index) && len(near) >= nearBytes
}

// hasTable reports whether an index's table for the current record's stretch is at hand.
func (b *lookBack) hasTable(index *decode.Index) bool {
	_, atHand := b.tables[stretchKey{stretch: decode.StretchOf(b.record.Span.From), index: index}]
	return atHand
}

// reachFrom returns the rest of a look-back from a long line on, given the line's last part.
// That line is within reach whatever its length.
func (b *lookBack) reachFrom(part Span, rest reach) reach {
	line, err := b.transcript.view.LongLineAt(part.From)
	if err != nil {
		b.fail(err)
		return reach{}
	}
	rest.before = Place{Segment: line.From.Segment, Offset: line.From.Offset + 1}
	rest.bytes = max(rest.bytes-(line.To.Offset-line.From.Offset)+1, 1)
	return rest
}
