package numbered

import (
	"slices"
	"strings"

	"acpfs/internal/event"
	"acpfs/internal/log/ndjson"
	"acpfs/internal/log/split"
)

// Take the seqs 7 8 900 10 11. A scan that dropped whatever is not above the last seq would lose
// the rest of the log going forward, and only 900 going backward. So each fall in the seqs is
// judged by the lines around it, which gives one verdict however it is reached:
//
//  1. 7 8 7 9, where both 7s are the same line: the repeat is dropped quietly.
//  2. 7 8 900 10: a few wrong seqs take the free positions between their neighbours, with a notice.
//  3. 7 8 900 9: no position is free, so the line counts as damage.
//  4. Longer disorder leaves positions without a meaning, so a scan yields an error there.
//     If it goes on, it leaves out what does not follow on, with a notice.

// mostMoved is how many wrong seqs in a row are given other positions.
const mostMoved = 3

// putInOrder applies the rules to the records of the block that starts at a place.
func (f *finder) putInOrder(start ndjson.Place) {
	startsSpan := f.Span.From != ndjson.Place{} && !f.Span.From.Before(start)
	if len(f.found) == 0 || f.continuesScan(startsSpan) {
		return
	}
	f.dropLeadingRepeats(startsSpan)
	if len(f.found) == 0 {
		return
	}
	count := len(f.found)
	before := f.neighbours(&f.found[0], backward)
	// Lines that are consecutive for longer than mostMoved are not moved, whatever follows.
	var after []record
	if count <= mostMoved || !isConsecutive(f.found[count-mostMoved-1:]) {
		after = f.neighbours(&f.found[count-1], forward)
	}
	if rises(before, f.found, after) {
		return
	}
	// A page may start on a line that was logged twice. The first time is outside this scan, so keep this one.
	first := &f.found[0]
	looksOutside := len(before) > 0 && before[0].Span.From.Before(f.Span.From)
	if f.IsLocated && looksOutside && f.hasSameLine(first, backward) {
		before = nil
	}
	window := slices.Concat(before, f.found, after)
	f.judge(window)
	f.keepJudged(window[len(before):][:count])
}

// dropLeadingRepeats is for a backward scan. In 7 8 9 7 | 8 10, with a block's edge at the bar,
// it would yield the second 8, and then drop 9 as out of order.
func (f *finder) dropLeadingRepeats(startsSpan bool) {
	isStart := f.last == 0 && f.held == nil
	if f.Direction == forward || isStart && isConsecutive(f.found) {
		return
	}
	if f.IsLocated && startsSpan { // the scan will not meet these lines again
		return
	}
	for len(f.found) > 0 {
		first := &f.found[0]
		original, found := f.sameLine(first.Line, first.Span, backward)
		isOutside := f.IsLocated && original.From.Before(f.Span.From)
		if !found || isOutside || first.Damage > 0 {
			return
		}
		f.found = slices.Delete(f.found, 0, 1)
	}
}

// continuesScan reports whether a block's seqs simply go on from the last one, as nearly all do.
// That spares a look at its neighbours. Benchmark: ls pages, on acpmux-60M.
func (f *finder) continuesScan(startsSpan bool) bool {
	last := f.last
	if f.held != nil {
		last = f.held.Position
	}
	if last == 0 || !isConsecutive(f.found) {
		return false
	}
	if f.Direction == backward {
		return f.found[len(f.found)-1].Position == last-1 && !startsSpan
	}
	return f.found[0].Position == last+1
}

func isConsecutive(records []record) bool {
	for i := 1; i < len(records); i++ {
		if records[i].Position != records[i-1].Position+1 {
			return false
		}
	}
	return true
}

func rises(lists ...[]record) bool {
	var last event.Position
	for _, records := range lists {
		for i := range records {
			if records[i].Position <= last {
				return false
			}
			last = records[i].Position
		}
	}
	return true
}

// neighbours returns, in the log's order, the records on one side of a block's edge that
// can bear on a verdict within it.
func (f *finder) neighbours(edge *record, side ndjson.Direction) []record {
	var records []record
	splitter := split.New(f.Format.IsRecord)
	defer splitter.Release()
	nearer := edge.Position
	for line, bytes := range f.linesBeside(edge.Span, side) {
		found := f.recordsOf(line, splitter)
		if len(found) == 0 {
			continue
		}
		if side == backward {
			records = slices.Insert(records, 0, found...)
		} else {
			records = append(records, found...)
		}
		step := found[0].Position - nearer
		nearer = found[0].Position
		// Long lines are not worth reading on for, once one is known to be right.
		isSettled := bytes > nearbyBytes && (step == 1 || step == -1)
		if isSettled || len(records) >= 2*mostMoved {
			break
		}
	}
	return records
}

// recordsOf returns the records of a line, in memory of their own.
func (l log) recordsOf(line ndjson.Line, splitter *split.Splitter) (records []record) {
	splitter.Split(ndjson.Block{Text: strings.Clone(line.Text), Place: line.Span.From, Long: line.Long}, nil)
	for i := range splitter.Found {
		if r := &splitter.Found[i]; l.readSeq(r) {
			records = append(records, record{Record: r}.detached())
		}
	}
	return records
}

// followsOn reports whether a record is beyond the last that the scan yielded. One that is not
// is counted as left out, unless it is a mere repeat.
func (f *finder) followsOn(r *record) bool {
	if r.Position < f.floor && f.hasSameLine(r, backward) { // the scan of an earlier span yields it
		return false
	}
	isBeyond := r.Position > f.last
	if f.Direction == backward {
		isBeyond = r.Position < f.last
	}
	if f.last == 0 || isBeyond {
		return true
	}
	if f.leftOut > 0 || !f.hasSameLine(r, !f.Direction) {
		f.leftOut++
	}
	return false
}
