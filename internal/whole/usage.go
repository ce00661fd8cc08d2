package whole

import (
	"maps"
	"slices"
	"strconv"

	"acpfs/internal/event"
	"acpfs/internal/jsonv"
	"acpfs/internal/store"
)

// Usage returns usage.json. recorded is the store's own total, where it keeps one.
func Usage(t *store.Transcript, recorded *event.Usage) ([]byte, error) {
	reports, err := store.Gather(t, store.WantUsage, "usage", 160, func(reports []event.Usage, record *store.Record) []event.Usage {
		switch last := len(reports) - 1; {
		case record.Usage == event.Usage{}:
		case last >= 0 && reports[last] == record.Usage: // every line of a reply repeats it
		default:
			return append(reports, record.Usage)
		}
		return reports
	})
	if err != nil {
		return nil, err
	}
	total, replies := event.Usage{}, map[string]event.Usage{}
	if recorded != nil {
		total = *recorded
	}
	for _, report := range reports {
		switch {
		case report.CostUSD != 0:
			total.CostUSD = report.CostUSD
		case report.Cumulative && len(replies) == 0: // later ones count the replies again
			total.Tokens = report.Tokens
		case report.Reply != "" && report.Tokens.Output >= replies[report.Reply].Tokens.Output: // early lines can be partial
			replies[report.Reply] = report
		}
	}
	models := map[string]event.Tokens{}
	for _, reply := range replies {
		tokens := models[reply.Model]
		tokens.Add(reply.Tokens)
		total.Tokens.Add(reply.Tokens)
		models[reply.Model] = tokens
	}
	return usageJSON(total, len(replies), models), nil
}

func usageJSON(total event.Usage, replies int, models map[string]event.Tokens) []byte {
	var b jsonv.Builder
	tokens := func(t event.Tokens) {
		known := total.Tokens != event.Tokens{}
		b.Number("inputTokens", t.Input, known)
		b.Number("outputTokens", t.Output, known)
		b.Number("cacheReadTokens", t.CacheRead, known)
		b.Number("cacheWriteTokens", t.CacheWrite, known)
	}
	b.Object("", func() {
		tokens(total.Tokens)
		if total.CostUSD == 0 {
			b.Value("costUsd", jsonv.Null)
		} else {
			b.Value("costUsd", jsonv.Value(strconv.FormatFloat(total.CostUSD, 'g', 10, 64)))
		}
		b.Number("replies", int64(replies), replies > 0)
		b.Array("models", func() {
			for _, model := range slices.Sorted(maps.Keys(models)) {
				b.Object("", func() {
					b.String("model", model)
					tokens(models[model])
				})
			}
		})
	})
	return b.Document()
}
