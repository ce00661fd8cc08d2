package cursor

import (
	"acpfs/internal/base/jsonv"
	"acpfs/internal/event"
	"acpfs/internal/store"
	"acpfs/internal/store/tool"
)

const (
	queryTag     = "user_query"
	timestampTag = "timestamp"
	reminderTag  = "system_reminder"
)

// clientWords start what Cursor itself says in the person's place.
var clientWords = []string{
	"Your previous response was interrupted. Continue*",
	"Briefly inform the user about the task result*",
	"Perform any necessary follow-up actions*",
}

func (d decoder) user(r *store.Record, l store.Line, _ store.Context) {
	content := l.Body.Get("content")
	texts := []jsonv.Text{content.Text()}
	var others []event.Event
	for block := range content.Items() {
		if blockType := block.Get("type").Text(); blockType == "text" {
			texts = append(texts, block.Get("text").Text())
		} else {
			others = append(others, tool.Unrecognised(blockType, block))
		}
	}
	d.addText(r, jsonv.Join(texts...).Plain())
	r.Events = append(r.Events, others...)
}

// addText adds the query, and after it the context that Cursor has put around it.
func (d decoder) addText(r *store.Record, text string) {
	if !isWrapped(text) {
		d.addSpeech(r, text)
		return
	}
	var context []event.Event
	for _, p := range split(text) {
		switch p.tag {
		case queryTag:
			d.addSpeech(r, p.text)
		case timestampTag:
			r.At = parseTime(p.text)
		case reminderTag: // it is for the model alone
		default:
			context = append(context, contextNotice(p))
		}
	}
	r.Events = append(r.Events, context...)
}

func contextNotice(p part) event.Event {
	e := tool.Remark("Context", jsonv.Escape(p.tag))
	e.Text = jsonv.Escape(p.text)
	return e
}

func (d decoder) addSpeech(r *store.Record, text string) {
	if text == "" {
		return
	}
	e := event.Event{Kind: event.Message, Text: jsonv.Escape(text)}
	switch {
	case store.Matches(clientWords, text):
		e.Title = "Cursor"
	case d.isAgent:
		e.Title = "parent"
	default:
		e.Kind = event.Prompt
	}
	r.Add(e)
}
