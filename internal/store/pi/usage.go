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
	if tokens == (event.Tokens{}) || d.isParents(l) {
		return facts
	}
	if m := parseMessage(r.Member("message")); agentsIn(nameOf(r, l), m) != nil || d.childrenIn(m) != nil {
		return facts // their own replies count
	}
	return append(facts, event.Usage{
		At:       l.Time(),
		Reply:    d.replyName(r, l, tokens),
		Model:    spender.Get("model").Copy(),
		Tokens:   tokens,
		PriceUSD: logged.Get("cost", "total").Float(),
		IsCopy:   isCopy(d.header(), l.Time()),
	})
}

// replyName returns a name that a reply shares with its copies in forks. An entry's id would not do for a
// session's: format 1 has none, and pi makes up new ones for each such file that it opens.
func (d decoder) replyName(r *store.Record, l store.Line, tokens event.Tokens) string {
	asked := r.Member("message").Get("timestamp")
	if d.isAgent || asked == "" { // agents that work side by side may have the same times
		return fmt.Sprintf("%s/%d/%v", string(l.ID), l.Time(), tokens)
	}
	return fmt.Sprintf("%s/%d/%v", string(asked), l.Time(), tokens)
}
