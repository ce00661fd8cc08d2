package numbered

import (
	"errors"

	"acpfs/internal/base/jsonv"
	"acpfs/internal/event"
	"acpfs/internal/log/decode"
	"acpfs/internal/log/ndjson"
)

// A gap in the seqs is normal: compaction leaves many. But in 7 8 9 7 10 the gap before 10 is false,
// and a bisection that lands on the second 7 must not conclude that 8 and 9 do not exist.

// skipsRecords reports whether a forward scan has started among repeats, and has now come to a false gap.
func (f *finder) skipsRecords(r *record) bool {
	isGap := f.last != 0 && r.Position > f.last+1
	if !isGap || f.metGap || !f.IsLocated || f.Direction == backward || !f.checksOrder() {
		return false
	}
	f.metGap = true
	return f.isFalseGap(f.last+1, r.Position, r.Span.From)
}

// checkMissing is for a position that seems to lie in a gap before a place. It fails if the
// record may lie elsewhere: the gap is false, or the seqs after it are wrongly high.
func (l log) checkMissing(position event.Position, place ndjson.Place) error {
	var passed, gap event.Position
	rest := ndjson.Span{From: place, To: l.View.All().To}
	for r, err := range l.records(rest, true) {
		unreadable, isUnreadable := errors.AsType[*ndjson.UnreadableError](err)
		if isUnreadable && errors.Is(unreadable.Cause, errDisorder) {
			return err
		}
		if err != nil {
			break
		}
		if passed == 0 && r.Position > position && l.isFalseGap(position, r.Position, place) {
			return l.unreadable(r.Span.To.Segment, errDisorder)
		}
		// A narrow gap is not worth a long look.
		if passed == 0 {
			gap = min(r.Position-position, decode.LookBackRecords)
		}
		passed++
		if passed > gap {
			break
		}
	}
	return nil
}

// isFalseGap reports whether the line before a place is a repeat, and a seq from position up to
// next lies shortly before it.
func (l log) isFalseGap(position, next event.Position, place ndjson.Place) bool {
	for line := range l.linesBeside(ndjson.Span{From: place}, backward) {
		object, _ := jsonv.Object(line.Text)
		if _, isRepeat := l.sameLine(object, line.Span, backward); !isRepeat {
			return false
		}
		break
	}
	for line, bytes := range l.linesBeside(ndjson.Span{From: place}, backward) {
		object, _ := jsonv.Object(line.Text)
		if seq, _ := l.Seq(object.AppendMembers(nil)); position <= seq && seq < next {
			return true
		}
		if bytes > nearbyBytes {
			break
		}
	}
	return false
}
