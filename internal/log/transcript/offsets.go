package transcript

import (
	"iter"
	"math"

	"acpfs/internal/event"
	"acpfs/internal/log/decode"
	"acpfs/internal/log/ndjson"
	"acpfs/internal/log/split"
)

// byOffset is the usual decode.Numbering: a record at byte 100 of a log has position 101.
// Damage has an offset too, and so is a record of its own.
type byOffset struct{}

func (t *Transcript) numbering() decode.Numbering {
	if t.Format.Numbering == nil {
		return byOffset{}
	}
	return t.Format.Numbering
}

func (t *Transcript) log() decode.Log { return decode.Log{View: t.view, Format: &t.Format} }

func (byOffset) Locate(log decode.Log, position event.Position) (Span, error) {
	offset := int64(max(position-1, 0))
	place := Place{Segment: int(offset / decode.SegmentStride), Offset: offset % decode.SegmentStride}
	from, err := log.View.LineStart(place)
	if err != nil {
		return Span{}, err
	}
	to, err := log.View.NextLineStart(place, math.MaxInt64)
	return Span{From: from, To: to}, err
}

func (byOffset) IsRepeat(decode.Log, *Record) bool { return false }

func (byOffset) NewFinder(log decode.Log, request decode.Request) decode.Finder {
	return &offsetFinder{format: log.Format, Request: request}
}

type offsetFinder struct {
	format *decode.Format
	decode.Request
}

func (f *offsetFinder) Decode(r *Record, c decode.Context) { f.format.Decode(r, c) }

func (f *offsetFinder) Retreat(event.Position) bool { return false }

func (f *offsetFinder) Records(blocks iter.Seq2[ndjson.Block, error]) iter.Seq2[*split.Record, error] {
	return func(yield func(*split.Record, error) bool) {
		for block, err := range blocks {
			var more bool
			switch {
			case err != nil:
				more = yield(nil, err)
			case f.IsBrief && len(f.Hints) == 0:
				more = f.yieldLineByLine(block, yield)
			default:
				more = f.yieldBlock(block, yield)
			}
			if !more {
				return
			}
		}
	}
}

// yieldLineByLine spares a scan that stops early the check of the rest of its block.
// Benchmark: acpfs cat index/sessions.tsv, on claude-2000.
func (f *offsetFinder) yieldLineByLine(block ndjson.Block, yield func(*split.Record, error) bool) (more bool) {
	for line := range block.Lines(f.Direction) {
		if !f.yieldBlock(line, yield) {
			return false
		}
	}
	return true
}

func (f *offsetFinder) yieldBlock(block ndjson.Block, yield func(*split.Record, error) bool) (more bool) {
	f.Splitter.Split(block, f.Hints)
	records := f.Splitter.Found
	for i := range records {
		if f.Direction == Backward {
			i = len(records) - 1 - i
		}
		r := &records[i]
		r.Position = event.Position(int64(block.Place.Segment)*decode.SegmentStride + r.Offset + 1)
		if r.Line == "" {
			r.Damage = r.Size
		}
		if !yield(r, nil) {
			return false
		}
	}
	return true
}
