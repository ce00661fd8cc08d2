package transcript

import (
	"errors"

	"acpfs/internal/base/jsonv"
	"acpfs/internal/event"
	"acpfs/internal/log/decode"
	"acpfs/internal/log/ndjson"
)

// A gap in the seqs is normal, but may also be where disorder hides records.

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
