package transcript

import (
	"slices"
	"sort"

	"acpfs/internal/base/cache"
	"acpfs/internal/log/decode"
	"acpfs/internal/log/ndjson"
)

// A log may have hundreds of MB of lines with no events, such as a command's progress. No
// section or page ends among them, so every append would have them read again. Scans that
// want only events remember such quiet spans, and pass over them.
// Benchmark: cat latest.md after an append, on claude-progress.

// shortestQuietSpan is the least that is worth remembering.
const shortestQuietSpan = decode.StretchBytes

// skipsQuiet is false if a record's position may depend on the lines around it.
func (w *walker) skipsQuiet() bool { return w.scan.OnlyEvents && w.transcript.Format.Numbering == nil }

func (t *Transcript) quietSpans() *ndjson.SpanSet {
	type quietKey struct{}
	set, _ := cache.Load(t.Lasting(), quietKey{}, func() (*ndjson.SpanSet, int, error) {
		return new(ndjson.SpanSet), 0, nil
	})
	return set
}

// partsToRead returns the scan's span without the parts that it may skip, in the scan's order.
func (w *walker) partsToRead() []Span {
	parts := w.transcript.ownParts(w.scan.Span)
	if w.skipsQuiet() {
		var notQuiet []Span
		for _, part := range parts {
			notQuiet = append(notQuiet, w.transcript.quietSpans().Gaps(part)...)
		}
		parts = notQuiet
	}
	if w.scan.Direction == Backward {
		slices.Reverse(parts)
	}
	return parts
}

// ownParts returns a span without what lies between an agent's runs, which is other agents' lines.
func (t *Transcript) ownParts(span Span) []Span {
	if t.runs == nil {
		return []Span{span}
	}
	first := sort.Search(len(t.runs), func(i int) bool { return span.From.Before(t.runs[i].To) })
	end := sort.Search(len(t.runs), func(i int) bool { return !t.runs[i].From.Before(span.To) })
	if first >= end {
		return nil
	}
	parts := slices.Clone(t.runs[first:end])
	if head := &parts[0]; head.From.Before(span.From) {
		head.From = span.From
	}
	if tail := &parts[len(parts)-1]; span.To.Before(tail.To) {
		tail.To = span.To
	}
	return parts
}

// noteQuiet takes a block that had no events.
func (w *walker) noteQuiet(block ndjson.Block) {
	span := block.Span()
	switch {
	case w.quiet.To == span.From:
		span.From = w.quiet.From
	case w.quiet.From == span.To:
		span.To = w.quiet.To
	}
	known := w.transcript.quietSpans()
	if earlier, found := known.At(Place{Segment: span.From.Segment, Offset: span.From.Offset - 1}); found {
		span.From = earlier.From
	}
	w.quiet = span
	if span.To.Offset-span.From.Offset >= shortestQuietSpan {
		known.Add(span)
	}
}
