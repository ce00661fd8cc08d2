package transcript

import (
	"reflect"
	"runtime"

	"acpfs/internal/base/jsonv"
	"acpfs/internal/event"
	"acpfs/internal/log/ndjson"
)

// The bulk of a long line is seldom shown: it is pictures, or a copy of the history. To
// tell, the line is decoded twice: with its long parts shortened (abridged), and with them left out
// (hollow). If the events are the same, those parts are not shown, and the line need never be held.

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
	w.transcript.Format.Decode(&r, &w.lookBack)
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
	w.setBlock(block)
	w.splitter.Split(block, nil)
	found := w.splitter.Found
	if len(found) != 1 || found[0].Long == nil { // it is damaged, and may hold records
		return true
	}
	w.setRecord(&found[0])
	return w.isCut(block.Long)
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
		// Benchmark: the peak memory of acpfs cat whole/transcript.md, on claude-long-lines.
		runtime.GC()
		limit.steps.Add(1)
		leaveLimit()
	}
}

// IsLarge reports whether a section is well over SectionBytes, for lack of a place to cut it.
// Of an agent's section, only what a scan reads counts.
func (t *Transcript) IsLarge(section Span) bool {
	var size int64
	for _, part := range t.ownParts(section) {
		size += t.Bytes(part)
	}
	return size > largeSection
}
