package transcript

import (
	"iter"
	"reflect"
	"runtime"
	"slices"

	"acpfs/internal/base/jsonv"
	"acpfs/internal/event"
	"acpfs/internal/log/ndjson"
)

// The bulk of a long line is seldom shown: it is pictures, or a copy of the history. To
// tell, the line is decoded abridged and again hollow. If the events are the same, then
// nothing that was cut bears on them, and the line need never be held.

// isCut reports whether abridging has taken anything from the events of the current record.
func (w *walker) isCut(long *ndjson.LongLine) bool {
	hollow, _ := jsonv.Object(long.Hollow)
	return !reflect.DeepEqual(w.eventsOf(w.record.Line), w.eventsOf(hollow))
}

// eventsOf decodes a form of the current record's line. It leaves out the sizes of
// attachments, which abridging keeps, and their content, which no page shows.
func (w *walker) eventsOf(line jsonv.Value) []event.Event {
	r := w.record
	r.Line = line
	r.Events = nil
	w.format.Decode(&r, &w.lookBack)
	for _, e := range r.Events {
		for i := range e.Attachments {
			e.Attachments[i].Bytes = 0
			e.Attachments[i].Base64 = ""
		}
	}
	return r.Events
}

// needsWhole reports whether an abridged block has lost something that its events show.
func (w *walker) needsWhole(block ndjson.Block) bool {
	if !w.scan.Uncut || block.Long == nil || block.Long.Size > ndjson.MaxWholeLine {
		return false
	}
	s := splitter{format: w.format}
	s.split(block, nil)
	if len(s.found) != 1 || s.found[0].long == nil { // it is damaged, and may hold records
		return true
	}
	w.block = block
	w.setRecord(&s.found[0])
	return w.isCut(block.Long)
}

// blocks yields the scan's blocks.
func (w *walker) blocks() iter.Seq2[ndjson.Block, error] {
	maxLine := int64(ndjson.MaxLine)
	if w.scan.Whole {
		maxLine = ndjson.MaxWholeLine
	}
	parts := w.partsToRead()
	if w.scan.Direction == Backward {
		slices.Reverse(parts)
	}
	return func(yield func(ndjson.Block, error) bool) {
		for _, part := range parts {
			for block, err := range w.transcript.view.Blocks(part, w.scan.Direction, maxLine) {
				if err == nil && w.needsWhole(block) {
					block, err = w.transcript.readLine(spanIn(block, 0, block.Long.Size), ndjson.MaxWholeLine)
				}
				if !yield(block, err) {
					return
				}
			}
		}
	}
}

// readLine returns a line in memory of its own, abridged if it is over maxLine bytes.
func (t *Transcript) readLine(line Span, maxLine int64) (ndjson.Block, error) {
	return t.firstBlock(line, Forward, maxLine)
}

// firstBlock returns the lines that a scan of a span would start with, in memory of their own.
func (t *Transcript) firstBlock(span Span, direction Direction, maxLine int64) (ndjson.Block, error) {
	for block, err := range t.view.Blocks(span, direction, maxLine) {
		return block.Detached(), err
	}
	return ndjson.Block{}, nil
}

// largeSection is the size from which a section may hold a line of some MiB.
const largeSection = SectionBytes * 3 / 2

// Admit waits until a pass may read a section, and returns what to call once it has. Large
// sections are read one at a time, so that memory does not grow with the cores.
func (t *Transcript) Admit(section Span) (leave func()) {
	t.engine.passed.Add(t.Bytes(section))
	return t.admitIfLarge(section)
}

func (t *Transcript) admitIfLarge(section Span) (leave func()) {
	if !t.IsLarge(section) {
		return func() {}
	}
	limit := t.engine.largeSections
	leaveLimit := limit.enter()
	return func() {
		// Its long lines are garbage now. Left to its own pace, the collector would let several pile up.
		runtime.GC()
		limit.steps.Add(1)
		leaveLimit()
	}
}

// IsLarge reports whether a section is well over SectionBytes, for lack of a place to cut it.
func (t *Transcript) IsLarge(section Span) bool { return t.Bytes(section) > largeSection }
