package copilot

import (
	"cmp"
	"strings"

	"acpfs/internal/base/jsonv"
	"acpfs/internal/event"
	"acpfs/internal/log/decode"
)

// Newer releases log each reply's tokens in a session.usage_record. Older ones have the output in
// the reply's own line, and the input only in the running totals of session.shutdown.

var usageHints = decode.Hints("outputTokens")

func (d decoder) extractUsage(reports []event.Usage, r *decode.Record, c decode.Context) []event.Usage {
	l := lineOf(r.Members())
	agent := l.agent()
	if d.agent != "" && agent != d.agent {
		return reports
	}
	for _, report := range usageIn(r, l, c) {
		if report.Tokens == (event.Tokens{}) {
			continue
		}
		report.At = l.time()
		report.Reply = string(cmp.Or(l.id, l.timestamp)) + "/" + report.Model // a fork's copy keeps the id
		report.IsAgents = agent != d.agent
		report.IsCopy = isCopy(l, headerOf(c))
		reports = append(reports, report)
	}
	return reports
}

// isCopy reports whether a fork has copied a line, which is then older than the fork.
func isCopy(l line, h header) bool {
	isOwn := l.data.Get("usage", "accounting", "sourceSessionId").Str() == h.ID
	return !isOwn && l.time() != 0 && l.time() < h.Started
}

func usageIn(r *decode.Record, l line, c decode.Context) []event.Usage {
	var counts jsonv.Value
	switch l.kind {
	case "session.usage_record":
		counts = l.data.Get("usage")
	case "session.compaction_complete":
		counts = l.data.Get("compactionTokensUsed")
	case "assistant.message":
		counts = l.data
	case "session.shutdown":
		return inputOfRun(r, l, c)
	}
	return []event.Usage{{Model: counts.Get("model").Copy(), Tokens: parseTokens(counts)}}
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
func inputOfRun(r *decode.Record, shutdown line, c decode.Context) []event.Usage {
	if hasRecords := shutdown.data.Get("accountingSnapshot").IsSet(); hasRecords {
		return nil
	}
	earlier := totalsBefore(r, c)
	var reports []event.Usage
	for model, metrics := range shutdown.data.Get("modelMetrics").Members() {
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

// totalsBefore goes beyond the limit of a look-back, or a long run would count earlier ones again.
// The runs of a log do not overlap, so together they cost one pass.
func totalsBefore(r *decode.Record, c decode.Context) jsonv.Value {
	for stretch := decode.StretchOf(r.Span.From); stretch.N >= 0; stretch.N-- {
		for earlier := range c.In(stretch, shutdowns, "") {
			if earlier.Span.From.Before(r.Span.From) {
				return earlier.Line.Get("data", "modelMetrics")
			}
		}
	}
	return ""
}
