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
	if r.Line.Get("undelivered").True() {
		said.Arrival = event.Undelivered
	}
	var others []event.Event
	for data := range r.Line.Get("parts").Items() {
		switch kind := data.Get("type").Text(); {
		case isTyped(data):
			said.AddText(d.withoutPreface(data.Get("text").Text()))
		case kind == "file":
			said.Attachments = append(said.Attachments, attachmentOf(data))
		case kind == "text" && isRepeat(data.Get("text").Text()), omitted.HasType(kind):
		default:
			others = append(others, eventOfAddedPart(kind, data))
		}
	}
	if said.Text != "" || said.Attachments != nil {
		r.Add(said)
	}
	r.Events = append(r.Events, others...)
}

// withoutPreface takes off the line that release 2 puts before a subagent's task.
func (d decoder) withoutPreface(text jsonv.Text) jsonv.Text {
	if task, hasPreface := strings.CutPrefix(string(text), subagentNote+`\n`); hasPreface && d.isSubagent {
		return jsonv.Text(task)
	}
	return text
}

// isRepeat tells what the client adds for the model to an @file or a ! command.
func isRepeat(text jsonv.Text) bool {
	isOfCommand := text == userCommandNote || text.HasPrefix(usersShellNote)
	return isOfCommand || text.HasPrefix(readNote) || text.HasPrefix("<path>") || text.HasPrefix("<file>")
}

func eventOfAddedPart(kind jsonv.Text, data jsonv.Value) event.Event {
	text := data.Get("text").Text()
	switch source := data.Get("metadata", "source").Text(); {
	case kind == "text" && source == "shell":
		return shellNews(data)
	case kind == "text" && source == "subagent":
		return agentNews(data.Get("metadata", "childID").Str(), data.Get("description").Text(), tagged(text, "subagent"))
	case kind == "text" && text.HasPrefix(`<task id="`):
		id, summary := tool.Between(text.Plain(), `<task id="`, `"`), tool.Element(text.Plain(), "summary")
		return agentNews(id, jsonv.Escape(summary), unwrapped(text, "task_result", "task_error"))
	case kind == "text":
		if text.HasPrefix("<system-reminder>") && text.HasSuffix("</system-reminder>") {
			text = unwrapped(text, "system-reminder")
		}
		return event.Event{Kind: event.Message, Title: "OpenCode", Text: text}
	case kind == "compaction":
		return compactionOf(data)
	case kind == "idle" && data.Get("outcome").Text() == "interrupted":
		return tool.Interrupted()
	case kind == "idle" && data.Get("outcome").Text() == "failed":
		return tool.Error(data.Get("error", "message").Text())
	case kind == "model-switched":
		return tool.ModelChanged(data.Get("model", "id").Text())
	case kind == "location-switched":
		return tool.Remark("Moved to", data.Get("location", "directory").Text())
	case kind == "subtask":
		return event.Event{
			Kind: event.Notice, Topic: event.UserCommand, Title: "User ran", Subject: data.Get("command").Text(),
			Detail: data.Get("description").Text(), Text: data.Get("prompt").Text(), Style: event.Quoted,
		}
	}
	return tool.Unrecognised(kind, data)
}

// compactionOf has the summary only in release 2. In release 1 that is the next reply.
func compactionOf(data jsonv.Value) event.Event {
	notice := tool.Compacted(data.Get("summary").Text())
	if data.Get("auto").True() {
		notice.Detail = "automatic"
	}
	return notice
}

// agentNews tells of a background subagent's end.
func agentNews(id string, summary, answer jsonv.Text) event.Event {
	news := tool.Notice(event.AgentNews, "Agent", answer)
	news.Verb, news.Detail = "ended", summary
	if safeopen.IsPlainName(id) {
		news.Trajectory = event.AgentTrajectory(id)
	}
	return news
}

// tagged returns what release 2 has put between a line <name …> and a last line </name>, or else the text.
func tagged(text jsonv.Text, name string) jsonv.Text {
	if !text.HasPrefix("<"+name+" ") || !text.HasSuffix("</"+name+">") {
		return text
	}
	_, rest, isOpened := strings.Cut(text.Plain(), "\">\n")
	end := strings.LastIndex(rest, "</"+name+">")
	if !isOpened || end < 0 {
		return text
	}
	return jsonv.Escape(strings.TrimSuffix(rest[:end], "\n"))
}

// unwrapped returns what is inside the first of some elements that a text has, or else the text.
// The element runs to its last closing tag, since what it holds is not escaped.
func unwrapped(text jsonv.Text, names ...string) jsonv.Text {
	text = text.Usual()
	for _, name := range names {
		_, rest, isOpened := strings.Cut(string(text), "<"+name+">")
		end := strings.LastIndex(rest, "</"+name+">")
		if isOpened && end >= 0 {
			return jsonv.Text(strings.TrimPrefix(rest[:end], `\n`))
		}
	}
	return text
}
