package store

import (
	"fmt"
	"iter"
	"strings"
	"sync"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"

	"acpfs/internal/event"
	"acpfs/internal/jsonv"
	"acpfs/internal/ndjson"
	"acpfs/internal/needle"
)

// Scan says which records to read, and how.
type Scan struct {
	Span      ndjson.Span
	Direction ndjson.Direction
	// Want asks for more than events, and leaves out the lines that say nothing of it.
	Want Want
	// Whole holds long lines in memory instead of abridging them.
	Whole bool
}

// Records yields records, each valid until the next. A segment that cannot be read
// yields one error, and the scan goes on for whoever does not stop.
func (t *Transcript) Records(scan Scan) iter.Seq2[*Record, error] {
	return func(yield func(*Record, error) bool) {
		w := walkers.Get().(*walker)
		defer w.release()
		w.framer = framer{decoder: t.Decoder, frames: w.frames}
		w.numbered, _ = t.Decoder.(Numbered)
		w.context, w.yield, w.held, w.last = Context{Transcript: t, Want: scan.Want}, yield, nil, 0
		var hints []needle.Needle
		if scan.Want != 0 {
			hints = t.Decoder.Hints(scan.Want)
		}
		maxLine, emit := int64(ndjson.MaxLine), w.emitForward
		if scan.Whole {
			maxLine = ndjson.MaxWholeLine
		}
		if scan.Direction == ndjson.Backward {
			emit = w.emitBackward
		}
		for block, err := range t.View.Blocks(scan.Span, scan.Direction, maxLine) {
			if w.context.block = block; err != nil {
				if !w.emitHeld() || !yield(nil, err) {
					return
				}
				continue
			}
			if w.split(block, hints, scan.Direction); !emit() {
				return
			}
		}
		w.context.block = ndjson.Block{}
		w.emitHeld()
	}
}

// walker hands one scan's frames to the decoder and on to the consumer.
type walker struct {
	framer
	context Context
	yield   func(*Record, error) bool
	record  Record
	last    event.Position
	// held is a block's first record in a Numbered log, which a backward scan keeps
	// until the next block shows whether damage precedes it.
	held *frame
}

var walkers = sync.Pool{New: func() any { return new(walker) }}

func (w *walker) release() {
	// Whatever points into a block would keep a long line alive.
	clear(w.frames[:cap(w.frames)])
	clear(w.record.Events[:cap(w.record.Events)])
	w.record.Reset()
	w.context, w.yield, w.held, w.decoder, w.numbered = Context{}, nil, nil, nil, nil
	walkers.Put(w)
}

func (w *walker) emitForward() bool {
	for i := range w.frames {
		if f := &w.frames[i]; f.position > w.last && !w.emit(f) {
			return false
		}
	}
	return true
}

func (w *walker) emitBackward() bool {
	if w.held != nil && w.damage.size > 0 {
		w.held.damage += w.damage.size
		w.held.span.From, w.held.alone = w.damage.from, false
	}
	if len(w.frames) > 0 && !w.emitHeld() {
		return false
	}
	for i := len(w.frames) - 1; i >= 0; i-- {
		switch f := &w.frames[i]; {
		case w.last != 0 && f.position >= w.last:
		case i == 0 && w.numbered != nil:
			held := *f
			if len(f.line) < ownBlock {
				held.line = jsonv.Value(strings.Clone(string(f.line)))
			}
			w.held = &held
		case !w.emit(f):
			return false
		}
	}
	return true
}

// ownBlock is a size at which a line has memory of its own, which no read reuses.
const ownBlock = 1 << 20

func (w *walker) emitHeld() bool {
	held := w.held
	w.held = nil
	return held == nil || w.emit(held)
}

func (w *walker) emit(f *frame) bool {
	r := &w.record
	r.Reset()
	r.Position, r.Line, r.Size, r.Abridged = f.position, f.line, f.size, f.abridged
	r.Span, r.Offset, r.Alone, w.last = f.span, f.offset, f.alone, f.position
	if f.damage > 0 {
		where := "at"
		if f.line != "" {
			where = "next to"
		}
		r.Add(event.Event{Kind: event.Notice, Topic: event.Damage, Title: "Damaged", Detail: jsonv.Text(
			fmt.Sprintf("%s %s %s position %d %s not a record", humanize.Comma(f.damage), english.PluralWord(int(f.damage), "byte", "bytes"),
				where, f.position, english.PluralWord(int(f.damage), "is", "are")))})
	}
	if f.line != "" {
		w.context.Transcript.Decoder.Decode(r, &w.context)
	}
	return w.yield(r, nil)
}
