package store

import (
	"strings"

	"acpfs/internal/event"
	"acpfs/internal/jsonv"
	"acpfs/internal/ndjson"
	"acpfs/internal/needle"
)

// frame is a record, or damage, that has been found but not decoded.
type frame struct {
	line     jsonv.Value
	position event.Position
	span     ndjson.Span
	offset   int64
	size     int64
	damage   int64
	alone    bool
	abridged bool
}

// framer splits blocks into frames. Damage is a frame of its own where positions are
// offsets. In a Numbered log it has no position, so it goes with a record on its line,
// or else the next.
type framer struct {
	decoder  Decoder
	numbered Numbered
	frames   []frame
	damage   pendingDamage
}

type pendingDamage struct {
	size int64
	from ndjson.Place
}

// split replaces the frames with those of block. With hints it takes only the lines
// that hold one.
func (f *framer) split(block ndjson.Block, hints []needle.Needle, direction ndjson.Direction) {
	f.frames = f.frames[:0]
	if direction == ndjson.Backward {
		f.damage = pendingDamage{}
	}
	spanOf := func(from, to int64) ndjson.Span {
		segment, start := block.Place.Segment, block.Place.Offset
		return ndjson.Span{From: ndjson.Place{Segment: segment, Offset: start + from}, To: ndjson.Place{Segment: segment, Offset: start + to}}
	}
	if block.Long != nil {
		f.longLine(block, spanOf(0, block.Long.Size))
		return
	}
	text := block.Text
	next := make([]int, len(hints))
	for at := 0; at < len(text); {
		if hints != nil {
			hit := nextHint(text, at, hints, next)
			if hit == len(text) {
				return
			}
			at += strings.LastIndexByte(text[at:hit], '\n') + 1
		}
		size := strings.IndexByte(text[at:], '\n') + 1
		if size == 0 {
			size = len(text) - at
		}
		f.line(text[at:at+size], spanOf(int64(at), int64(at+size)))
		at += size
	}
}

// nextHint returns the first offset from at on where a hint starts, or len(text).
// next remembers each hint's own, so that none searches a byte twice.
func nextHint(text string, at int, hints []needle.Needle, next []int) int {
	first := len(text)
	for i := range hints {
		if at == 0 || next[i] < at {
			if next[i] = at + hints[i].Index(text[at:]); next[i] < at {
				next[i] = len(text)
			}
		}
		first = min(first, next[i])
	}
	return first
}

func (f *framer) line(text string, span ndjson.Span) {
	if object, whole := jsonv.Object(text); whole {
		f.add(frame{line: object, span: span, offset: int64(strings.IndexByte(text, '{')), size: int64(len(object)), alone: true})
	} else {
		f.recover(text, span, 0)
	}
}

func (f *framer) longLine(block ndjson.Block, span ndjson.Span) {
	if object, whole := jsonv.Object(block.Text); whole {
		lineEnd := int64(len(block.Long.Tail) - len(strings.TrimRight(block.Long.Tail, "\r\n")))
		f.add(frame{line: object, span: span, size: block.Long.Size - lineEnd, alone: true, abridged: true})
	} else {
		f.recover(block.Long.Tail, span, block.Long.Size-int64(len(block.Long.Tail)))
	}
}

// recoveryEffort bounds the bytes parsed in a damaged line, as a multiple of its size.
const recoveryEffort = 32

// recover finds the whole records in a line that is not one: after a crash a line may
// hold NULs, or half a record and then the next writer's. text starts skipped bytes
// into the line.
func (f *framer) recover(text string, span ndjson.Span, skipped int64) {
	text = strings.TrimRight(text, " \t\r\n")
	taken := -skipped // where the bytes start that are not accounted for
	addDamage := func(end int) {
		if taken < 0 || strings.Trim(text[taken:end], " \t\r\uFEFF") != "" {
			f.add(frame{span: span, offset: skipped + taken, size: int64(end) - taken})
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
		if (int64(at) == taken || rest == "" || !strings.ContainsAny(rest[:1], ",]}")) && f.decoder.IsRecord(object) {
			addDamage(at)
			f.add(frame{line: object, span: span, offset: skipped + int64(at), size: int64(len(object))})
			taken = int64(at + len(object))
		}
		at += len(object)
	}
	addDamage(len(text))
}

// add takes a record, or damage if it has no line, whose offset is within its line.
func (f *framer) add(found frame) {
	found.offset += found.span.From.Offset
	if f.numbered == nil {
		found.position = event.Position(int64(found.span.From.Segment)*SegmentStride + found.offset + 1)
		if found.line == "" {
			found.damage = found.size
		}
		f.frames = append(f.frames, found)
		return
	}
	numbered := false
	if found.line != "" {
		found.position, numbered = f.numbered.Seq(found.line)
	}
	switch {
	case !numbered && len(f.frames) > 0 && f.frames[len(f.frames)-1].span.To == found.span.To:
		f.frames[len(f.frames)-1].damage += found.size // it follows a record on its line
	case !numbered:
		if f.damage.size == 0 {
			f.damage.from = found.span.From
		}
		f.damage.size += found.size
	case len(f.frames) > 0 && found.position <= f.frames[len(f.frames)-1].position:
		// Its seq is not above the previous one: a line that was written again.
	default:
		if f.damage.size > 0 {
			found.damage, found.span.From, found.alone = f.damage.size, f.damage.from, false
		}
		f.frames, f.damage = append(f.frames, found), pendingDamage{}
	}
}

// keys lets a Numbered log be bisected.
func (t *Transcript) keys(numbered Numbered) ndjson.Keys {
	f := framer{decoder: t.Decoder, numbered: numbered}
	return func(line ndjson.Line) (least, greatest int64, ok bool) {
		if f.split(ndjson.Block{Text: line.Text, Long: line.Long}, nil, ndjson.Backward); len(f.frames) == 0 {
			return 0, 0, false
		}
		return int64(f.frames[0].position), int64(f.frames[len(f.frames)-1].position), true
	}
}
