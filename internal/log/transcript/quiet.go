package transcript

import (
	"acpfs/internal/base/cache"
	"acpfs/internal/log/decode"
	"acpfs/internal/log/ndjson"
)

// A log may have hundreds of MB of lines with no events, such as a command's progress. No
// mark falls among them and no page ends there, so every append would have them read again.
// Scans that want only events remember such quiet runs, and pass over them.

// shortestQuietRun is the least that is worth remembering.
const shortestQuietRun = decode.StretchBytes

// skipsQuiet is false for a numbered log, where any line bears on the order of its neighbours.
func (w *walker) skipsQuiet() bool { return w.scan.OnlyEvents && w.format.Seq == nil }

func (t *Transcript) quietRuns() *ndjson.SpanSet {
	type quietKey struct{}
	set, _ := cache.Load(t.Lasting(), quietKey{}, func() (*ndjson.SpanSet, int, error) {
		return new(ndjson.SpanSet), 0, nil
	})
	return set
}

// partsToRead returns the scan's span without the quiet runs that it may skip.
func (w *walker) partsToRead() []Span {
	if !w.skipsQuiet() {
		return []Span{w.scan.Span}
	}
	return w.transcript.quietRuns().Gaps(w.scan.Span)
}

// noteQuiet takes a block that had no events.
func (w *walker) noteQuiet(block ndjson.Block) {
	run := block.Span()
	switch {
	case w.quiet.To == run.From:
		run.From = w.quiet.From
	case w.quiet.From == run.To:
		run.To = w.quiet.To
	}
	runs := w.transcript.quietRuns()
	if earlier, found := runs.At(Place{Segment: run.From.Segment, Offset: run.From.Offset - 1}); found {
		run.From = earlier.From
	}
	w.quiet = run
	if run.To.Offset-run.From.Offset >= shortestQuietRun {
		runs.Add(run)
	}
}
