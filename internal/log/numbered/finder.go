package numbered

import (
	"errors"
	"fmt"
	"iter"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize/english"

	"acpfs/internal/base/jsonv"
	"acpfs/internal/event"
	"acpfs/internal/log/decode"
	"acpfs/internal/log/ndjson"
	"acpfs/internal/log/split"
)

// finder is one scan's decode.Finder.
type finder struct {
	log
	decode.Request
	yield func(*split.Record, error) bool

	found   []record // in the current block
	pending pendingDamage
	chunks  chunkReader
	// index is where in found a backward scan is, or 0 while it yields the held record.
	index int
	// held is a block's first record. A backward scan keeps it until the block before shows
	// whether damage precedes it.
	held *record

	// current is the record that was yielded last, and last its position.
	current     *record
	last        event.Position
	lastSegment int
	// leftOut counts the records since then that were out of order.
	leftOut int
	// floor is the first position of a backward scan's span.
	floor event.Position
	// metGap is set once the scan has passed a gap in the seqs.
	metGap bool
}

func (l log) newFinder(request decode.Request) *finder { return &finder{log: l, Request: request} }

// checksOrder is false for a scan with hints. It sees no line's neighbours, so it takes each seq as it stands.
func (f *finder) checksOrder() bool { return len(f.Hints) == 0 }

func (f *finder) Records(blocks iter.Seq2[ndjson.Block, error]) iter.Seq2[*split.Record, error] {
	return func(yield func(*split.Record, error) bool) {
		f.yield = yield
		isPart := f.Span.From != ndjson.Place{} && !f.IsLocated
		if isPart && f.Direction == backward && f.checksOrder() {
			f.floor = f.firstPosition(f.Span)
		}
		for block, err := range blocks {
			var more bool
			if err != nil {
				more = f.yieldHeld() && yield(nil, err)
			} else {
				more = f.yieldBlock(block)
			}
			if !more {
				return
			}
		}
		if f.yieldHeld() && f.leftOut > 0 { // no record follows that could tell of them
			cause := fmt.Errorf("%s next to position %d; whole/raw.jsonl has every line", outOfOrder(f.leftOut), f.last)
			yield(nil, f.unreadable(f.lastSegment, cause))
		}
	}
}

func (f *finder) yieldBlock(block ndjson.Block) (more bool) {
	if f.Direction == backward {
		f.pending = pendingDamage{}
	}
	f.readBlock(block)
	if f.checksOrder() {
		f.putInOrder(block.Place)
	}
	if f.Direction == backward {
		return f.yieldBackward()
	}
	for i := range f.found {
		if !f.yieldRecord(&f.found[i]) {
			return false
		}
	}
	return true
}

func (f *finder) yieldBackward() (more bool) {
	if f.held != nil {
		f.pending.moveTo(f.held.Record)
	}
	if len(f.found) == 0 {
		return true
	}
	if !f.yieldHeld() {
		return false
	}
	for f.index = len(f.found) - 1; f.index > 0; f.index-- {
		if !f.yieldRecord(&f.found[f.index]) {
			return false
		}
	}
	f.hold(f.found[0].detached())
	return true
}

func (f *finder) hold(r record) {
	const ownBlock = 1 << 20 // such a line has memory of its own, which no read reuses
	if len(r.Line) < ownBlock {
		r.Line = jsonv.Value(strings.Clone(string(r.Line)))
	}
	f.held = &r
}

func (f *finder) yieldHeld() (more bool) {
	held := f.held
	f.held = nil
	return held == nil || f.yieldRecord(held)
}

func (f *finder) yieldRecord(r *record) (more bool) {
	if r.verdict == isInDisorder && !f.yield(nil, f.unreadable(r.Span.To.Segment, errDisorder)) {
		return false
	}
	if f.checksOrder() && !f.followsOn(r) {
		return true
	}
	if f.skipsRecords(r) {
		f.yield(nil, f.unreadable(r.Span.To.Segment, errDisorder))
		return false
	}
	f.current, f.last, f.lastSegment = r, r.Position, r.Span.To.Segment
	more = f.yield(r.Record, nil)
	f.leftOut = 0
	return more
}

func (f *finder) Decode(r *decode.Record, c decode.Context) {
	if wrongSeq := f.current.wrongSeq; wrongSeq != 0 {
		r.Add(split.Notice("the record at position %d has seq %d, which is out of order", r.Position, wrongSeq))
		// A reader of events/ makes its next cursor from seq.
		r.Line = r.Line.With("seq", jsonv.Value(strconv.FormatInt(int64(r.Position), 10)))
	}
	if f.leftOut > 0 {
		r.Add(split.Notice("%s next to position %d, and only in whole/raw.jsonl", outOfOrder(f.leftOut), r.Position))
	}
	f.decodeLine(r, c, f.current.chunk)
}

// Retreat goes no further than the current block, and not across disorder.
func (f *finder) Retreat(position event.Position) bool {
	if f.index == 0 {
		return false
	}
	for i := f.index + 1; i < len(f.found); i++ {
		r := &f.found[i]
		if r.verdict != stays || r.Position <= f.found[i-1].Position {
			return false
		}
		if r.Position == position {
			f.index = i
			f.last = position
			return true
		}
	}
	return false
}

func outOfOrder(records int) string {
	return english.Plural(records, "record is", "records are") + " out of order"
}

var errDisorder = errors.New("its records are out of order; whole/raw.jsonl has every line")

func (l log) unreadable(segment int, cause error) error {
	return &ndjson.UnreadableError{Path: l.View.Segments[segment].Storage.Path(), Cause: cause}
}
