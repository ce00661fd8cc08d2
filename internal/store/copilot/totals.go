package copilot

import (
	"iter"
	"strings"

	"acpfs/internal/base/jsonv"
	"acpfs/internal/event"
	"acpfs/internal/store"
)

// Older releases log input tokens only in the totals of session.shutdown. Some count from the start
// of the session, and others from its last resume. No field says which.

// inputOfRun returns the input tokens that a shutdown adds to the one before it.
func inputOfRun(r *store.Record, shutdown store.Line, c store.Context) []event.Usage {
	if hasRecords := shutdown.Body.Get("accountingSnapshot").IsSet(); hasRecords {
		return nil
	}
	totals := shutdown.Body.Get("modelMetrics")
	earlier := totalsCarriedOver(totals, r.Span.From, c)
	var reports []event.Usage
	for model, metrics := range totals.Members() {
		total := parseTokens(metrics.Get("usage"))
		before := parseTokens(earlier.Get(model, "usage"))
		if min(total.Input-before.Input, total.CacheRead-before.CacheRead, total.CacheWrite-before.CacheWrite) < 0 {
			before = event.Tokens{} // the totals have started again
		}
		reports = append(reports, event.Usage{Model: strings.Clone(model.Plain()), Tokens: event.Tokens{
			Input:      total.Input - before.Input,
			CacheRead:  total.CacheRead - before.CacheRead,
			CacheWrite: total.CacheWrite - before.CacheWrite,
		}})
	}
	return reports
}

// totalsCarriedOver returns the totals of the previous shutdown, if these go on from them. The output
// tells, since replies log it too: after a total of 100 and replies of 150, a running total is 250.
func totalsCarriedOver(totals jsonv.Value, at store.Offset, c store.Context) jsonv.Value {
	previous, afterPrevious := lastBetween("session.shutdown", store.Span{To: at}, c)
	if previous == "" {
		return ""
	}
	earlier := previous.Get("data", "modelMetrics")
	// A run that crashed in between is in neither total.
	_, run := lastBetween("session.resume", afterPrevious, c)
	running := outputOf(earlier)
	for reply := range linesBetween("assistant.message", run, c) {
		running += reply.Get("data", "outputTokens").Int()
	}
	if outputOf(totals) < running {
		return ""
	}
	return earlier
}

func outputOf(totals jsonv.Value) (output int64) {
	for _, metrics := range totals.Members() {
		output += metrics.Get("usage", "outputTokens").Int()
	}
	return output
}

// lastBetween returns the last line of a type in a span, or "", and what is left of the span after it.
func lastBetween(lineType jsonv.Text, span store.Span, c store.Context) (last jsonv.Value, rest store.Span) {
	for line, at := range linesBetween(lineType, span, c) {
		return line, store.Span{From: at.To, To: span.To}
	}
	return "", span
}

// linesBetween yields the lines of a type in a span, newest first. Unlike a look-back it has no limit, for
// a shutdown that was missed would count twice. Each reads only its own run, so together they cost one pass.
func linesBetween(lineType jsonv.Text, span store.Span, c store.Context) iter.Seq2[jsonv.Value, store.Span] {
	return func(yield func(jsonv.Value, store.Span) bool) {
		for stretch := store.StretchOf(span.To); stretch.N >= store.StretchOf(span.From).N; stretch.N-- {
			for found := range c.History().In(stretch, envelope.OfType(lineType), "") {
				if found.Span.From.Before(span.From) {
					return
				}
				if found.Span.From.Before(span.To) && !yield(found.Line, found.Span) {
					return
				}
			}
		}
	}
}
