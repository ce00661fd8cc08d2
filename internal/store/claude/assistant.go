package claude

import (
	"slices"
	"strings"

	"acpfs/internal/base/jsonv"
	"acpfs/internal/event"
	"acpfs/internal/store"
	"acpfs/internal/store/tool"
)

// isSynthetic reports whether the client wrote a reply in the model's place.
func (l *line) isSynthetic() bool { return l.message.Get("model").Text().HasPrefix("<synthetic>") }

func decodeAssistant(r *store.Record, l *line) {
	id := l.message.Get("id").Text()
	for b := range l.blocks {
		switch {
		case b.kind.HasSuffix("tool_use"):
			decodeCall(r, l, &b)
		case b.kind.HasSuffix("_tool_result"):
			r.Add(serverResult(&b))
		case b.kind == "text", b.kind == "thinking":
			decodeReply(r, l, id, &b)
		default:
			addUnrecognised(r, &b)
		}
	}
}

func decodeReply(r *store.Record, l *line, id jsonv.Text, b *block) {
	switch {
	case isBlank(b.text), b.text.Is(noContent):
	case l.isSynthetic() && slices.ContainsFunc(placeholders, b.text.Is):
	case l.failedToAsk:
		r.Add(tool.Error(b.text))
	case l.isSynthetic():
		r.Add(remark("Notice", b.text))
	case b.kind == "thinking":
		r.Add(event.Event{Kind: event.Thought, ID: id, Text: b.text})
	default:
		r.Add(event.Event{Kind: event.Answer, ID: id, Text: b.text})
	}
}

func isBlank(text jsonv.Text) bool {
	return len(text) < 16 && strings.TrimSpace(text.Plain()) == ""
}

func decodeCall(r *store.Record, l *line, b *block) {
	call := r.Add(event.Event{Kind: event.Call, ID: b.id, Status: event.Running})
	tool.Claude.Describe(call, b.name, b.input)
	if b.name == "Task" && l.release.HasPrefix("1.") {
		call.Trajectory.ID = plainName(b.id.Plain()) // an inline agent has no id of its own
	}
}

// serverResult reads the result of a tool that the vendor runs, such as the advisor or web search.
func serverResult(b *block) event.Event {
	e := event.Event{Kind: event.Update, ID: b.id, Status: event.Completed, Change: event.ReplaceOutput}
	for part := range blocksOf(b.content) {
		part.addTo(&e)
		if b.failed || part.kind.HasSuffix("_error") {
			e.Status = event.Failed
		}
	}
	if b.kind == "advisor_tool_result" {
		e.Style = event.Quoted
	}
	return e
}

func addUnrecognised(r *store.Record, b *block) {
	if !omitted.HasType(b.kind) {
		r.Add(tool.Unrecognised(b.kind, b.logged))
	}
}
