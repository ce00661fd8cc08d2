package pi

import (
	"cmp"
	"strings"

	"acpfs/internal/base/jsonv"
	"acpfs/internal/event"
	"acpfs/internal/store"
	"acpfs/internal/store/tool"
)

// message is the fields that most messages are read for, found in one crossing.
type message struct {
	role, callID, toolName, stopReason, failure jsonv.Text
	content, details, nestedCalls               jsonv.Value
	isError                                     bool
}

func parseMessage(logged jsonv.Value) message {
	var m message
	for key, value := range logged.Members() {
		switch key {
		case "role":
			m.role = value.Text()
		case "toolCallId":
			m.callID = value.Text()
		case "toolName":
			m.toolName = value.Text()
		case "stopReason":
			m.stopReason = value.Text()
		case "errorMessage":
			m.failure = value.Text()
		case "content":
			m.content = value
		case "details":
			m.details = value
		case "nestedCalls":
			m.nestedCalls = value
		case "isError":
			m.isError = value.True()
		}
	}
	return m
}

func (d decoder) message(r *store.Record, l store.Line, c store.Context) {
	logged := r.Member("message")
	m := parseMessage(logged)
	switch m.role {
	case "user":
		d.decodePrompt(r, &m, c)
	case "assistant":
		decodeReply(r, l, &m)
	case "toolResult":
		d.decodeResult(r, l, &m)
	case "bashExecution":
		decodeUserCommand(r, logged)
	case "custom", "hookMessage":
		decodeCustom(r, logged)
	default:
		addUnrecognised(r, m.role, logged)
	}
}

func addUnrecognised(r *store.Record, kind jsonv.Text, value jsonv.Value) {
	if !omitted.HasType(kind) {
		r.Add(tool.Unrecognised(kind, value))
	}
}

// addWithContent adds an event with the texts and pictures of content, and then any other blocks.
func addWithContent(r *store.Record, e event.Event, content jsonv.Value) {
	e.Text = content.Text()
	r.Add(e)
	at := len(r.Events) - 1
	for block := range content.Items() {
		added := &r.Events[at]
		switch kind := block.Get("type").Text(); kind {
		case "text":
			added.AddText(block.Get("text").Text())
		case "image":
			picture := event.Base64Image(block.Get("mimeType").Text(), block.Get("data").Text())
			added.Attachments = append(added.Attachments, picture)
		default:
			addUnrecognised(r, kind, block)
		}
	}
}

func (d decoder) decodePrompt(r *store.Record, m *message, c store.Context) {
	prompt := event.Event{Kind: event.Prompt}
	switch {
	case d.isAgent:
		prompt = event.Event{Kind: event.Message, Title: "parent"}
	case isMidTurn(r, c):
		prompt.Arrival = event.MidTurn
	}
	at := len(r.Events)
	addWithContent(r, prompt, m.content)
	r.Events[at].Text = asTyped(r.Events[at].Text)
}

// isMidTurn reports whether a prompt was typed before the result that it follows was logged.
func isMidTurn(r *store.Record, c store.Context) bool {
	previous := c.Find(entries, "").Line
	if previous.Get("message", "role").Text() != "toolResult" {
		return false
	}
	typed := event.TimeOf(r.Member("message").Get("timestamp"))
	return typed != 0 && typed <= envelope.TimeOf(previous)
}

// decodeCustom reads what an extension says to the model.
func decodeCustom(r *store.Record, custom jsonv.Value) {
	if isHidden(custom) {
		return
	}
	sender := cmp.Or(custom.Get("customType").Text(), "extension")
	addWithContent(r, event.Event{Kind: event.Message, Title: sender}, custom.Get("content"))
}

func decodeUserCommand(r *store.Record, logged jsonv.Value) {
	notice := tool.UserRan(logged.Get("command").Text(), logged.Get("output").Text())
	notice.Exit = event.ExitOf(logged.Get("exitCode"))
	switch {
	case logged.Get("cancelled").True():
		notice.Detail = "cancelled"
	case logged.Get("truncated").True():
		notice.Detail = "only the end of the output is logged"
	}
	r.Add(notice)
}

func decodeReply(r *store.Record, l store.Line, m *message) {
	addWords(r, event.Event{Kind: event.Answer, ID: l.ID, Text: m.content.Text()})
	for block := range m.content.Items() {
		switch kind := block.Get("type").Text(); kind {
		case "text":
			addWords(r, event.Event{Kind: event.Answer, ID: l.ID, Text: block.Get("text").Text()})
		case "thinking":
			addWords(r, event.Event{Kind: event.Thought, ID: l.ID, Text: block.Get("thinking").Text()})
		case "toolCall":
			addCall(r, block)
		default:
			addUnrecognised(r, kind, block)
		}
	}
	switch m.stopReason {
	case "stop":
		r.Add(event.Event{Kind: event.TurnEnd})
	case "length":
		r.Add(tool.Remark("Stopped at the output limit", ""))
	case "error":
		r.Add(tool.Error(m.failure))
	case "aborted":
		notice := tool.Interrupted()
		if !store.Matches(abortedMessages, string(m.failure)) {
			notice.Text = m.failure
		}
		r.Add(notice)
	}
}

// addWords leaves out the blank texts that models put between calls.
func addWords(r *store.Record, e event.Event) {
	const longestBlank = 16
	if len(e.Text) > longestBlank || strings.TrimSpace(e.Text.Plain()) != "" {
		r.Add(e)
	}
}
