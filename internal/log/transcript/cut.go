package transcript

import (
	"fmt"
	"iter"

	"acpfs/internal/base/cache"
	"acpfs/internal/base/jsonv"
	"acpfs/internal/event"
	"acpfs/internal/log/ndjson"
)

// A fork needs the place where it leaves its base before any of it can be read. Bisecting
// an archive would spool it, so there the place is found by a pass.

// Cut is Locate for the place where a fork leaves the log.
func (t *Transcript) Cut(position event.Position) (Span, error) {
	return DescribedAs(t, fmt.Sprint("cut at ", position), "", func(t *Transcript) (Span, error) { return t.cut(position) })
}

func (t *Transcript) cut(position event.Position) (Span, error) {
	if !t.HasArchive() {
		return t.Locate(position)
	}
	type cutKey struct{ position event.Position }
	if known, found := cache.Peek[Span](t.Lasting(), cutKey{position}); found {
		return known, nil
	}
	type openCutKey cutKey // no record follows it yet
	between, err := cache.Load(t.Current(), openCutKey{position}, func() (Span, int, error) {
		positionOf := func(r *Record) (int64, bool) { return int64(r.Position), true }
		between, isFollowed, err := findCut(t.everyRecord, positionOf, int64(position))
		if isFollowed {
			t.Lasting().Put(cutKey{position}, between, 0)
		}
		return between, 0, err
	})
	if IsUnreadable(err) {
		return t.Locate(position) // which steps over what cannot be read
	}
	return between, err
}

// Ordinal gives a line a number that is not its position, but grows through the log as that does.
type Ordinal func(line jsonv.Value) (int64, bool)

func (n Ordinal) keyOf(r *Record) (int64, bool) { return n(r.Line) }

// CutBy returns the place after the lines whose numbers are below wanted.
func (t *Transcript) CutBy(number Ordinal, wanted int64) (Place, error) {
	if t.HasArchive() {
		between, _, err := findCut(t.everyRecord, number.keyOf, wanted)
		return between.To, err
	}
	if err := t.Check(); err != nil {
		return Place{}, err
	}
	between, err := t.view.Bisect(t.keysBy(number), wanted)
	return between.To, err
}

func (t *Transcript) keysBy(number Ordinal) ndjson.Keys {
	return func(span Span, _ bool) iter.Seq2[ndjson.Keyed, error] {
		return func(yield func(ndjson.Keyed, error) bool) {
			for record, err := range t.Records(Scan{Span: span, Undecoded: true}) {
				if err != nil {
					yield(ndjson.Keyed{}, err)
					return
				}
				key, hasKey := number(record.Line)
				if hasKey && !yield(ndjson.Keyed{Key: key, Span: record.Span}, nil) {
					return
				}
			}
		}
	}
}

// CutStartBy is CutBy for whoever reads only the log's start. A cut beyond that is the log's end.
func (t *Transcript) CutStartBy(number Ordinal, wanted int64) (Place, error) {
	between, isFollowed, err := findCut(t.End(Scan{Undecoded: true}), number.keyOf, wanted)
	if !isFollowed {
		return t.All().To, err
	}
	return between.To, err
}

func (t *Transcript) everyRecord(yield func(*Record, error) bool) {
	streamed, done := t.Streamed()
	defer done()
	streamed.Records(Scan{Span: t.All(), Undecoded: true})(yield)
}

// findCut returns what a bisection would, and whether a record follows it.
func findCut(records iter.Seq2[*Record, error], keyOf func(*Record) (int64, bool), wanted int64) (Span, bool, error) {
	var last Span
	for record, err := range records {
		if err != nil {
			return Span{}, false, err
		}
		key, hasKey := keyOf(record)
		switch {
		case !hasKey:
		case key < wanted:
			last = record.Span
		case record.Span.To == last.To:
			return last, true, nil
		default:
			return Span{From: last.To, To: last.To}, true, nil
		}
	}
	return Span{From: last.To, To: last.To}, false, nil
}
