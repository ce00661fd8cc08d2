package transcript

import (
	"fmt"
	"iter"
	"strconv"
	"strings"
	"sync"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"

	"acpfs/internal/base/jsonv"
	"acpfs/internal/base/needle"
	"acpfs/internal/event"
	"acpfs/internal/log/ndjson"
)

// Scan says which records to read, and how.
type Scan struct {
	Span      Span
	Direction Direction
	// Whole holds long lines in memory instead of abridging them.
	Whole bool
	// Uncut holds a long line only if its events would otherwise be Cut.
	Uncut bool
	// OnlyEvents lets the scan leave out records that have no events.
	OnlyEvents bool
	// Undecoded leaves the records without their times and events.
	Undecoded bool
	// Hints, if there are any, leave out the lines that hold none of them. Such a scan sees
	// no neighbours, so it takes each seq as it stands.
	Hints []needle.Needle
	// Retreat, if it is set, is tied to the scan while that runs.
	Retreat *Retreat

	// isBounded is set if the consumer itself leaves out the positions that are not its own.
	isBounded bool
	// isBrief is set if the consumer is likely to stop after a few records.
	isBrief bool
	// isProbe is set if only positions matter, and no marks.
	isProbe bool
}

// Records yields records, each valid until the next. A segment that cannot be read
// yields one error, and the scan goes on for whoever does not stop.
func (t *Transcript) Records(scan Scan) iter.Seq2[*Record, error] {
	return func(yield func(*Record, error) bool) {
		w := t.newWalker(scan)
		defer w.release()
		w.walk(yield)
	}
}

// walker hands one scan's records to the format, and on to the consumer.
type walker struct {
	splitter
	lookBack
	scan  Scan
	yield func(*Record, error) bool
	// closeLog ends the use of the descriptor that the scan shares with its look-backs.
	closeLog func()

	last event.Position
	// floor is the first position of a backward scan's span. A repeat of a record below it
	// belongs to the span before.
	floor event.Position
	// metGap is set once the scan has passed a gap in the seqs.
	metGap bool
	// leftOut counts the records since the last that were out of order.
	leftOut int
	// held is a block's first record in a numbered log, which a backward scan keeps
	// until the next block shows whether damage precedes it.
	held *rawRecord
	// current is the index in found of the record that a backward scan is at, or 0 for one that was held.
	current int
	// hadEvents is set if the current block had any, and quiet is the last run of blocks that had none.
	hadEvents bool
	quiet     Span
	model     chunkModel
}

var walkers = sync.Pool{New: func() any { return new(walker) }}

func (t *Transcript) newWalker(scan Scan) *walker {
	w := walkers.Get().(*walker)
	w.format = &t.Format
	w.transcript, w.closeLog = t.Open()
	w.scan = scan
	if scan.Retreat != nil {
		scan.Retreat.walker = w
	}
	return w
}

func (w *walker) release() {
	w.closeLog()
	// Whatever points into a block would keep a long line alive.
	w.forget()
	events := w.record.Events[:0]
	clear(events[:cap(events)])
	*w = walker{splitter: splitter{found: w.found, members: w.members}}
	w.record.Events = events
	walkers.Put(w)
}

func (w *walker) walk(yield func(*Record, error) bool) {
	w.yield = yield
	isPart := w.scan.Span.From != Place{} && !w.scan.isBounded
	if isPart && w.scan.Direction == Backward && w.checksOrder() {
		w.floor = w.transcript.firstPosition(w.scan.Span)
	}
	for block, err := range w.blocks() {
		w.block = block
		w.checked = nil
		clear(w.behind)
		w.hadEvents = false
		var more bool
		if err != nil {
			more = w.emitHeld() && yield(nil, err)
		} else {
			more = w.emitInSteps(block)
		}
		if !more {
			return
		}
		if err == nil && !w.hadEvents && w.skipsQuiet() {
			w.noteQuiet(block)
		}
	}
	w.block = ndjson.Block{}
	w.checked = nil
	if w.emitHeld() && w.leftOut > 0 {
		yield(nil, w.disorder())
	}
}

// disorder is for records that were left out where no other follows to carry the mark.
func (w *walker) disorder() error {
	cause := fmt.Errorf("%s next to position %d; whole/raw.jsonl has every line", outOfOrder(w.leftOut), w.last)
	return &ndjson.UnreadableError{Path: w.Path(), Cause: cause}
}

func outOfOrder(records int) string {
	return english.Plural(records, "record is", "records are") + " out of order"
}

