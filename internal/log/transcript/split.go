package transcript

import (
	"slices"
	"strings"

	"acpfs/internal/base/jsonv"
	"acpfs/internal/base/needle"
	"acpfs/internal/event"
	"acpfs/internal/log/decode"
	"acpfs/internal/log/ndjson"
)

// rawRecord is a record, or damage, that has been found but not decoded.
type rawRecord struct {
	line     jsonv.Value
	members  []jsonv.Member // of the line, if they came with the check of it
	position event.Position
	span     Span
	offset   int64
	size     int64
	alone    bool
	long     *ndjson.LongLine // set if line is abridged
	// damage counts the bytes at or beside it that are no record.
	damage int64
	// wrongSeq is the seq on the line, if that is out of order and so not its position.
	wrongSeq event.Position
	verdict  verdict
	like     likeness
}

// splitter finds the records in blocks. Damage is a record of its own where positions
// are offsets. In a numbered log it has no position, so it goes with a record on its
// line, or else the next.
type splitter struct {
	format  *decode.Format
	found   []rawRecord
	members []jsonv.Member // of all that is found
	pending pendingDamage
	stencil jsonv.Stencil // of the current run
	runs    int
}

// pendingDamage waits for the next record.
type pendingDamage struct {
	size int64
	from Place
}

func (d *pendingDamage) add(size int64, from Place) {
	if d.size == 0 {
		d.from = from
	}
	d.size += size
}

func (d *pendingDamage) moveTo(next *rawRecord) {
	if d.size > 0 {
		next.damage += d.size
		next.span.From = d.from
		next.alone = false
	}
	*d = pendingDamage{}
}

// forget keeps the splitter's memory, but nothing that points into a block.
func (s *splitter) forget() {
	clear(s.found)
	clear(s.members)
	s.found = s.found[:0]
	s.members = s.members[:0]
	s.stencil.Clear()
}

// makeRoom doubles the memory for records and their members when it is nearly full. append would take
// smaller steps, and most of a first page's time would go to touching new memory.
func (s *splitter) makeRoom() {
	const usualMembers = 32
	if len(s.found) == cap(s.found) {
		s.found = slices.Grow(s.found, len(s.found)+1)
	}
	if cap(s.members)-len(s.members) < usualMembers { // the records so far keep the old memory
		s.members = make([]jsonv.Member, 0, 2*max(cap(s.members), usualMembers))
	}
}

// split replaces what has been found with the records of block. With hints it takes only
// the lines that hold one.
func (s *splitter) split(block ndjson.Block, hints []needle.Needle) {
	s.forget()
	if block.Long != nil {
		s.longLine(block)
		return
	}
	text := block.Text
	nextOfEach := make([]int, len(hints))
	for at := 0; at < len(text); {
		if len(hints) > 0 {
			hit := needle.NextOfAny(text, at, hints, nextOfEach)
			if hit == len(text) {
				return
			}
			at += needle.LastLineStart(text[at:hit])
		}
		size := strings.IndexByte(text[at:], '\n') + 1
		if size == 0 {
			size = len(text) - at
		}
		s.line(text[at:at+size], spanIn(block, int64(at), int64(size)))
		at += size
	}
}

func spanIn(block ndjson.Block, at, size int64) Span {
	span := Span{From: block.Place, To: block.Place}
	span.From.Offset += at
	span.To.Offset += at + size
	return span
}

func (s *splitter) line(text string, span Span) {
	s.makeRoom()
	first := len(s.members)
	raw := rawRecord{span: span, alone: true}
	raw.line, raw.like = s.continueRun(text)
	if raw.line == "" {
		raw.line, s.members, _ = jsonv.AppendObject(s.members, text)
		if raw.line == "" {
			s.recover(text, span, 0)
			return
		}
		raw.offset = int64(strings.IndexByte(text, '{'))
		raw.like = s.beginRun(raw.line, s.members[first:])
	}
	raw.members = s.members[first:]
	raw.size = int64(len(raw.line))
	s.add(&raw)
}

func (s *splitter) longLine(block ndjson.Block) {
	long := block.Long
	span := spanIn(block, 0, long.Size)
	object, whole := jsonv.Object(block.Text)
	if !whole {
		s.recover(long.Tail, span, long.Size-int64(len(long.Tail)))
		return
	}
	lineEnd := int64(len(long.Tail) - len(strings.TrimRight(long.Tail, "\r\n")))
	s.add(&rawRecord{line: object, span: span, size: long.Size - lineEnd, alone: true, long: long})
}

// recoveryEffort bounds the bytes parsed in a damaged line, as a multiple of its size.
const recoveryEffort = 32

// recover finds the whole records in a line that is not one: after a crash a line may
// hold NULs, or half a record and then the next writer's. text starts skipped bytes
// into the line.
func (s *splitter) recover(text string, span Span, skipped int64) {
	text = strings.TrimRight(text, " \t\r\n")
	taken := -skipped // where the bytes start that are not accounted for
	addDamage := func(end int) {
		if taken < 0 || strings.Trim(text[taken:end], " \t\r\uFEFF") != "" {
			s.add(&rawRecord{span: span, offset: skipped + taken, size: int64(end) - taken})
		}
	}
	for at, effort := 0, recoveryEffort*len(text); effort > 0; {
		gap := strings.IndexByte(text[at:], '{')
		if gap < 0 {
			break
		}
		at += gap
		if !strings.HasPrefix(strings.TrimLeft(text[at+1:], " \t"), `"`) {
			at++
			continue
		}
		object := jsonv.Prefix(text[at:])
		if object == "" {
			effort -= len(text) - at
			at++
			continue
		}
		// An object nested in a broken record is followed by the rest of that record.
		rest := strings.TrimLeft(text[at+len(object):], " \t\r")
		standsAlone := int64(at) == taken || rest == "" || !strings.ContainsAny(rest[:1], ",]}")
		if standsAlone && s.format.IsRecord(object) {
			addDamage(at)
			s.add(&rawRecord{line: object, span: span, offset: skipped + int64(at), size: int64(len(object))})
			taken = int64(at + len(object))
		}
		at += len(object)
	}
	addDamage(len(text))
}

// add takes a record, or damage if it has no line, whose offset is within its line.
func (s *splitter) add(raw *rawRecord) {
	raw.offset += raw.span.From.Offset
	if s.format.Seq != nil {
		s.addNumbered(raw)
		return
	}
	raw.position = event.Position(int64(raw.span.From.Segment)*decode.SegmentStride + raw.offset + 1)
	if raw.line == "" {
		raw.damage = raw.size
	}
	s.found = append(s.found, *raw)
}

func (s *splitter) addNumbered(raw *rawRecord) {
	if raw.members == nil {
		raw.members = raw.line.AppendMembers(nil)
	}
	var numbered bool
	raw.position, numbered = s.format.Seq(raw.members)
	last := len(s.found) - 1
	switch {
	case numbered:
		s.pending.moveTo(raw)
		s.found = append(s.found, *raw)
	case last >= 0 && s.found[last].span.To == raw.span.To: // it follows a record on its line
		s.found[last].damage += raw.size
	default:
		s.pending.add(raw.size, raw.span.From)
	}
}
