package transcript

import (
	"errors"
	"slices"
	"strings"

	"acpfs/internal/event"
	"acpfs/internal/log/ndjson"
)

// A numbered log's seqs should rise. If a scan dropped whatever is not above the last
// seq that it saw, one wrongly high seq would hide the rest of the log going forward,
// and only itself going backward. So each fall is judged by the lines around it, which
// gives one verdict however it is reached:
//
//  1. A line that only repeats an earlier one goes quietly.
//  2. If a few lines on one side of the fall are all that is out of order, they take
//     free positions between their neighbours, and are marked.
//  3. If it is one line and no position is free, it is marked as damage.
//  4. Longer disorder leaves positions without a meaning, so a scan yields an error there.
//     If it goes on, it leaves out what does not follow on, and marks that.

// mostMoved is how many wrong seqs in a row are given other positions.
const mostMoved = 3

// putInOrder applies the rules to the records of a block.
func (w *walker) putInOrder() {
	if len(w.found) == 0 || w.continuesScan() {
		return
	}
	w.dropLeadingRepeats()
	if len(w.found) == 0 {
		return
	}
	var before, after []rawRecord
	count := len(w.found)
	// Lines that are consecutive for longer than mostMoved are not moved, whatever lies beyond.
	// The first may still have the seq of the line before, which a mere probe need not know.
	if !w.scan.isProbe || count <= mostMoved || !isConsecutive(w.found[:mostMoved+1]) {
		before = w.neighbours(&w.found[0], Backward)
	}
	if count <= mostMoved || !isConsecutive(w.found[count-mostMoved-1:]) {
		after = w.neighbours(&w.found[count-1], Forward)
	}
	if rises(before, w.found, after) {
		return
	}
	// A position may have been located among repeats, which then stand for their twins.
	first := &w.found[0]
	looksOutside := len(before) > 0 && before[0].span.From.Before(w.scan.Span.From)
	if w.scan.isBounded && looksOutside && w.transcript.hasTwin(first.line, first.span, Backward) {
		before = nil
	}
	window := slices.Concat(before, w.found, after)
	w.judge(window)
	w.keepJudged(window[len(before):][:count])
}

// dropLeadingRepeats is for a backward scan that crosses a gap. It may have met a run of
// repeats that starts in an earlier block, and would pass over what lies between the twins.
func (w *walker) dropLeadingRepeats() {
	isStart := w.last == 0 && w.held == nil
	if w.scan.Direction == Forward || isStart && isConsecutive(w.found) {
		return
	}
	if w.scan.isBounded && w.startsSpan() { // any twin lies outside, so the repeat stands for it
		return
	}
	for len(w.found) > 0 {
		first := &w.found[0]
		twin, found := w.transcript.twin(first.line, first.span, Backward)
		standsForTwin := w.scan.isBounded && twin.From.Before(w.scan.Span.From)
		if !found || standsForTwin || first.damage > 0 {
			return
		}
		w.found = slices.Delete(w.found, 0, 1)
	}
}

// continuesScan answers for nearly every block, and spares it a look outside itself.
func (w *walker) continuesScan() bool {
	last := w.last
	if w.held != nil {
		last = w.held.position
	}
	if last == 0 || !isConsecutive(w.found) {
		return false
	}
	if w.scan.Direction == Backward {
		return w.found[len(w.found)-1].position == last-1 && !w.startsSpan()
	}
	return w.found[0].position == last+1
}

// startsSpan reports whether a backward scan has come to its last block.
func (w *walker) startsSpan() bool {
	from := w.scan.Span.From
	return from != Place{} && !from.Before(w.block.Place)
}

func isConsecutive(records []rawRecord) bool {
	for i := 1; i < len(records); i++ {
		if records[i].position != records[i-1].position+1 {
			return false
		}
	}
	return true
}

func rises(runs ...[]rawRecord) bool {
	var last event.Position
	for _, run := range runs {
		for i := range run {
			if run[i].position <= last {
				return false
			}
			last = run[i].position
		}
	}
	return true
}

// neighbours returns, in the log's order, the records on one side of a block's edge that
// can bear on a verdict within it.
func (w *walker) neighbours(edge *rawRecord, side Direction) []rawRecord {
	var records []rawRecord
	s := splitter{format: w.format}
	nearer := edge.position
	for line, bytes := range w.transcript.linesBeside(edge.span, side) {
		s.split(ndjson.Block{Text: strings.Clone(line.Text), Place: line.Span.From, Long: line.Long}, nil)
		s.pending = pendingDamage{}
		if len(s.found) == 0 {
			continue
		}
		for i := range s.found {
			s.found[i].members = nil // the next split reuses their memory
		}
		if side == Backward {
			records = slices.Insert(records, 0, s.found...)
		} else {
			records = append(records, s.found...)
		}
		step := s.found[0].position - nearer
		nearer = s.found[0].position
		// Long lines are not worth reading on for, once one is known to be right.
		isSettled := bytes > nearbyBytes && (step == 1 || step == -1)
		if isSettled || len(records) >= 2*mostMoved {
			break
		}
	}
	return records
}

// firstPosition returns the position that a span starts with, or 0.
func (t *Transcript) firstPosition(span Span) event.Position {
	for record, err := range t.Records(Scan{Span: span, Undecoded: true, isProbe: true}) {
		if err == nil {
			return record.Position
		}
		break
	}
	return 0
}

// followsOn reports whether a record is beyond the last that the scan gave. If it is not,
// and is no repeat of one that a scan gives, it is counted as left out.
func (w *walker) followsOn(raw *rawRecord) bool {
	t := w.transcript
	if raw.position < w.floor && t.hasTwin(raw.line, raw.span, Backward) {
		return false
	}
	isBeyond := raw.position > w.last
	if w.scan.Direction == Backward {
		isBeyond = raw.position < w.last
	}
	if w.last == 0 || isBeyond {
		return true
	}
	if w.leftOut > 0 || !t.hasTwin(raw.line, raw.span, !w.scan.Direction) {
		w.leftOut++
	}
	return false
}

var errDisorder = errors.New("its records are out of order; whole/raw.jsonl has every line")

func (t *Transcript) disorderAt(place Place) error {
	return &ndjson.UnreadableError{Path: t.view.Segments[place.Segment].Storage.Path(), Cause: errDisorder}
}