func (w *walker) checksOrder() bool { return w.format.Seq != nil && len(w.scan.Hints) == 0 }

func (w *walker) emitBlock(block ndjson.Block) bool {
	if w.scan.Direction == Backward {
		w.pending = pendingDamage{}
	}
	w.split(block, w.scan.Hints)
	if w.checksOrder() {
		w.putInOrder()
	}
	w.checked = w.found
	if w.scan.Direction == Backward {
		return w.emitBackward()
	}
	for i := range w.found {
		if !w.emit(&w.found[i]) {
			return false
		}
	}
	return true
}

func (w *walker) emitBackward() bool {
	if w.held != nil {
		w.pending.moveTo(w.held)
	}
	if len(w.found) == 0 {
		return true
	}
	if !w.emitHeld() {
		return false
	}
	for w.current = len(w.found) - 1; w.current > 0; w.current-- {
		if !w.emit(&w.found[w.current]) {
			return false
		}
	}
	if w.format.Seq == nil {
		return w.emit(&w.found[0])
	}
	w.hold(w.found[0])
	return true
}

func (w *walker) hold(raw rawRecord) {
	const ownBlock = 1 << 20 // such a line has memory of its own, which no read reuses
	if len(raw.line) < ownBlock {
		raw.line = jsonv.Value(strings.Clone(string(raw.line)))
	}
	raw.members = nil
	raw.like = likeness{}
	w.held = &raw
}

func (w *walker) emitHeld() bool {
	held := w.held
	w.held = nil
	return held == nil || w.emit(held)
}

func (w *walker) emit(raw *rawRecord) bool {
	if raw.verdict == isInDisorder && !w.yield(nil, w.transcript.disorderAt(raw.span.To)) {
		return false
	}
	if w.checksOrder() && !w.followsOn(raw) {
		return true
	}
	if w.leavesRepeats(raw) {
		w.yield(nil, w.transcript.disorderAt(raw.span.To))
		return false
	}
	r := &w.record
	w.setRecord(raw)
	if !w.scan.Undecoded {
		w.decode(raw)
	}
	w.hadEvents = w.hadEvents || len(r.Events) > 0 || r.Native.Shown
	w.last, w.leftOut = raw.position, 0
	if w.failure != nil {
		w.yield(nil, w.failure)
		return false
	}
	return w.yield(r, nil)
}

// setRecord makes a record the current one, undecoded.
func (w *walker) setRecord(raw *rawRecord) {
	r := &w.record
	r.Reset()
	r.UnknownType = ""
	r.Position, r.Line, r.Size, r.Abridged = raw.position, raw.line, raw.size, raw.long != nil
	r.NoteMembers(raw.members)
	r.Span, r.Offset, r.Alone = raw.span, raw.offset, raw.alone
	r.Inherited = w.transcript.view.Segments[raw.span.To.Segment].Inherited
}

func (w *walker) decode(raw *rawRecord) {
	r := &w.record
	w.markDamage(raw)
	if r.Line == "" {
		return
	}
	r.Cut = r.Abridged && w.isCut(raw.long)
	w.decodeLine(raw.like)
	r.NamePictures(w.transcript.Dir)
	if len(r.Events) == 0 {
		w.noteTitle()
	}
}

func (w *walker) markDamage(raw *rawRecord) {
	r := &w.record
	mark := func(format string, args ...any) {
		detail := jsonv.Text(fmt.Sprintf(format, args...))
		r.Add(event.Event{Kind: event.Notice, Topic: event.Damage, Title: "Damaged", Detail: detail})
	}
	if raw.damage > 0 {
		where := "at"
		if raw.line != "" {
			where = "next to"
		}
		bytes := humanize.Comma(raw.damage) + " " + english.PluralWord(int(raw.damage), "byte", "bytes")
		mark("%s %s position %d %s not a record",
			bytes, where, raw.position, english.PluralWord(int(raw.damage), "is", "are"))
	}
	if raw.wrongSeq != 0 {
		mark("the record at position %d has seq %d, which is out of order", raw.position, raw.wrongSeq)
		// A reader of events/ makes its next cursor from seq.
		r.Line = r.Line.With("seq", jsonv.Value(strconv.FormatInt(int64(raw.position), 10)))
	}
	if w.leftOut > 0 {
		mark("%s next to position %d, and only in whole/raw.jsonl", outOfOrder(w.leftOut), raw.position)
	}
}
