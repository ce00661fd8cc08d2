// Package split finds the records in a log's lines. A line is usually one JSON object. After a
// crash it may hold half of one, or two, and whatever is no record is reported as damage.
package split

import (
	"fmt"
	"iter"
	"slices"
	"strings"
	"sync"

	"acpfs/internal/base/jsonv"
	"acpfs/internal/base/needle"
	"acpfs/internal/event"
	"acpfs/internal/log/ndjson"
)

// Record is a record that has been found but not decoded. Without a Line it is Size bytes of damage.
type Record struct {
	Line    jsonv.Value
	Members []jsonv.Member   // of Line, or nil if they are not known
	Long    *ndjson.LongLine // set if Line is abridged
	// Span, Offset, Size and Alone are as in a decode.Record.
	Span         ndjson.Span
	Offset, Size int64
	Alone        bool

	// The rest is left for whoever gives the records their positions.

	Position event.Position
	// Damage is how many bytes of damage the record is to report.
	Damage int64
}

// Notice returns the event that tells a reader of damage.
func Notice(format string, args ...any) event.Event {
	detail := jsonv.Text(fmt.Sprintf(format, args...))
	return event.Event{Kind: event.Notice, Topic: event.Damage, Title: "Damaged", Detail: detail}
}

// Splitter holds the records of one block at a time.
type Splitter struct {
	// Found shares memory with the block, and is in the log's order.
	Found    []Record
	members  []jsonv.Member // of all that is found
	isRecord func(object jsonv.Value) bool
}

// Benchmark: acpfs cat index/sessions.tsv, on claude-2000.
var splitters = sync.Pool{New: func() any { return new(Splitter) }}

// New returns a splitter, which must be released. isRecord tells a whole record from an object
// nested in a broken one.
func New(isRecord func(object jsonv.Value) bool) *Splitter {
	s := splitters.Get().(*Splitter)
	s.isRecord = isRecord
	return s
}

// Release passes the splitter's memory on to a later one.
func (s *Splitter) Release() {
	s.Clear()
	s.isRecord = nil
	splitters.Put(s)
}

// Clear forgets what was found, which would keep a long line alive.
func (s *Splitter) Clear() {
	clear(s.Found)
	clear(s.members)
	s.Found = s.Found[:0]
	s.members = s.members[:0]
}

// Split replaces what was found with the records of a block. With hints it takes only
// the lines that hold one.
func (s *Splitter) Split(block ndjson.Block, hints []needle.Needle) {
	s.Clear()
	if block.Long != nil {
		s.addLongLine(block)
		return
	}
	for text, span := range Lines(block, hints) {
		s.AddLine(text, span)
	}
}

// Lines yields the lines of a block that is not abridged. With hints it yields only those that hold one.
func Lines(block ndjson.Block, hints []needle.Needle) iter.Seq2[string, ndjson.Span] {
	return func(yield func(string, ndjson.Span) bool) {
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
			span := ndjson.Span{From: block.Place, To: block.Place}
			span.From.Offset += int64(at)
			span.To.Offset += int64(at + size)
			if !yield(text[at:at+size], span) {
				return
			}
			at += size
		}
	}
}

// AddLine adds what a line holds, and reports whether that is just one record.
func (s *Splitter) AddLine(text string, span ndjson.Span) (isOneRecord bool) {
	s.makeRoom()
	object, members, _ := jsonv.AppendObject(s.members, text)
	if object == "" {
		s.recover(text, span, 0)
		return false
	}
	s.addObject(object, members, span, strings.IndexByte(text, '{'))
	return true
}

// AddIfFits is AddLine for a line that fits a stencil. It returns the string that fills the stencil's blank.
func (s *Splitter) AddIfFits(stencil *jsonv.Stencil, text string, span ndjson.Span) (filling jsonv.Text, fits bool) {
	s.makeRoom()
	text = strings.TrimSuffix(strings.TrimSuffix(text, "\n"), "\r")
	filling, members, fits := stencil.Fit(s.members, text)
	if fits {
		s.addObject(jsonv.Value(text), members, span, 0)
	}
	return filling, fits
}

// addObject takes s.members with the object's own appended.
func (s *Splitter) addObject(object jsonv.Value, members []jsonv.Member, span ndjson.Span, indent int) {
	s.Found = append(s.Found, Record{
		Line: object, Members: members[len(s.members):], Alone: true,
		Span: span, Offset: span.From.Offset + int64(indent), Size: int64(len(object)),
	})
	s.members = members
}

// makeRoom doubles the memory for records and their members when it is nearly full. append would take
// smaller steps, and most of a first page's time would go to touching new memory.
func (s *Splitter) makeRoom() {
	const usualMembers = 32
	if len(s.Found) == cap(s.Found) {
		s.Found = slices.Grow(s.Found, len(s.Found)+1)
	}
	if cap(s.members)-len(s.members) < usualMembers { // the records so far keep the old memory
		s.members = make([]jsonv.Member, 0, 2*max(cap(s.members), usualMembers))
	}
}

func (s *Splitter) addLongLine(block ndjson.Block) {
	long := block.Long
	span := block.Span()
	object, whole := jsonv.Object(block.Text)
	if !whole {
		s.recover(long.Tail, span, long.Size-int64(len(long.Tail)))
		return
	}
	lineEnd := int64(len(long.Tail) - len(strings.TrimRight(long.Tail, "\r\n")))
	s.Found = append(s.Found, Record{
		Line: object, Long: long, Alone: true,
		Span: span, Offset: span.From.Offset, Size: long.Size - lineEnd,
	})
}

// recoveryEffort bounds the bytes parsed in a damaged line, as a multiple of its size.
const recoveryEffort = 32

// recover finds the whole records in a line that is not one: after a crash a line may
// hold NULs, or half a record and then the next writer's. text starts skipped bytes
// into the line.
func (s *Splitter) recover(text string, span ndjson.Span, skipped int64) {
	text = strings.TrimRight(text, " \t\r\n")
	start := span.From.Offset + skipped
	taken := -skipped // where the bytes start that are not accounted for
	addDamage := func(end int) {
		if taken < 0 || strings.Trim(text[taken:end], " \t\r\uFEFF") != "" {
			s.Found = append(s.Found, Record{Span: span, Offset: start + taken, Size: int64(end) - taken})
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
		if standsAlone && s.isRecord(object) {
			addDamage(at)
			s.Found = append(s.Found, Record{Line: object, Span: span, Offset: start + int64(at), Size: int64(len(object))})
			taken = int64(at + len(object))
		}
		at += len(object)
	}
	addDamage(len(text))
}
