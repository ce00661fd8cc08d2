package ndjson

import (
	"slices"
	"sort"
	"sync"
)

// size is for a span within one segment.
func (s Span) size() int64 { return s.To.Offset - s.From.Offset }

// SpanSet is some parts of a log. It is safe for concurrent use, and its zero value is empty.
type SpanSet struct {
	mu    sync.Mutex
	spans []Span // in order, and none overlaps another
}

// firstEndingAfter returns an index in spans, which may be its length.
func (s *SpanSet) firstEndingAfter(place Place) int {
	return sort.Search(len(s.spans), func(i int) bool { return place.Before(s.spans[i].To) })
}

// At returns the span that holds the byte at place.
func (s *SpanSet) At(place Place) (Span, bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	i := s.firstEndingAfter(place)
	if i == len(s.spans) || place.Before(s.spans[i].From) {
		return Span{}, false
	}
	return s.spans[i], true
}

// Add adds a span, as one with any that it overlaps. One that only touches it stays apart.
func (s *SpanSet) Add(span Span) {
	s.mu.Lock()
	defer s.mu.Unlock()
	first := s.firstEndingAfter(span.From)
	end := first
	for ; end < len(s.spans) && s.spans[end].From.Before(span.To); end++ {
		if s.spans[end].From.Before(span.From) {
			span.From = s.spans[end].From
		}
		if span.To.Before(s.spans[end].To) {
			span.To = s.spans[end].To
		}
	}
	s.spans = slices.Replace(s.spans, first, end, span)
}

// Gaps returns the parts of a span that are not in the set, in order.
func (s *SpanSet) Gaps(within Span) (gaps []Span) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, span := range s.spans[s.firstEndingAfter(within.From):] {
		if !span.From.Before(within.To) {
			break
		}
		if within.From.Before(span.From) {
			gaps = append(gaps, Span{within.From, span.From})
		}
		within.From = span.To
	}
	if within.From.Before(within.To) {
		gaps = append(gaps, within)
	}
	return gaps
}
