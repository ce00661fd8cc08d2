package copilot

import (
	"cmp"
	"strings"

	"acpfs/internal/base/jsonv"
	"acpfs/internal/event"
	"acpfs/internal/store"
)

// Newer releases log each reply's tokens in a session.usage_record. Older ones have the output in
// the reply's own line, and the input only in the running totals of session.shutdown.

func (d decoder) recordedUsage(_ *store.Record, l store.Line, c store.Context) []event.Usage {
	return d.report(l, c, usageIn(l.Body.Get("usage")))
}

func (d decoder) compactionUsage(_ *store.Record, l store.Line, c store.Context) []event.Usage {
	return d.report(l, c, usageIn(l.Body.Get("compactionTokensUsed")))
}

func (d decoder) replyUsage(_ *store.Record, l store.Line, c store.Context) []event.Usage {
	return d.report(l, c, usageIn(l.Body))
}

func (d decoder) runUsage(r *store.Record, l store.Line, c store.Context) []event.Usage {
	return d.report(l, c, inputOfRun(r, l, c)...)
}

func usageIn(counts jsonv.Value) event.Usage {
	return event.Usage{Model: counts.Get("model").Copy(), Tokens: parseTokens(counts)}
}

// report says whose tokens a line counts. A session has those of its subagents too.
func (d decoder) report(l store.Line, c store.Context, counts ...event.Usage) []event.Usage {
	agent := agentOf(l)
	if d.agent != "" && agent != d.agent {
		return nil
	}
	var reports []event.Usage
	for _, report := range counts {
		if report.Tokens == (event.Tokens{}) {
			continue
		}
		report.At = l.Time()
		report.Reply = string(cmp.Or(l.ID, l.Timestamp.Text())) + "/" + report.Model // a fork's copy keeps the id
		report.IsAgents = agent != d.agent
		report.IsCopy = isCopy(l, headerOf(c))
		reports = append(reports, report)
	}
	return reports
}

// isCopy reports whether a fork has copied a line, which is then older than the fork.
func isCopy(l store.Line, h header) bool {
	isOwn := l.Body.Get("usage", "accounting", "sourceSessionId").Str() == h.ID
	return !isOwn && l.Time() != 0 && l.Time() < h.Started
}

func parseTokens(counts jsonv.Value) event.Tokens {
	tokens := event.Tokens{
		Output:     counts.Get("outputTokens").Int(),
		CacheRead:  counts.Get("cacheReadTokens").Int(),
		CacheWrite: counts.Get("cacheWriteTokens").Int(),
	}
	tokens.Input = max(counts.Get("inputTokens").Int()-tokens.CacheRead-tokens.CacheWrite, 0)
	return tokens
}

// inputOfRun returns by how much an older release's totals of input have grown since the last shutdown.
func inputOfRun(r *store.Record, shutdown store.Line, c store.Context) []event.Usage {
	if hasRecords := shutdown.Body.Get("accountingSnapshot").IsSet(); hasRecords {
		return nil
	}
	earlier := totalsBefore(r, c)
	var reports []event.Usage
	for model, metrics := range shutdown.Body.Get("modelMetrics").Members() {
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

// totalsBefore returns the totals of the last shutdown, however far back: if it were missed, its tokens
// would count twice. Each shutdown reads only as far as the one before, so together they cost one pass.
func totalsBefore(r *store.Record, c store.Context) jsonv.Value {
	for stretch := store.StretchOf(r.Span.From); stretch.N >= 0; stretch.N-- {
		for earlier := range c.History().In(stretch, envelope.OfType("session.shutdown"), "") {
			if earlier.Span.From.Before(r.Span.From) {
				return earlier.Line.Get("data", "modelMetrics")
			}
		}
	}
	return ""
}
