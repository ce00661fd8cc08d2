package cursor

import (
	"cmp"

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
	"The above subagent result is already visible to the user*",
}

// speech is what a user's line holds.
type speech struct {
	query string
	at    event.Time
	// context is what Cursor has put around the query.
	context     []part
	attachments []event.Attachment
	unknown     []jsonv.Value
}

func speechIn(content jsonv.Value) speech {
	var s speech
	texts := []jsonv.Text{content.Text()}
	for block := range content.Items() {
		text := block.Get("text").Text()
		switch block.Get("type").Text() {
		case "text":
			texts = append(texts, text)
		case "query":
			s.query = text.Plain()
		case "context":
			s.context = append(s.context, part{block.Get("name").Str(), text.Plain()})
		case "image":
			s.attachments = append(s.attachments, event.Base64Image(block.Get("mimeType").Text(), block.Get("data").Text()))
		case "file":
			s.attachments = append(s.attachments, event.Attachment{IsDocument: true, Name: block.Get("filename").Text()})
		default:
			s.unknown = append(s.unknown, block)
		}
	}
	s.unwrap(jsonv.Join(texts...).Plain())
	return s
}

func (s *speech) unwrap(text string) {
	if !isWrapped(text) {
		s.query += text
		return
	}
	for _, p := range split(text) {
		switch p.tag {
		case queryTag:
			s.query += p.text
		case timestampTag:
			s.at = parseTime(p.text)
		case reminderTag: // it is for the model alone
		default:
			s.context = append(s.context, p)
		}
	}
}

// user adds the query, and after it the context.
func (d decoder) user(r *store.Record, l store.Line, _ store.Context) {
	s := speechIn(l.Body.Get("content"))
	r.At = cmp.Or(r.At, s.at)
	said := event.Event{Kind: event.Message, Text: jsonv.Escape(s.query), Attachments: s.attachments}
	switch {
	case store.Matches(clientWords, s.query) || l.Body.Get("isInjected").True():
		said.Title = "Cursor"
	case d.isAgent:
		said.Title = "parent"
	default:
		said.Kind = event.Prompt
	}
	if said.Text != "" || said.Attachments != nil {
		r.Add(said)
	}
	for _, p := range s.context {
		r.Add(tool.Remark("Context", jsonv.Escape(p.tag))).Text = jsonv.Escape(p.text)
	}
	for _, block := range s.unknown {
		r.Add(tool.Unrecognised(block.Get("type").Text(), block))
	}
}
