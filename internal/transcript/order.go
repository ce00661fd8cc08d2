package transcript

import (
	"errors"
	"iter"
	"slices"
	"strings"

	"acpfs/internal/decode"
	"acpfs/internal/event"
	"acpfs/internal/jsonv"
	"acpfs/internal/ndjson"
	"acpfs/internal/needle"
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

const (
	// mostMoved is how many wrong seqs in a row are given other positions.
	mostMoved = 3
	// nearbyBytes bounds a search for a line's twin. One line is read whatever its length.
	nearbyBytes = 256 << 10
)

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

// verdict is what becomes of a record of a numbered log.
type verdict uint8

const (
	stays verdict = iota
	isInDisorder
	goesQuietly
	goesAsDamage
)

func (w *walker) judge(window []rawRecord) {
	var records []*rawRecord
	for i := range window {
		raw := &window[i]
		falls := len(records) > 0 && raw.position <= records[len(records)-1].position
		if falls && w.transcript.hasTwin(raw.line, raw.span, Backward) {
			raw.verdict = goesQuietly
			continue
		}
		records = append(records, raw)
	}
	for i := 1; i < len(records); i++ {
		if records[i].position <= records[i-1].position {
			judgeFall(records, i)
		}
	}
}

// judgeFall decides on a record whose seq is not above the one before.
func judgeFall(records []*rawRecord, fall int) {
	position := func(i int) event.Position {
		switch {
		case i < 0:
			return 0
		case i >= len(records):
			return Newest
		}
		return records[i].position
	}
	high := position(fall - 1)
	low := position(fall)
	for count := 1; count <= mostMoved; count++ {
		room := event.Position(count)
		fitsBelow := count <= fall && low-position(fall-count-1) > room
		fitsAbove := fall+count <= len(records) && position(fall+count)-high > room
		// Of two lines with one seq the first keeps it, since it may have been read already.
		if fitsAbove && (high == low || !fitsBelow) {
			move(records[fall:fall+count], high+1)
			return
		}
		if fitsBelow {
			move(records[fall-count:fall], low-room)
			return
		}
	}
	switch {
	case high < position(fall+1):
		records[fall].verdict = goesAsDamage
		records[fall].position = high
	case position(fall-2) < low:
		records[fall-1].verdict = goesAsDamage
	default:
		records[fall-1].verdict = isInDisorder
		records[fall].verdict = isInDisorder
	}
}

// move gives records the positions from first on.
func move(records []*rawRecord, first event.Position) {
	for i, raw := range records {
		position := first + event.Position(i)
		if raw.wrongSeq == 0 && raw.position != position {
			raw.wrongSeq = raw.position
		}
		raw.position = position
	}
}

// keepJudged replaces the block's records with those of them that stay.
func (w *walker) keepJudged(judged []rawRecord) {
	clear(w.found)
	w.found = w.found[:0]
	var damage pendingDamage
	for _, raw := range judged {
		switch raw.verdict {
		case goesQuietly:
			damage.add(raw.damage, raw.span.From)
		case goesAsDamage:
			damage.add(raw.damage+raw.size, raw.span.From)
		default:
			damage.moveTo(&raw)
			w.found = append(w.found, raw)
		}
	}
	if damage.size > 0 {
		w.pending = pendingDamage{damage.size + w.pending.size, damage.from}
	}
}

// beside returns all of the log on one side of a line.
func (t *Transcript) beside(line Span, side Direction) Span {
	if side == Backward {
		return Span{To: line.From}
	}
	return Span{From: line.To, To: t.view.All().To}
}

// linesBeside yields the lines on one side of a line, nearest first, and the bytes so far.
// What cannot be read only ends them.
func (t *Transcript) linesBeside(line Span, side Direction) iter.Seq2[ndjson.Line, int64] {
	return func(yield func(ndjson.Line, int64) bool) {
		var lines int
		var bytes int64
		for line, err := range t.view.Lines(t.beside(line, side), side) {
			lines++
			bytes += line.Span.To.Offset - line.Span.From.Offset
			if err != nil || lines > decode.LookBackRecords || !yield(line, bytes) {
				return
			}
		}
	}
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

// twin returns where the same line was also written nearby, on one side.
func (t *Transcript) twin(line jsonv.Value, span Span, side Direction) (at Span, found bool) {
	if !t.isNearby(line, span, side) {
		return Span{}, false
	}
	for other, bytes := range t.linesBeside(span, side) {
		if strings.TrimSpace(other.Text) == string(line) {
			return other.Span, true
		}
		if bytes > nearbyBytes {
			break
		}
	}
	return Span{}, false
}

// isNearby reports whether a line's start occurs in the blocks that twin would read. It hardly
// ever does, and a log with gaps in its seqs asks at every block, so this spares those being cut into lines.
func (t *Transcript) isNearby(line jsonv.Value, span Span, side Direction) bool {
	if len(line) < needle.Shortest {
		return true
	}
	const telling = 64 // bytes of a line's start, which has its seq and its time
	wanted := needle.New(string(line[:min(len(line), telling)]), false)
	var bytes int64
	for block, err := range t.view.Blocks(t.beside(span, side), side, ndjson.MaxLine) {
		if err != nil {
			return false
		}
		if wanted.In(block.Text) {
			return true
		}
		bytes += block.Span().To.Offset - block.Place.Offset
		if bytes > nearbyBytes {
			break
		}
	}
	return false
}

func (t *Transcript) hasTwin(line jsonv.Value, span Span, side Direction) bool {
	_, found := t.twin(line, span, side)
	return found
}

// isRepeat reports whether a record is an earlier one of a numbered log, written again.
// A scan that starts among such records cannot tell.
func (t *Transcript) isRepeat(r *Record) bool {
	return t.Format.Seq != nil && t.hasTwin(r.Line, r.Span, Backward)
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

// leavesRepeats is for a forward scan that was located in a run of repeats. It reports whether
// the scan's first gap is the end of that run, and passes over records that lie before it.
func (w *walker) leavesRepeats(raw *rawRecord) bool {
	isGap := w.last != 0 && raw.position > w.last+1
	if !isGap || w.metGap || !w.scan.isBounded || w.scan.Direction == Backward || !w.checksOrder() {
		return false
	}
	w.metGap = true
	return w.transcript.isHidden(w.last+1, raw.position, raw.span.From)
}

var errDisorder = errors.New("its records are out of order; whole/raw.jsonl has every line")

func (t *Transcript) disorderAt(place Place) error {
	return &ndjson.UnreadableError{Path: t.view.Segments[place.Segment].Storage.Path(), Cause: errDisorder}
}

// checkMissing is for a position that seems to lie in a gap before a place. If the seqs after
// the gap are wrongly high, or those before it are repeats, its record may lie elsewhere, and
// must not pass for missing.
func (t *Transcript) checkMissing(position event.Position, place Place) error {
	var passed, gap event.Position
	rest := Span{From: place, To: t.view.All().To}
	for record, err := range t.Records(Scan{Span: rest, Undecoded: true, isProbe: true}) {
		unreadable, isUnreadable := errors.AsType[*ndjson.UnreadableError](err)
		if isUnreadable && errors.Is(unreadable.Cause, errDisorder) {
			return err
		}
		if err != nil {
			break
		}
		if passed == 0 && record.Position > position && t.isHidden(position, record.Position, place) {
			return t.disorderAt(record.Span.To)
		}
		// A narrow gap, as compaction leaves many, is not worth a long look.
		if passed == 0 {
			gap = min(record.Position-position, decode.LookBackRecords)
		}
		passed++
		if passed > gap {
			break
		}
	}
	return nil
}

// isHidden reports whether the lines before a place end in a run of repeats that stops short
// of a position, though the lines that it repeats went on to it. next follows the run.
func (t *Transcript) isHidden(position, next event.Position, place Place) bool {
	for line := range t.linesBeside(Span{From: place}, Backward) {
		object, _ := jsonv.Object(line.Text)
		if !t.hasTwin(object, line.Span, Backward) {
			return false
		}
		break
	}
	for line, bytes := range t.linesBeside(Span{From: place}, Backward) {
		object, _ := jsonv.Object(line.Text)
		if seq, _ := t.Format.Seq(object.AppendMembers(nil)); position <= seq && seq < next {
			return true
		}
		if bytes > nearbyBytes {
			break
		}
	}
	return false
}
