package store

import (
	"acpfs/internal/event"
	"acpfs/internal/ndjson"
	"acpfs/internal/parallel"
)

// SpanBytes is the distance between marks.
const SpanBytes = 4 << 20

// window is the stretch of a segment in which one mark is looked for.
type window struct {
	dir      string
	from     ndjson.Place
	complete bool // the log goes on beyond it, so no append adds to it
}

// Spans cuts the transcript at marks: the first record after each SpanBytes of a
// segment that no streamed message runs across. Appends never move a mark, so spans
// are worked on in parallel and remembered, and only the last one changes.
func (t *Transcript) Spans() ([]ndjson.Span, error) {
	all := t.All()
	if end, err := t.View.End(); err == nil && end.Before(all.To) {
		all.To = end
	} else if err != nil && !ndjson.IsUnreadable(err) {
		return nil, err
	}
	var segments []int
	for i := all.From.Segment; i <= min(all.To.Segment, len(t.View.Segments)-1); i++ {
		segments = append(segments, i)
	}
	// A task for each segment, so that one which needs decoding is decoded once.
	marks, err := parallel.Map(segments, func(segment int) ([]ndjson.Place, error) { return t.marks(segment, all) })
	if err != nil {
		return nil, err
	}
	spans := []ndjson.Span{all}
	for _, inSegment := range marks {
		for _, mark := range inSegment {
			if last := &spans[len(spans)-1]; last.From.Before(mark) && mark.Before(all.To) {
				last.To = mark
				spans = append(spans, ndjson.Span{From: mark, To: all.To})
			}
		}
	}
	return spans, nil
}

func (t *Transcript) marks(segment int, all ndjson.Span) ([]ndjson.Place, error) {
	end, err := t.View.Segments[segment].End()
	var marks []ndjson.Place
	for from := (ndjson.Place{Segment: segment, Offset: t.View.Segments[segment].Start}); err == nil && from.Offset < end; from.Offset += SpanBytes {
		atStart := segment == 0 && from.Offset == t.View.Segments[0].Start
		if atStart || !all.From.Before(from) || !from.Before(all.To) {
			continue
		}
		// An agent among its parent's lines may yet get a record in a window that the log has passed.
		complete := ndjson.Place{Segment: segment, Offset: from.Offset + SpanBytes}.Before(all.To)
		var mark *ndjson.Place
		if mark, err = t.mark(window{t.Dir, from, complete}); mark != nil {
			marks = append(marks, *mark)
		}
	}
	if ndjson.IsUnreadable(err) {
		err = nil // whoever reads the span finds out
	}
	return marks, err
}

func (t *Transcript) mark(w window) (*ndjson.Place, error) {
	if known, found := t.View.Memo.Load(w); found {
		return known.(*ndjson.Place), nil
	}
	limit := w.from.Offset + SpanBytes
	from, err := t.View.NextLineStart(w.from, limit)
	if err != nil || from.Offset >= limit {
		return nil, err
	}
	var mark *ndjson.Place
	first := true // damage before the first record is out of sight
	for record, err := range t.Records(Scan{Span: ndjson.Span{From: from, To: ndjson.Place{Segment: from.Segment + 1}}}) {
		if err != nil {
			return nil, err
		}
		if record.Span.From.Offset >= limit {
			break
		}
		if !first && record.Alone && record.Flow() == event.Breaks {
			mark = new(record.Span.From)
			break
		}
		first = false
	}
	if mark != nil || w.complete {
		t.View.Memo.Store(w, mark)
	}
	return mark, nil
}
