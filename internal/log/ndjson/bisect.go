package ndjson

import "iter"

// Keyed is a record's key and line. Records that share a line each have the whole of it.
type Keyed struct {
	Key  int64
	Span Span
}

// Keys yields the records of a span, oldest first, with keys that grow through the log.
// A probe takes only the first, to steer by.
type Keys func(span Span, isProbe bool) iter.Seq2[Keyed, error]

type keyOrNone struct {
	Keyed
	found bool
}

// Bisect returns the span that separates the lines with keys below key from the
// lines with the rest. It is empty, unless a line holds keys of both kinds, or
// unreadable segments may.
func (v *View) Bisect(keys Keys, key int64) (Span, error) {
	next, err := v.segmentsBelow(keys, key)
	if err != nil {
		return Span{}, err
	}
	var between Span
	var greatestBelow int64
	if next > 0 {
		between, greatestBelow, err = v.bisectSegment(keys, key, next-1)
		if err != nil {
			return Span{}, err
		}
		if end, err := v.Segments[next-1].End(); err != nil || between.From.Offset < end {
			return between, err
		}
	}
	for ; greatestBelow < key-1 && next < len(v.Segments); next++ {
		first, err := v.firstKey(keys, next)
		if first.found {
			break
		}
		if err != nil {
			between.To = Place{Segment: next + 1}
		}
	}
	return between, nil
}

// segmentsBelow returns the index after the last segment that starts below key.
func (v *View) segmentsBelow(keys Keys, key int64) (int, error) {
	low, high := 0, len(v.Segments)
	for low < high {
		middle := (low + high) / 2
		probe := middle
		var first keyOrNone
		for ; probe < high && !first.found; probe++ {
			var err error
			if first, err = v.firstKey(keys, probe); err != nil && !IsUnreadable(err) {
				return 0, err
			}
		}
		if first.found && first.Key < key {
			low = probe
		} else {
			high = middle
		}
	}
	return low, nil
}

// firstKey reads a segment's first key once. BenchmarkBisectSegments shows what that saves.
func (v *View) firstKey(keys Keys, segment int) (keyOrNone, error) {
	known := &v.Segments[segment].firstKey
	if first := known.Load(); first != nil {
		return *first, nil
	}
	first, err := keyFrom(keys, Place{Segment: segment})
	if err == nil {
		known.Store(&first)
	}
	return first, err
}

// keyFrom returns the first key from a place on, within its segment.
func keyFrom(keys Keys, from Place) (keyOrNone, error) {
	for first, err := range keys(from.restOfSegment(), true) {
		return keyOrNone{first, err == nil}, err
	}
	return keyOrNone{}, nil
}

// bisectSegment searches a segment that starts below key.
func (v *View) bisectSegment(keys Keys, key int64, segment int) (between Span, greatestBelow int64, err error) {
	near, err := v.approach(keys, key, segment)
	if err != nil {
		return Span{}, 0, err
	}
	last := Keyed{Span: Span{near, near}}
	for record, err := range keys(near.restOfSegment(), false) {
		if err != nil {
			return Span{}, 0, err
		}
		if record.Key < key {
			last = record
			continue
		}
		if record.Span.To == last.Span.To {
			return last.Span, last.Key, nil
		}
		break
	}
	return Span{last.Span.To, last.Span.To}, last.Key, nil
}

// approach returns a place within one read of key, from which the first key is below it.
func (v *View) approach(keys Keys, key int64, segment int) (Place, error) {
	low := Place{segment, v.Segments[segment].Start}
	high, err := v.Segments[segment].End()
	if err != nil {
		return Place{}, err
	}
	for high-low.Offset > firstRead {
		middle := (low.Offset + high) / 2
		from, err := v.NextLineStart(Place{segment, middle}, high)
		if err != nil {
			return Place{}, err
		}
		var first keyOrNone
		if from.Offset < high {
			if first, err = keyFrom(keys, from); err != nil {
				return Place{}, err
			}
		}
		if first.found && first.Key < key {
			low = first.Span.From
		} else {
			high = middle
		}
	}
	return low, nil
}
