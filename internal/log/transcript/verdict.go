package transcript

import (
	"acpfs/internal/event"
)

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
