package acpmux

import (
	"cmp"
	"strings"

	"acpfs/internal/decode"
	"acpfs/internal/event"
	"acpfs/internal/jsonv"
	"acpfs/internal/store/tool"
)

// isTranscriptEvent reports whether upstream counts a daemon event as transcript.
func isTranscriptEvent(kind jsonv.Text) bool {
	switch kind {
	case "user_message", "_acpmux/message", "queued", "dequeued", "prompt_retracted", "steer_withdrawn",
		"turn_started", "turn_silent", "turn_heard", "turn_result", "native_history", "message_superseded",
		"failover", "policy_unenforced", "forked", "imported", "session_offer", "session_offer_decision",
		"mode", "model", "stopped", "exited", "resumed", "reopened", "host_started", "host_ended", noticeKind:
		return true
	}
	return strings.HasPrefix(string(kind), "queue_") || strings.HasPrefix(string(kind), "permission_")
}

// decodeMux reads the daemon's own events.
func decodeMux(r *decode.Record, msg jsonv.Value) {
	r.Native.Shown = isTranscriptEvent(jsonv.Text(r.Native.Kind.Plain()))
	text := func(keys ...jsonv.Text) jsonv.Text { return msg.Get(keys...).Text() }
	note := func(topic event.Topic, title, detail jsonv.Text) {
		r.Add(event.Event{Kind: event.Notice, Topic: topic, Title: title, Detail: detail})
	}
	switch r.Native.Kind.Plain() {
	case "user_message":
		decodePrompt(r, msg)
	case "turn_started":
		r.Add(event.Event{Kind: event.TurnStart, Resets: true})
	case "turn_end", "turn_error", "turn_result":
		decodeTurnEnd(r, msg)
	case "permission_request", "permission_auto":
		r.Add(event.Event{
			Kind: event.Notice, Topic: event.Permission, Title: "Permission",
			Subject: unquoted(text("request", "toolCall", "title")), Verb: "asked", Detail: text("optionId"),
		})
	case "permission_decision":
		note(event.Permission, "Permission answered", cmp.Or(text("outcome", "optionId"), text("outcome", "outcome")))
	case "message_superseded":
		note(event.Rewind, "Superseded", "the agent replaced the message above")
	case "steer_withdrawn":
		note(event.Rewind, "Withdrawn", "the user took back a mid-turn prompt")
	case "prompt_retracted":
		note(event.Rewind, "Retracted", "the user took back a prompt that the agent already had")
	case "failover":
		note(event.Remark, "Failover", text("from")+" to "+text("to")+": "+text("reason"))
	case "forked":
		note(event.Remark, "Forked", "from session "+text("parentId"))
	case "native_history":
		note(event.Remark, "Earlier history is elsewhere", "it is in the agent's own transcript")
	case "_acpmux/message", noticeKind:
		title := cmp.Or(text("title"), "Message")
		body := text("text")
		r.Add(event.Event{Kind: event.Notice, Topic: event.Remark, Title: title, Text: body, Style: event.Quoted})
	case "process_update":
		if p, isRow := parseDaemonRow(msg); isRow {
			r.Add(processNotice(p))
		}
	case "stopped", "exited":
		if !msg.Get("hibernated").True() {
			r.Add(event.Event{
				Kind: event.Notice, Topic: event.Remark,
				Title: "The agent", Verb: r.Native.Kind, Exit: event.ExitOf(msg.Get("code")),
			})
		}
	}
}

func decodePrompt(r *decode.Record, msg jsonv.Value) {
	e := event.Event{Kind: event.Prompt, Resets: true}
	for key, value := range msg.Members() {
		switch {
		case key == "text":
			e.Text = value.Text()
		case key == "steer" && value.True():
			e.Arrival = event.MidTurn
		case key == "bodyLeftOut" && value.IsSet():
			e.Detail = "only the start was logged"
		case key == "images":
			for image := range value.Items() {
				described := event.Attachment{Type: image.Get("mimeType").Text(), Name: image.Get("name").Text()}
				e.Attachments = append(e.Attachments, described)
			}
		}
	}
	r.Add(e)
}

// decodeTurnEnd gives its notices one id, since up to two records tell of one end.
func decodeTurnEnd(r *decode.Record, msg jsonv.Value) {
	status := msg.Get("status").Text()
	failure := msg.Get("error")
	switch {
	case status == "failed" || r.Native.Kind == "turn_error":
		cause := cmp.Or(msg.Get("errorText").Text(), failure.Text(), failure.Get("message").Text())
		if cause == "" && failure.IsSet() {
			cause = tool.Compact(failure)
		}
		r.Add(event.Event{Kind: event.Notice, Topic: event.Error, ID: "turn", Title: "Error", Text: cause})
	case status == "cancelled" || msg.Get("stopReason") == `"cancelled"`:
		r.Add(event.Event{Kind: event.Notice, Topic: event.Interrupt, ID: "turn", Title: "Interrupted"})
	default:
		r.Add(event.Event{Kind: event.TurnEnd})
	}
}
