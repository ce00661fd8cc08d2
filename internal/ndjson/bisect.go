package ndjson

// Keys returns the least and greatest key on a line, of keys that grow through a
// log. A line has one, or none if it is damaged, or several if records share it.
type Keys func(line Line) (least, greatest int64, ok bool)

type keyOrNone struct {
	key   int64
	found bool
}

// Bisect returns the span that separates the lines with keys below key from the
// lines with the rest. It is empty, unless a line holds keys of both kinds, or
// unreadable segments may.
func (v *View) Bisect(keys Keys, key int64) (Span, error) {
	// Segments before low start below key; those from high on do not, or have no start.
	low, high := 0, len(v.Segments)
	for low < high {
		middle := (low + high) / 2
		probe, first := middle, keyOrNone{}
		for ; probe < high && !first.found; probe++ {
			var err error
			if first, err = v.firstKey(keys, probe); err != nil && !IsUnreadable(err) {
				return Span{}, err
			}
		}
		if first.found && first.key < key {
			low = probe
		} else {
			high = middle
		}
	}
	var between Span
	var below int64
	if low > 0 {
		var err error
		if between, below, err = v.bisectSegment(keys, key, low-1); err != nil {
			return Span{}, err
		}
		if end, err := v.Segments[low-1].End(); err != nil || between.From.Offset < end {
			return between, err
		}
	}
	for ; below < key-1 && low < len(v.Segments); low++ {
		first, err := v.firstKey(keys, low)
		if first.found {
			break
		}
		if err != nil {
			between.To = Place{Segment: low + 1}
		}
	}
	return between, nil
}

func (v *View) firstKey(keys Keys, segment int) (keyOrNone, error) {
	memo := &v.Segments[segment].firstKey
	if first := memo.Load(); first != nil {
		return *first, nil
	}
	first, _, err := v.keyFrom(keys, Span{Place{Segment: segment}, Place{Segment: segment + 1}})
	if err == nil {
		memo.Store(&first)
	}
	return first, err
}

// keyFrom returns the first key in span, and its line.
func (v *View) keyFrom(keys Keys, span Span) (keyOrNone, Span, error) {
	for line, err := range v.Lines(span, Forward) {
		if err != nil {
			return keyOrNone{}, Span{}, err
		}
		if least, _, ok := keys(line); ok {
			return keyOrNone{least, true}, line.Span, nil
		}
	}
	return keyOrNone{}, Span{}, nil
}

// bisectSegment searches a segment that starts below key, and also returns the
// greatest key below it.
func (v *View) bisectSegment(keys Keys, key int64, segment int) (between Span, below int64, err error) {
	low := Place{segment, v.Segments[segment].Start} // the first key from here on is below key
	high, err := v.Segments[segment].End()
	for err == nil && high-low.Offset > firstRead {
		middle := (low.Offset + high) / 2
		var from Place
		if from, err = v.NextLineStart(Place{segment, middle}, high); err != nil {
			break
		}
		var first keyOrNone
		var line Span
		if from.Offset < high {
			first, line, err = v.keyFrom(keys, Span{from, Place{Segment: segment + 1}})
		}
		if first.found && first.key < key {
			low = line.From
		} else {
			high = middle
		}
	}
	if err != nil {
		return Span{}, 0, err
	}
	for line, err := range v.Lines(Span{low, Place{Segment: segment + 1}}, Forward) {
		if err != nil {
			return Span{}, 0, err
		}
		switch least, greatest, ok := keys(line); {
		case !ok:
		case least >= key:
			return between, below, nil
		case greatest >= key:
			return Span{between.From, line.Span.To}, least, nil
		default:
			between, below = Span{line.Span.To, line.Span.To}, greatest
		}
	}
	return between, below, nil
}
