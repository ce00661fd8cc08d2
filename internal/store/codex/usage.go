package codex

import (
	"acpfs/internal/decode"
	"acpfs/internal/event"
	"acpfs/internal/jsonv"
)

var usageHints = decode.Hints("output_tokens")

func (d decoder) extractUsage(facts []event.Usage, r *decode.Record, _ decode.Context) []event.Usage {
	if r.Inherited {
		return facts // the source thread has paid for it
	}
	l := parseLine(r.Line)
	if d.isCopy(r, l) {
		return facts
	}
	switch {
	case l.kind == "token_usage_record":
		return append(facts, event.Usage{
			Reply:  l.payload.Get("response_id").Copy(),
			Model:  l.payload.Get("model").Copy(),
			Tokens: parseTokens(l.payload.Get("usage")),
		})
	case l.kind == "event_msg" && l.payload.Get("type").Text() == "token_count":
		if total := l.payload.Get("info", "total_token_usage"); total.IsObject() {
			return append(facts, event.Usage{Tokens: parseTokens(total), Cumulative: true})
		}
	}
	return facts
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
