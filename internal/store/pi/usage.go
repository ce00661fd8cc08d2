package pi

import (
	"cmp"
	"fmt"

	"acpfs/internal/event"
	"acpfs/internal/store"
)

var usageHints = store.Hints(`"usage"`)

// extractUsage counts what pi's own totals do: replies, summaries, and what a tool has spent.
func (d decoder) extractUsage(facts []event.Usage, r *store.Record, _ store.Context) []event.Usage {
	l := envelope.Of(r)
	spender := cmp.Or(r.Member("message"), r.Line)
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
	if m := parseMessage(r.Member("message")); agentsIn(nameOf(r, l), &m) != nil {
		return facts // their own replies count
	}
	return append(facts, event.Usage{
		At:       l.Time(),
		Reply:    fmt.Sprintf("%s/%d", nameOf(r, l), l.Time()), // an id is short, and unique only in its log
		Model:    spender.Get("model").Copy(),
		Tokens:   tokens,
		PriceUSD: logged.Get("cost", "total").Float(),
		IsCopy:   isCopy(d.header(), l.Time()),
	})
}
