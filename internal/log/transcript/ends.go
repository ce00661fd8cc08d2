package transcript

import (
	"iter"

	"acpfs/internal/event"
)

// endBytes bounds the read of a log's end that describes a session. One line is
// read whatever its length.
const endBytes = 1 << 20

// End yields the records at one end of the transcript, from that end inward: the start
// if the scan goes forward. The scan's span is ignored. An archive's start costs no more
// than a plain log's, but its end costs a spool.
func (t *Transcript) End(scan Scan) iter.Seq2[*Record, error] {
	scan.Span = t.All()
	if scan.Direction == Backward {
		return t.firstRecords(scan)
	}
	return func(yield func(*Record, error) bool) {
		streamed, done := t.Streamed()
		defer done()
		streamed.firstRecords(scan)(yield)
	}
}

// PlainEnd is End going backward, but stops short of any archive. It is for listings.
func (t *Transcript) PlainEnd(scan Scan) iter.Seq2[*Record, error] {
	if !t.HasArchive() {
		scan.Direction = Backward
		return t.End(scan)
	}
	// Without the archives, neither does a look-back reach one.
	plain := t.engine.Snapshot(t.Sources(Span{From: t.afterArchives(), To: t.All().To}), t.Shape)
	return plain.PlainEnd(scan)
}

func (t *Transcript) firstRecords(scan Scan) iter.Seq2[*Record, error] {
	scan.isBrief = true
	return func(yield func(*Record, error) bool) {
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

// LastTime returns the last time recorded after the log's archives, or 0.
func (t *Transcript) LastTime() (event.Time, error) {
	for record, err := range t.PlainEnd(Scan{}) {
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
