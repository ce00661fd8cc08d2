package acpmux

import (
	"cmp"
	"fmt"

	"acpfs/internal/base/jsonv"
	"acpfs/internal/event"
	"acpfs/internal/store"
)

var usageHints = store.Hints("turn_result")

// extractUsage takes a turn for one reply, since the daemon counts no finer.
func (d *decoder) extractUsage(facts []event.Usage, r *store.Record, _ store.Context) []event.Usage {
	msg := readEnvelope(r)
	if r.Native.Dir != "mux" || r.Native.Kind != "turn_result" || r.Inherited {
		return facts
	}
	tokens := d.parseTokens(msg)
	if tokens == (event.Tokens{}) {
		return facts
	}
	return append(facts, event.Usage{
		At:       r.At,
		Reply:    cmp.Or(msg.Get("turnId").Copy(), fmt.Sprintf("%d@%d", r.Position, r.At)),
		Model:    msg.Get("model").Copy(),
		Tokens:   tokens,
		PriceUSD: msg.Get("costUsd").Float(),
		Billing:  event.Billing{IsSum: true},
		IsCopy:   r.At != 0 && r.At < d.forkedAt, // an older fork has its parent's records as its own
		Likeness: fmt.Sprintf("%d/%d", r.At, tokens.Output),
	})
}

func (h habits) parseTotals(totals jsonv.Value) *event.Usage {
	if !totals.IsObject() {
		return nil
	}
	return &event.Usage{Tokens: h.parseTokens(totals), CostUSD: totals.Get("costUsd").Float()}
}

func (h habits) parseTokens(counts jsonv.Value) event.Tokens {
	tokens := event.Tokens{
		Input:      counts.Get("inputTokens").Int(),
		Output:     counts.Get("outputTokens").Int(),
		CacheRead:  counts.Get("cacheReadTokens").Int(),
		CacheWrite: counts.Get("cacheWriteTokens").Int(),
	}
	includesCache := h.countsCacheAsInput && !counts.Get("inputExcludesCache").True()
	if includesCache && tokens.Input >= tokens.CacheRead {
		tokens.Input -= tokens.CacheRead
	}
	return tokens
}
