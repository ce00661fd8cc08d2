package acpmux

import (
	"cmp"
	"strings"

	"acpfs/internal/base/jsonv"
	"acpfs/internal/event"
	"acpfs/internal/store"
)

func isSteer(msg jsonv.Value) bool { return msg.Get("steer").True() }

func decodePrompt(r *store.Record, msg jsonv.Value, c store.Context) {
	e := parseSpeech(msg)
	e.Resets = e.Arrival == event.AsTurn // calls stay open across a steer
	if e.Kind == event.Message {
		r.Native = event.Native{} // as logged, it would pass for the person's
	}
	markRepeat(&e, waitingRecord(r, msg, c))
	r.Add(e)
}

// parseSpeech reads words to the agent, whether they were sent or only queued.
func parseSpeech(msg jsonv.Value) event.Event {
	e := event.Event{Kind: event.Prompt}
	var from sender
	var isPreview bool
	for key, value := range msg.Members() {
		switch {
		case key == "text":
			e.Text = value.Text()
		case key == "steer" && value.True():
			e.Arrival = event.MidTurn
		case key == "bodyLeftOut":
			isPreview = value.IsSet()
		case key == "_meta":
			from.meta = value
		case key == "promptId":
			from.promptID = value.Text()
		case key == "fromAgent":
			from.agent = value.Text()
		case key == "images":
			for image := range value.Items() {
				e.Attachments = append(e.Attachments, parseAttachment(image))
			}
		case key == "inlineParts":
			e.Attachments = appendParts(e.Attachments, value)
		}
	}
	from.attribute(&e)
	if isPreview {
		e.Detail = remarks(e.Detail, "only the start was logged")
	}
	return e
}

func parseAttachment(part jsonv.Value) event.Attachment {
	return event.Attachment{Type: part.Get("mimeType").Text(), Name: part.Get("name").Text(), Bytes: part.Get("size").Int()}
}

// appendParts adds what was sent with a prompt and is not among its images, such as a PDF.
func appendParts(attachments []event.Attachment, parts jsonv.Value) []event.Attachment {
	for part := range parts.Items() {
		described := parseAttachment(part)
		switch part.Get("kind").Text() {
		case "text", "pasted": // the prompt's text has these
		case "image":
			if part.Get("persisted") == "false" {
				attachments = append(attachments, described)
			}
		default:
			described.IsDocument = true
			attachments = append(attachments, described)
		}
	}
	return attachments
}

// sender is what a record says of who sent its words.
type sender struct {
	meta     jsonv.Value
	promptID jsonv.Text
	agent    jsonv.Text // only in the queue's records
}

// chiefPrefix starts the id of each prompt from the Chief, an agent that hands out tasks.
const chiefPrefix = "optchat-"

// attribute names the sender of words that the session's own person did not type.
func (s sender) attribute(e *event.Event) {
	provenance := s.meta.Get("provenance")
	text := func(key jsonv.Text) jsonv.Text { return provenance.Get(key).Text() }
	name := cmp.Or(text("fromShortName"), text("fromName"), text("from"))
	switch text("kind") {
	case "person_message":
		e.Detail = labelled("from ", cmp.Or(text("fromName"), name))
	case "agent_message", "session_message", "subsession_message", "lane_report", "task_result":
		e.Title = cmp.Or(name, "another agent")
	case "agent_digest", "notice", "who_else", "unverified":
		e.Title = cmp.Or(provenance.Get("program", "name").Text(), "an agent or a program")
	case "inbox_digest", "inbox_notice", "turn_cap", "auto_resume", "cache_compact", "subagent_retry":
		e.Title = "acpmux"
	default:
		switch {
		case s.meta.Get("lineOrigin").IsSet():
			e.Title = "Claude Code"
		case s.promptID.HasPrefix(chiefPrefix):
			e.Title = "Chief"
		default:
			e.Title = s.agent
		}
	}
	if e.Title != "" {
		e.Kind = event.Message
	}
}

// decodeAgentMessage shows what this session sent. What it received is also a user_message.
func decodeAgentMessage(r *store.Record, msg jsonv.Value) {
	if target := msg.Get("_acpmuxTarget").Text(); target != "" {
		e := quotation("Sent to", msg.Get("text").Text())
		e.Subject = target
		r.Add(e)
	}
}

// labelled returns label and text, or "" if there is no text.
func labelled(label, text jsonv.Text) jsonv.Text {
	if text == "" {
		return ""
	}
	return label + text
}

// remarks joins those of its texts that are not empty.
func remarks(texts ...jsonv.Text) jsonv.Text {
	var parts []string
	for _, text := range texts {
		if text != "" {
			parts = append(parts, string(text))
		}
	}
	return jsonv.Text(strings.Join(parts, ", "))
}
