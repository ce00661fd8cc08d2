package claude

import (
	"cmp"

	"acpfs/internal/decode"
	"acpfs/internal/event"
)

var usageHints = decode.Hints("output_tokens", "totalCostUSD")

func (o owner) extractUsage(reports []event.Usage, r *decode.Record, _ decode.Context) []event.Usage {
	var usage event.Usage
	l := o.read(r)
	switch {
	case l.kind == "cost-state":
		usage.CostUSD = r.Line.Get("totalCostUSD").Float()
	case l.kind == "assistant" && !l.failedToAsk:
		usage = usageOfReply(&l)
	}
	isRepeat := len(reports) > 0 && reports[len(reports)-1] == usage // as on every line of a reply
	if isRepeat || usage == (event.Usage{}) {
		return reports
	}
	return append(reports, usage)
}

// usageOfReply returns the zero Usage for a line that counts no tokens.
func usageOfReply(l *line) event.Usage {
	tokens := l.message.Get("usage")
	if tokens.Get("output_tokens") == "" {
		return event.Usage{}
	}
	return event.Usage{
		Reply: string(cmp.Or(l.message.Get("id").Text(), l.uuid).Clone()),
		Model: l.message.Get("model").Copy(),
		Tokens: event.Tokens{
			Input:      tokens.Get("input_tokens").Int(),
			Output:     tokens.Get("output_tokens").Int(),
			CacheRead:  tokens.Get("cache_read_input_tokens").Int(),
			CacheWrite: tokens.Get("cache_creation_input_tokens").Int(),
		},
	}
}
