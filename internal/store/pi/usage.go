package pi

import (
	"cmp"
	"fmt"

	"acpfs/internal/event"
	"acpfs/internal/log/decode"
)

var usageHints = decode.Hints(`"usage"`)

// extractUsage counts what pi's own totals do: replies, summaries, and what a tool has spent.
func (d decoder) extractUsage(facts []event.Usage, r *decode.Record, _ decode.Context) []event.Usage {
	e := entryOf(r)
	spender := cmp.Or(e.message, r.Line)
	logged := spender.Get("usage")
	tokens := event.Tokens{
		Input:      logged.Get("input").Int(),
		Output:     logged.Get("output").Int(),
		CacheRead:  logged.Get("cacheRead").Int(),
		CacheWrite: logged.Get("cacheWrite").Int(),
	}
	if tokens == (event.Tokens{}) {
		return facts
	}
	if m := parseMessage(e.message); agentsIn(e.name(r), &m) != nil {
		return facts // their own replies count
	}
	return append(facts, event.Usage{
		At:       e.at,
		Reply:    fmt.Sprintf("%s/%d", e.name(r), e.at), // an id is short, and unique only in its log
		Model:    spender.Get("model").Copy(),
		Tokens:   tokens,
		PriceUSD: logged.Get("cost", "total").Float(),
		IsCopy:   d.header.get().isCopy(e.at),
	})
}
