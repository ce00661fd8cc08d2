package copilot

import (
	"slices"

	"acpfs/internal/base/jsonv"
	"acpfs/internal/event"
	"acpfs/internal/store"
)

// Up to release 1.0.40 a reply does not name its model. It counts under the last one that the log
// has named for its agent. But a subagent's is not named beforehand, nor is a change at a resume.
// So the next result or shutdown, which do name it, report those replies again.

// modelKeys says where each type of line names a model.
var modelKeys = map[jsonv.Text]jsonv.Text{
	"session.start":              "selectedModel",
	"session.resume":             "selectedModel",
	"session.model_change":       "newModel",
	"session.auto_mode_resolved": "chosenModel",
	"session.shutdown":           "currentModel",
	"assistant.message":          "model",
	"tool.execution_complete":    "model",
	"subagent.completed":         "model",
}

func modelIn(l store.Line) jsonv.Value {
	if key, namesOne := modelKeys[l.Type]; namesOne {
		return l.Body.Get(key)
	}
	return ""
}

// modelMentions are the lines that name a model, under their agents.
var modelMentions = store.LinesBy(func(keys []jsonv.Text, line jsonv.Value) []jsonv.Text {
	if l := envelope.Parse(line); modelIn(l).Text() != "" {
		return append(keys, agentOf(l))
	}
	return keys
}, `odel"`)

// modelBefore returns the model that was last named for a line's agent, or "".
func modelBefore(l store.Line, c store.Context) string {
	mention := c.Find(modelMentions, agentOf(l))
	return modelIn(envelope.Parse(mention.Line)).Copy()
}

// earlierRepliesUsage reports again the replies since the last mention of a model, under this line's.
func (d decoder) earlierRepliesUsage(_ *store.Record, l store.Line, c store.Context) []event.Usage {
	model := modelIn(l).Copy()
	if model == "" {
		return nil
	}
	agent := agentOf(l)
	unnamed := store.Query{Index: replies, Key: agent, Since: c.Find(modelMentions, agent).Span.To}
	var reports []event.Usage
	for earlier := range c.History().LookBack(unnamed) {
		reply := envelope.Parse(earlier.Line)
		usage := event.Usage{Model: model, Tokens: parseTokens(reply.Body)}
		reports = append(reports, d.report(reply, c, usage)...)
	}
	slices.Reverse(reports)
	return reports
}

// usageIn reads the counts of a line, which may leave out their model.
func usageIn(counts jsonv.Value, l store.Line, c store.Context) event.Usage {
	usage := event.Usage{Model: counts.Get("model").Copy(), Tokens: parseTokens(counts)}
	if usage.Model == "" && usage.Tokens != (event.Tokens{}) {
		usage.Model = modelBefore(l, c)
	}
	return usage
}
