package numbered

import (
	"math"

	"acpfs/internal/event"
)

// verdict is what becomes of a record.
type verdict uint8

const (
	stays verdict = iota
	isInDisorder
	goesQuietly
	goesAsDamage
)

// judge gives a verdict to each of some records in a row.
func (f *finder) judge(window []record) {
	var records []*record
	for i := range window {
		r := &window[i]
		falls := len(records) > 0 && r.Position <= records[len(records)-1].Position
		if falls && f.hasSameLine(r, backward) {
			r.verdict = goesQuietly
			continue
		}
		records = append(records, r)
	}
	for i := 1; i < len(records); i++ {
		if records[i].Position <= records[i-1].Position {
			judgeFall(records, i)
		}
	}
}

// judgeFall decides on a record whose seq is not above the one before.
func judgeFall(records []*record, fall int) {
	position := func(i int) event.Position {
		switch {
		case i < 0:
			return 0
		case i >= len(records):
			return math.MaxInt64
		}
		return records[i].Position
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
		records[fall].Position = high
	case position(fall-2) < low:
		records[fall-1].verdict = goesAsDamage
	default:
		records[fall-1].verdict = isInDisorder
		records[fall].verdict = isInDisorder
	}
}

// move gives records the positions from first on.
func move(records []*record, first event.Position) {
	for i, r := range records {
		position := first + event.Position(i)
		if r.wrongSeq == 0 && r.Position != position {
			r.wrongSeq = r.Position
		}
		r.Position = position
	}
}

// keepJudged replaces the block's records with those of them that stay.
func (f *finder) keepJudged(judged []record) {
	f.found = f.found[:0]
	var damage pendingDamage
	for _, r := range judged {
		switch r.verdict {
		case goesQuietly:
			damage.add(r.Damage, r.Span.From)
		case goesAsDamage:
			damage.add(r.Damage+r.Size, r.Span.From)
		default:
			damage.moveTo(r.Record)
			f.found = append(f.found, r)
		}
	}
	if damage.size > 0 {
		f.pending = pendingDamage{damage.size + f.pending.size, damage.from}
	}
}
