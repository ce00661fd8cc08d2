package copilot

import (
	"cmp"
	"strings"

	"acpfs/internal/base/jsonv"
	"acpfs/internal/event"
	"acpfs/internal/store"
	"acpfs/internal/store/tool"
)

func (decoder) userCommand(r *store.Record, l store.Line, _ store.Context) {
	r.Add(tool.UserRan(l.Body.Get("arguments", "command").Text(), ""))
}

func (decoder) agentEnd(r *store.Record, l store.Line, _ store.Context) {
	if l.Body.Get("cancelled").True() {
		r.Add(tool.Interrupted())
	} else {
		r.Add(event.Event{Kind: event.TurnEnd})
	}
}

func (decoder) abort(r *store.Record, _ store.Line, _ store.Context) { r.Add(tool.Interrupted()) }

func (decoder) failure(r *store.Record, l store.Line, _ store.Context) {
	r.Add(errorNotice("Error", l.Body))
}

func (decoder) warning(r *store.Record, l store.Line, _ store.Context) {
	r.Add(tool.Notice(event.Remark, "Warning", l.Body.Get("message").Text()))
}

func (decoder) info(r *store.Record, l store.Line, _ store.Context) { r.Add(infoNotice(l.Body)) }

func (decoder) clearing(r *store.Record, _ store.Line, _ store.Context) {
	r.Add(tool.Remark("Context cleared", ""))
}

func (decoder) handoff(r *store.Record, l store.Line, _ store.Context) {
	r.Add(tool.Notice(event.Remark, "Handed over from another session", l.Body.Get("summary").Text()))
}

// schedule shows a prompt that /every or /after will send.
func (decoder) schedule(r *store.Record, l store.Line, _ store.Context) {
	r.Add(tool.Notice(event.Remark, "Scheduled", l.Body.Get("prompt").Text()))
}

func (decoder) modelChange(r *store.Record, l store.Line, _ store.Context) {
	before := l.Body.Get("previousModel").Text()
	after := l.Body.Get("newModel").Text()
	if before != "" && before != after {
		r.Add(tool.ModelChanged(after))
	}
}

func (decoder) compaction(r *store.Record, l store.Line, _ store.Context) {
	if l.Body.Get("success") == "false" {
		r.Add(errorNotice("Compaction failed", l.Body))
	} else {
		r.Add(tool.Compacted(withoutSummaryTags(l.Body.Get("summaryContent").Text())))
	}
}

func errorNotice(title jsonv.Text, data jsonv.Value) event.Event {
	text := cmp.Or(data.Get("message"), data.Get("error", "message"), data.Get("error")).Text()
	return event.Event{Kind: event.Notice, Topic: event.Error, Title: title, Text: text}
}

func infoNotice(data jsonv.Value) event.Event {
	message := data.Get("message").Text()
	switch data.Get("infoType").Text() {
	case "rewind":
		e := tool.Notice(event.Rewind, "Rewound", message)
		e.Detail = "the client has deleted the abandoned turns"
		return e
	case "fork":
		return tool.Notice(event.Remark, "Forked", message)
	}
	return tool.Notice(event.Remark, "Note", message)
}

// withoutSummaryTags drops the lines of a summary that only open or close one of its parts.
func withoutSummaryTags(summary jsonv.Text) jsonv.Text {
	var kept strings.Builder
	for text := range strings.Lines(summary.Plain()) {
		tag := strings.TrimSpace(text)
		switch name := strings.Trim(tag, "</>"); {
		case strings.HasPrefix(tag, "<checkpoint_title>"):
			kept.WriteString(strings.NewReplacer("<checkpoint_title>", "", "</checkpoint_title>", "").Replace(text))
		case name != tag && store.Matches(summaryParts, name):
			kept.WriteString("\n")
		default:
			kept.WriteString(text)
		}
	}
	return jsonv.Escape(strings.Trim(kept.String(), "\n"))
}

var summaryParts = []string{"overview", "history", "work_done", "technical_details", "important_files", "next_steps"}
