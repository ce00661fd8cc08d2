package codex

import (
	"cmp"
	"fmt"

	"acpfs/internal/base/jsonv"
	"acpfs/internal/event"
	"acpfs/internal/store"
	"acpfs/internal/store/tool"
)

// Newer releases log each reply's tokens in a token_usage_record. All releases keep a running
// total in token_count events, which repeat, may start at another thread's total, and may
// start again from nothing.

var (
	usageHints   = store.Hints("output_tokens")
	usageLines   = linesOfType("token_usage_record", "token_count")
	turnContexts = linesOfType("turn_context")
)

func (d decoder) extractUsage(facts []event.Usage, r *store.Record, c store.Context) []event.Usage {
	if r.Inherited {
		return facts // the source thread has paid for it
	}
	l := envelope.Of(r)
	usage := event.Usage{At: l.Time()}
	switch {
	case l.Type == "token_usage_record":
		usage.Reply = nameOfReply(l.Body)
		usage.Model = l.Body.Get("model").Copy()
		usage.Tokens = parseTokens(l.Body.Get("usage"))
	case l.Type == "event_msg" && l.Body.Get("type").Text() == "token_count":
		usage.Tokens = d.countedAnew(l.Body.Get("info"), c)
		usage.Billing.IsSum = usage.Tokens != parseTokens(l.Body.Get("info", "last_token_usage"))
	}
	if usage.Tokens == (event.Tokens{}) {
		return facts
	}
	usage.IsCopy = d.isCopy(r, l, c)
	if usage.Reply == "" { // this is the same in any copy of the file
		total := parseTokens(l.Body.Get("info", "total_token_usage"))
		usage.Reply = fmt.Sprintf("%s/%d/%d/%d", d.ID, usage.At, total.Input, total.Output)
		usage.Likeness = fmt.Sprintf("%d/%d/%d", total.Input, total.Output, total.CacheRead)
	}
	if usage.Model == "" {
		usage.Model = newest(turnContexts, c).Get("model").Copy()
	}
	return append(facts, usage)
}

// nameOfReply names the reply of a token_usage_record, or returns "". A proxy may give one
// response_id to many replies. Their turns and counts tell them apart, and a fork's copy keeps both.
func nameOfReply(record jsonv.Value) string {
	response := record.Get("response_id").Text()
	if response == "" {
		return ""
	}
	own := parseTokens(record.Get("usage"))
	turnSoFar := parseTokens(record.Get("turn_token_usage"))
	return fmt.Sprint(response, "/", record.Get("turn_id").Text(), "/", own, turnSoFar)
}

// countedAnew returns the tokens of a token_count that no earlier line has counted.
func (d decoder) countedAnew(info jsonv.Value, c store.Context) event.Tokens {
	if !info.Get("total_token_usage").IsObject() {
		return event.Tokens{}
	}
	total := parseTokens(info.Get("total_token_usage"))
	last := parseTokens(cmp.Or(info.Get("last_token_usage"), info.Get("total_token_usage")))
	before, isRecorded := countBefore(last, c)
	isFirst := before == event.Tokens{}
	switch {
	case isRecorded, total == before:
		return event.Tokens{}
	case isFirst && d.ForkOf != "" && newest(turnContexts, c) == "" && newest(turnStarts, c) == "":
		return event.Tokens{} // the total that the thread took over
	case isFirst:
		return last
	}
	growth, hasGrown := subtract(total, before)
	_, holdsLast := subtract(growth, last)
	if hasGrown && (holdsLast || info.Get("last_token_usage") == "") {
		return growth
	}
	return last // the total was reset
}

// countBefore returns the previous running total, unless a record has counted the last reply.
func countBefore(last event.Tokens, c store.Context) (total event.Tokens, isRecorded bool) {
	const mostCounts = 2 // a stale count may lie between a record and its own
	counts := 0
	for earlier := range c.FindAll(usageLines, "") {
		payload := payloadOf(earlier.Line)
		if recorded := payload.Get("usage"); recorded != "" {
			return total, counts == 0 || parseTokens(recorded) == last
		}
		counted := payload.Get("info", "total_token_usage")
		if !counted.IsObject() {
			continue
		}
		if counts == 0 {
			total = parseTokens(counted)
		}
		counts++
		if counts == mostCounts {
			break
		}
	}
	return total, false
}

// subtract returns a less b, and whether a holds all of b.
func subtract(a, b event.Tokens) (rest event.Tokens, holds bool) {
	rest = event.Tokens{
		Input:      a.Input - b.Input,
		Output:     a.Output - b.Output,
		CacheRead:  a.CacheRead - b.CacheRead,
		CacheWrite: a.CacheWrite - b.CacheWrite,
	}
	return rest, min(rest.Input, rest.Output, rest.CacheRead, rest.CacheWrite) >= 0
}

func parseTokens(usage jsonv.Value) event.Tokens {
	cached := usage.Get("cached_input_tokens").Int()
	return event.Tokens{
		Input:      usage.Get("input_tokens").Int() - cached, // Codex counts the cached ones in
		Output:     usage.Get("output_tokens").Int(),
		CacheRead:  cached,
		CacheWrite: usage.Get("cache_write_input_tokens").Int(),
	}
}

// decodeTurnContext marks a change of model.
func decodeTurnContext(r *store.Record, payload jsonv.Value, c store.Context) {
	model := payload.Get("model").Text()
	before := newest(turnContexts, c).Get("model").Text()
	if model != "" && before != "" && model != before {
		r.Add(tool.ModelChanged(model))
	}
}
