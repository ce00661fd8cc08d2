package transcript

import (
	"iter"

	"acpfs/internal/event"
)

// endBytes bounds the read of a log's end that describes a session. One line is
// read whatever its length.
const endBytes = 1 << 20

// End yields the records at one end of the transcript, from that end inward: the start
// if the scan goes forward. The scan's span is ignored.
func (t *Transcript) End(scan Scan) iter.Seq2[*Record, error] {
	return func(yield func(*Record, error) bool) {
		scan.Span = t.All()
		var read int64
		for record, err := range t.Records(scan) {
			if !yield(record, err) || err != nil {
				return
			}
			// A long line is as likely an image as anything, and must not hide what follows.
			read += min(record.Size, endBytes/8)
			if read > endBytes {
				return
			}
		}
	}
}

// Time returns the first time recorded from one end: the start going forward, the
// last activity going backward.
func (t *Transcript) Time(direction Direction) (event.Time, error) {
	for record, err := range t.End(Scan{Direction: direction, isProbe: true}) {
		if err != nil {
			return 0, err
		}
		if record.At != 0 {
			return record.At, nil
		}
	}
	return 0, nil
}

// Tail returns the span of the lines that start in the last so many bytes of the last segment.
func (t *Transcript) Tail(bytes int64) (Span, error) {
	end, err := t.view.End()
	if err != nil {
		return Span{}, err
	}
	from, err := t.view.NextLineStart(Place{Segment: end.Segment, Offset: end.Offset - bytes}, end.Offset)
	return Span{From: from, To: end}, err
}

// Described returns what describe says of a transcript, which is asked until it succeeds.
// The result stays with the transcript, outside any budget, because a listing wants that
// of every session. So it must be small, and a store may keep only one type of it.
func Described[V any](t *Transcript, describe func() (V, error)) (V, error) {
	t.describing.Lock()
	defer t.describing.Unlock()
	if known, found := t.description.(V); found {
		return known, nil
	}
	defer t.Hold()()
	description, err := describe()
	if err == nil {
		t.description = description
	}
	return description, err
}
