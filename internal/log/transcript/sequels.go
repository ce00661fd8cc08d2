package transcript

import (
	"acpfs/internal/base/parallel"
	"acpfs/internal/log/ndjson"
)

// A long session of a database is many short segments, each but the first an ndjson.Sequel. A pass treats
// them as the one file that they stand for.

// deriveContinued derives on all cores the segments that have a sequel, up to last. Their ends are then known.
func (t *Transcript) deriveContinued(last int) error {
	var continued []*ndjson.Segment
	for i, segment := range t.view.Segments {
		if i <= last && segment.IsSequel() {
			continued = append(continued, t.view.Segments[i-1])
		}
	}
	_, err := parallel.Map(continued, func(segment *ndjson.Segment) (int64, error) {
		end, err := segment.End()
		return end, unlessUnreadable(err)
	})
	return err
}

// bytesBeforeSequels has, for each sequel up to a segment, the bytes of its original that come before it.
func (t *Transcript) bytesBeforeSequels(last int) (map[int]int64, error) {
	if err := t.deriveContinued(last); err != nil {
		return nil, err
	}
	before := map[int]int64{}
	for i, segment := range t.view.Segments {
		if i <= last && segment.IsSequel() {
			before[i] = before[i-1] + t.Bytes(Span{From: Place{Segment: i - 1}, To: Place{Segment: i}})
		}
	}
	return before, nil
}
