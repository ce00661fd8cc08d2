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
	if e.Resets && repeatsSteer(r, msg, c) {
		e = remark("The mid-turn message above", "")
		e.Verb = "runs as a turn"
		e.Resets = true
	}
	r.Add(e)
}

// parseSpeech reads words to the agent, whether they were sent or only queued.
func parseSpeech(msg jsonv.Value) event.Event {
	e := event.Event{Kind: event.Prompt}
	var meta jsonv.Value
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
			meta = value
		case key == "images":
			for image := range value.Items() {
				described := event.Attachment{Type: image.Get("mimeType").Text(), Name: image.Get("name").Text()}
				e.Attachments = append(e.Attachments, described)
			}
		}
	}
	attribute(&e, meta)
	if isPreview {
		e.Detail = remarks(e.Detail, "only the start was logged")
	}
	return e
}

// attribute names the sender of words that the session's own person did not type.
func attribute(e *event.Event, meta jsonv.Value) {
	provenance := meta.Get("provenance")
	text := func(key jsonv.Text) jsonv.Text { return provenance.Get(key).Text() }
	name := cmp.Or(text("fromShortName"), text("fromName"), text("from"))
	switch text("kind") {
	case "person_message":
		e.Detail = labelled("from ", cmp.Or(text("fromName"), name))
	case "agent_message", "session_message", "subsession_message", "lane_report", "task_result":
		e.Title = cmp.Or(name, "another agent")
	case "agent_digest", "notice", "who_else", "unverified":
		e.Title = "an agent or a program"
	case "inbox_digest", "inbox_notice", "turn_cap", "auto_resume", "cache_compact", "subagent_retry":
		e.Title = "acpmux"
	default:
		if meta.Get("lineOrigin").IsSet() {
			e.Title = "Claude Code"
		}
	}
	if e.Title != "" {
		e.Kind = event.Message
	}
}

// repeatsSteer reports whether a prompt is a steer that came too late for its turn, and that the
// daemon now sends again. That happens as the turn ends, which spares other prompts the search.
func repeatsSteer(r *store.Record, msg jsonv.Value, c store.Context) bool {
	id := msg.Get("promptId").Text()
	if id == "" || !followsTurnAtOnce(r, c) {
		return false
	}
	since := store.StretchOf(r.Span.From).Back(1).Start()
	for found := range c.History().LookBack(store.Query{Index: sentPrompts, Key: id, Since: since}) {
		sent := found.Line.Get("msg")
		return isSteer(sent) && sent.Get("text") == msg.Get("text") && sent.Get("images") == msg.Get("images")
	}
	return false
}

func followsTurnAtOnce(r *store.Record, c store.Context) bool {
	const moment = 3000 // milliseconds
	since := store.StretchOf(r.Span.From).Back(1).Start()
	for found := range c.History().LookBack(store.Query{Index: turnResults, Since: since, NotBefore: r.At - moment}) {
		return envelope.TimeOf(found.Line) >= r.At-moment
	}
	return false
}

// decodeQueued shows a waiting prompt, since the log may never tell of it again.
func decodeQueued(r *store.Record, msg jsonv.Value, title jsonv.Text) {
	speech := parseSpeech(msg)
	e := remark(title, labelled("from ", speech.Title))
	e.Subject = speech.Text
	r.Add(e)
}

// decodeDropped shows a queued prompt that will not run as its sender's words.
func decodeDropped(r *store.Record, msg jsonv.Value, c store.Context, arrival event.Arrival) {
	cause := errorText(msg.Get("error"))
	e := parseSpeech(earlier(c, queuedPrompts, msg.Get("promptId").Text()))
	e.Text = cmp.Or(e.Text, msg.Get("text").Text())
	if e.Text == "" && e.Attachments == nil {
		e = remark("A queued prompt", "")
		e.Verb = "was " + jsonv.Text(arrival)
	} else {
		e.Arrival = arrival
	}
	e.Detail = remarks(e.Detail, cause)
	r.Add(e)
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
