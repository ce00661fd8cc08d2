package opencode

import (
	"strings"

	"acpfs/internal/base/jsonv"
	"acpfs/internal/event"
	"acpfs/internal/store"
	"acpfs/internal/store/tool"
	"acpfs/safeopen"
)

// isTyped reports whether a part of a user message is words that the client did not add.
func isTyped(data jsonv.Value) bool {
	return data.Get("type").Text() == "text" && !data.Get("synthetic").True() && !data.Get("ignored").True()
}

func (d decoder) prompt(r *store.Record, _ store.Line, _ store.Context) {
	said := event.Event{Kind: event.Prompt}
	if d.isSubagent {
		said = event.Event{Kind: event.Message, Title: "parent"}
	}
	if r.Line.Get("midTurn").True() {
		said.Arrival = event.MidTurn
	}
	var others []event.Event
	for data := range r.Line.Get("parts").Items() {
		switch kind := data.Get("type").Text(); {
		case isTyped(data):
			said.AddText(data.Get("text").Text())
		case kind == "file":
			said.Attachments = append(said.Attachments, attachmentOf(data))
		case kind == "text" && isFileContext(data.Get("text").Text()), omitted.HasType(kind):
		default:
			others = append(others, eventOfAddedPart(kind, data))
		}
	}
	if said.Text != "" || said.Attachments != nil {
		r.Add(said)
	}
	r.Events = append(r.Events, others...)
}

// isFileContext tells what the client adds for the model to an @file or a ! command.
func isFileContext(text jsonv.Text) bool {
	return text == userCommandNote || text.HasPrefix(readNote) || text.HasPrefix("<path>") || text.HasPrefix("<file>")
}

func eventOfAddedPart(kind jsonv.Text, data jsonv.Value) event.Event {
	text := data.Get("text").Text()
	switch {
	case kind == "text" && text.HasPrefix(`<task id="`):
		return agentNews(text.Plain())
	case kind == "text":
		if text.HasPrefix("<system-reminder>") && text.HasSuffix("</system-reminder>") {
			text = unwrapped(text, "system-reminder")
		}
		return event.Event{Kind: event.Message, Title: "OpenCode", Text: text}
	case kind == "compaction":
		notice := event.Event{Kind: event.Notice, Topic: event.Compaction, Title: "Compacted"}
		if data.Get("auto").True() {
			notice.Detail = "automatic"
		}
		return notice
	case kind == "subtask":
		return event.Event{
			Kind: event.Notice, Topic: event.UserCommand, Title: "User ran", Subject: data.Get("command").Text(),
			Detail: data.Get("description").Text(), Text: data.Get("prompt").Text(), Style: event.Quoted,
		}
	}
	return tool.Unrecognised(kind, data)
}

// agentNews reads the prompt that tells of a background subagent's end.
func agentNews(text string) event.Event {
	news := event.Event{
		Kind: event.Notice, Topic: event.AgentNews, Title: "Agent", Verb: "ended", Style: event.Quoted,
		Detail: jsonv.Escape(tool.Element(text, "summary")),
		Text:   unwrapped(jsonv.Escape(text), "task_result", "task_error"),
	}
	if id := tool.Between(text, `<task id="`, `"`); safeopen.IsPlainName(id) {
		news.Trajectory = event.AgentTrajectory(id)
	}
	return news
}

// unwrapped returns what is inside the first of some elements that a text has, or else the text.
// The element runs to its last closing tag, since what it holds is not escaped.
func unwrapped(text jsonv.Text, names ...string) jsonv.Text {
	for _, name := range names {
		_, rest, isOpened := strings.Cut(string(text), "<"+name+">")
		end := strings.LastIndex(rest, "</"+name+">")
		if isOpened && end >= 0 {
			return jsonv.Text(strings.TrimPrefix(rest[:end], `\n`))
		}
	}
	return text
}
