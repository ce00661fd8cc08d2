package whole

import (
	"maps"
	"math"
	"slices"

	"acpfs/internal/event"
	"acpfs/internal/jsonfile"
	"acpfs/internal/transcript"
)

// usageFile is usage.json.
type usageFile struct {
	tokenFields
	CostUSD *float64     `json:"costUsd"`
	Replies *int         `json:"replies"`
	Models  []modelUsage `json:"models"`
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

// Usage returns usage.json. recorded is the store's own total, where it keeps one.
func Usage(t *transcript.Transcript, recorded *event.Usage) ([]byte, error) {
	reports, err := transcript.Gather(t, t.Format.Usage)
	if err != nil {
		return nil, err
	}
	var total event.Usage
	if recorded != nil {
		total.CostUSD = recorded.CostUSD
	}
	replies := map[string]event.Usage{}
	for _, report := range reports {
		switch {
		case report.CostUSD != 0:
			total.CostUSD = report.CostUSD
		case report.Reply != "" && report.Tokens.Output >= replies[report.Reply].Tokens.Output:
			replies[report.Reply] = report // early lines can be partial
		}
	}
	models := map[string]event.Tokens{}
	for _, reply := range replies {
		tokens := models[reply.Model]
		tokens.Add(reply.Tokens)
		models[reply.Model] = tokens
		total.Tokens.Add(reply.Tokens)
	}
	if recorded != nil && (len(replies) == 0 || recorded.Tokens.Output > total.Tokens.Output) {
		total.Tokens = recorded.Tokens // the log lacks some replies
	}
	return usageJSON(total, len(replies), models), nil
}

func usageJSON(total event.Usage, replies int, models map[string]event.Tokens) []byte {
	const precision = 1e9 // a sum of prices has noise in its last digits
	known := total.Tokens != event.Tokens{}
	file := usageFile{
		tokenFields: fieldsOf(total.Tokens, known),
		CostUSD:     jsonfile.Known(math.Round(max(0, min(total.CostUSD, precision))*precision) / precision),
		Replies:     jsonfile.Known(replies),
		Models:      []modelUsage{},
	}
	for _, model := range slices.Sorted(maps.Keys(models)) {
		file.Models = append(file.Models, modelUsage{jsonfile.Known(model), fieldsOf(models[model], known)})
	}
	return jsonfile.Document(file)
}
