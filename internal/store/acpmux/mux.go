package acpmux

import (
	"cmp"
	"strings"

	"acpfs/internal/base/jsonv"
	"acpfs/internal/event"
	"acpfs/internal/store"
	"acpfs/internal/store/tool"
)

// isTranscriptEvent reports whether upstream counts a daemon event as transcript.
func isTranscriptEvent(kind string) bool {
	switch kind {
	case "user_message", "_acpmux/message", "queued", "dequeued", "prompt_retracted", "prompt_refused",
		"removed", "retracted",
		"steer_withdrawn", "steer_read", "turn_started", "turn_silent", "turn_heard", "turn_retrying", "turn_result",
		"background_turn", "native_history", "message_superseded", "failover", "policy_unenforced",
		"forked", "fork_start_failed", "imported", "session_offer", "session_offer_decision",
		"elevation_request", "elevation_decision", "secret_request", "secret_decision",
		"host_notice", "recap", "plan_build", "race", "mode", "model",
		"stopping", "stopped", "exited", "resumed", "reopened", "host_started", "host_ended", noticeKind:
		return true
	}
	return strings.HasPrefix(kind, "queue_") || strings.HasPrefix(kind, "permission_")
}

// decodeMux reads the daemon's own events.
func decodeMux(r *store.Record, msg jsonv.Value, c store.Context) {
	kind := r.Native.Kind.Plain()
	r.Native.Shown = isTranscriptEvent(kind)
	switch kind {
	case "user_message":
		decodePrompt(r, msg, c)
	case "_acpmux/message":
		decodeAgentMessage(r, msg)
	case "queued", "queue_updated":
		decodeQueued(r, msg, c)
	case "queue_removed", "removed", "retracted", "prompt_refused", "queue_declined":
		decodeDropped(r, msg, c)
	case "turn_started":
		r.Add(event.Event{Kind: event.TurnStart, Resets: true})
	case "turn_end", "turn_error", "turn_result":
		decodeTurnEnd(r, msg)
	case "permission_request":
		decodeRequest(r, msg)
	case "permission_auto":
		decodeAutomatic(r, msg, c)
	case "permission_decision":
		decodeDecision(r, msg, c)
	case "permission_chat_allowance":
		decodeAllowance(r, msg)
	case "elevation_request", "secret_request":
		decodeSecretRequest(r, msg)
	case "elevation_decision", "secret_decision":
		decodeSecretDecision(r, msg, c)
	case "process_update":
		if p, isRow := parseDaemonRow(msg); isRow {
			r.Add(processNotice(p))
		}
	case "stopped", "exited":
		if !msg.Get("hibernated").True() {
			e := remark("The agent", "")
			e.Verb = r.Native.Kind
			e.Exit = event.ExitOf(msg.Get("code"))
			r.Add(e)
		}
	default:
		decodeNotice(r, msg)
	}
}

// decodeNotice reads the events that are one notice each, and those that have no case.
func decodeNotice(r *store.Record, msg jsonv.Value) {
	text := func(key jsonv.Text) jsonv.Text { return msg.Get(key).Text() }
	note := func(topic event.Topic, title, subject, detail, body jsonv.Text) {
		r.Add(event.Event{Kind: event.Notice, Topic: topic, Title: title, Subject: subject, Detail: detail, Text: body})
	}
	switch kind := jsonv.Text(r.Native.Kind.Plain()); kind {
	case "message_superseded":
		note(event.Rewind, "Superseded", "", "the agent replaced the message above", "")
	case "steer_withdrawn":
		note(event.Rewind, "Withdrawn", "", "the user took back a mid-turn prompt", "")
	case "prompt_retracted":
		note(event.Rewind, "Retracted", "", "the user took back a prompt that the agent already had", "")
	case "turn_retrying":
		note(event.Remark, "Retrying", "", describeRetry(msg), errorText(msg.Get("error")))
	case "fork_start_failed":
		note(event.Error, "Error", "", "a fork did not start", errorText(msg.Get("error")))
	case "policy_unenforced":
		note(event.Remark, "Policy not enforced", text("policy"), labelled("in mode ", text("modeId")), text("reason"))
	case "model":
		note(event.Remark, "Model", text("modelId"), "", "")
	case "mode":
		note(event.Remark, "Mode", text("modeId"), "", "")
	case "failover":
		r.Add(remark("Failover", text("from")+" to "+text("to")+": "+text("reason")))
	case "forked":
		r.Add(remark("Forked", "from session "+text("parentId")))
	case "native_history":
		r.Add(remark("Earlier history is elsewhere", "it is in the agent's own transcript"))
	case "recap":
		r.Add(quotation("Recap", text("text")))
	case lossKind:
		if detail := text("detail"); detail != "" {
			r.Add(lossMark(detail))
		}
	case "host_notice", noticeKind:
		r.Add(quotation(cmp.Or(text("title"), "Notice"), text("text")))
	default:
		if r.Native.Shown && !omitted.HasType(kind) {
			r.Add(tool.Unrecognised(r.Native.Kind, msg))
		} else {
			omitted.Skip(r, kind)
		}
	}
}

func remark(title, detail jsonv.Text) event.Event {
	return event.Event{Kind: event.Notice, Topic: event.Remark, Title: title, Detail: detail}
}

func quotation(title, text jsonv.Text) event.Event {
	return tool.Notice(event.Remark, title, text)
}

func describeRetry(msg jsonv.Value) jsonv.Text {
	field := func(key jsonv.Text) jsonv.Text { return tool.First(msg, tool.Keys(key)) }
	attempt := labelled("attempt ", field("attempt"))
	if attempt != "" {
		attempt += labelled(" of ", field("maxRetries"))
	}
	return remarks(attempt, labelled("status ", field("errorStatus")))
}

// errorText reads an error that is logged as a string or as an object.
func errorText(failure jsonv.Value) jsonv.Text {
	if !failure.IsSet() || failure.IsString() {
		return failure.Text()
	}
	return cmp.Or(failure.Get("message").Text(), tool.Compact(failure))
}

// decodeTurnEnd gives its notices one id, since up to two records tell of one end.
func decodeTurnEnd(r *store.Record, msg jsonv.Value) {
	status := msg.Get("status").Text()
	switch {
	case status == "failed" || r.Native.Kind == "turn_error":
		cause := cmp.Or(msg.Get("errorText").Text(), errorText(msg.Get("error")))
		r.Add(event.Event{Kind: event.Notice, Topic: event.Error, ID: "turn", Title: "Error", Text: cause})
	case status == "cancelled" || msg.Get("stopReason") == `"cancelled"`:
		r.Add(event.Event{Kind: event.Notice, Topic: event.Interrupt, ID: "turn", Title: "Interrupted"})
	default:
		r.Add(event.Event{Kind: event.TurnEnd})
	}
}
