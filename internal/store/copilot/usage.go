package copilot

import (
	"cmp"
	"strings"

	"acpfs/internal/base/jsonv"
	"acpfs/internal/event"
	"acpfs/internal/store"
)

// Newer releases log each reply's tokens in a session.usage_record. Older ones have the output in
// the reply's own line, and the input only in the totals of session.shutdown.

func (d decoder) recordedUsage(_ *store.Record, l store.Line, c store.Context) []event.Usage {
	return d.report(l, c, usageIn(l.Body.Get("usage"), l, c))
}

func (d decoder) compactionUsage(_ *store.Record, l store.Line, c store.Context) []event.Usage {
	return d.report(l, c, usageIn(l.Body.Get("compactionTokensUsed"), l, c))
}

func (d decoder) replyUsage(_ *store.Record, l store.Line, c store.Context) []event.Usage {
	return d.report(l, c, usageIn(l.Body, l, c))
}

func (d decoder) runUsage(r *store.Record, l store.Line, c store.Context) []event.Usage {
	reports := d.report(l, c, inputOfRun(r, l, c)...)
	for i := range reports {
		reports[i].Reply += "/" + reports[i].Model // the line has a total for each
		reports[i].Billing.IsSum = true
	}
	return append(d.earlierRepliesUsage(r, l, c), reports...)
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
		report.Reply = strings.Clone(string(cmp.Or(l.ID, l.Timestamp.Text()))) // a fork's copy keeps the id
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

// parseTokens also reads the keys of a compaction in release 1.0.10: input, output and cachedInput.
func parseTokens(counts jsonv.Value) event.Tokens {
	tokens := event.Tokens{
		Output:     cmp.Or(counts.Get("outputTokens"), counts.Get("output")).Int(),
		CacheRead:  cmp.Or(counts.Get("cacheReadTokens"), counts.Get("cachedInput")).Int(),
		CacheWrite: counts.Get("cacheWriteTokens").Int(),
	}
	withCache := cmp.Or(counts.Get("inputTokens"), counts.Get("input")).Int()
	tokens.Input = max(withCache-tokens.CacheRead-tokens.CacheWrite, 0)
	return tokens
}
