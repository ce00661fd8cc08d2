package whole

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"acpfs/internal/base/jsonfile"
	"acpfs/internal/event"
	"acpfs/internal/log/transcript"
	"acpfs/internal/price"
)

// usageFile is usage.json.
type usageFile struct {
	tokenFields
	CostUSD     *float64     `json:"costUsd"`
	ListCostUSD *float64     `json:"listCostUsd"`
	Replies     *int         `json:"replies"`
	Models      []modelUsage `json:"models"`
}

type modelUsage struct {
	Model *string `json:"model"`
	tokenFields
}

type tokenFields struct {
	Input      *int64 `json:"inputTokens"`
	Output     *int64 `json:"outputTokens"`
	CacheRead  *int64 `json:"cacheReadTokens"`
	CacheWrite *int64 `json:"cacheWriteTokens"`
}

func fieldsOf(tokens event.Tokens, known bool) tokenFields {
	if !known {
		return tokenFields{}
	}
	return tokenFields{&tokens.Input, &tokens.Output, &tokens.CacheRead, &tokens.CacheWrite}
}

// lacksReplies reports whether a store's own total, if it keeps one, shows that its log is incomplete.
func lacksReplies(recorded *event.Usage, logged event.Tokens) bool {
	return recorded != nil && (logged == event.Tokens{} || recorded.Tokens.Output > logged.Output)
}

// Usage returns usage.json. recorded is the store's own total, where it keeps one.
func Usage(t *transcript.Transcript, recorded *event.Usage, prices price.List) ([]byte, error) {
	spent, err := readSpending(t)
	if err != nil {
		return nil, err
	}
	total := event.Usage{CostUSD: spent.costUSD}
	if recorded != nil {
		total.CostUSD = cmp.Or(spent.costUSD, recorded.CostUSD)
	}
	isAnothers := func(r *reply) bool { return r.isCopy() || r.isAgents() }
	replies := slices.DeleteFunc(spent.replies, isAnothers)
	models := map[string]event.Tokens{}
	pricer := newPricer(prices)
	var loggedCost float64
	var listed Spent
	for _, reply := range replies {
		loggedCost += reply.priceUSD
		listed.addReply(reply.tokens, pricer.listCost(reply.report))
		tokens := models[reply.model()]
		tokens.Add(reply.tokens)
		models[reply.model()] = tokens
		total.Tokens.Add(reply.tokens)
	}
	total.CostUSD = cmp.Or(total.CostUSD, loggedCost)
	if lacksReplies(recorded, total.Tokens) {
		total.Tokens = recorded.Tokens
		listed.LacksCost = true // the total names no model
	}
	return usageJSON(total, listed, len(replies), models), nil
}

func usageJSON(total event.Usage, listed Spent, replies int, models map[string]event.Tokens) []byte {
	const precision = 1e9 // a sum of prices has noise in its last digits
	known := total.Tokens != event.Tokens{}
	file := usageFile{
		tokenFields: fieldsOf(total.Tokens, known),
		CostUSD:     jsonfile.Known(math.Round(max(0, min(total.CostUSD, precision))*precision) / precision),
		Replies:     jsonfile.Known(replies),
		Models:      []modelUsage{},
	}
	if listed.HasCost && !listed.LacksCost {
		dollars := listed.Cost.Dollars()
		file.ListCostUSD = &dollars
	}
	for _, model := range slices.Sorted(maps.Keys(models)) {
		file.Models = append(file.Models, modelUsage{jsonfile.Known(model), fieldsOf(models[model], known)})
	}
	return jsonfile.Document(file)
}
