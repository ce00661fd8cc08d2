package claude

import (
	"cmp"
	"strings"

	"acpfs/internal/base/jsonv"
	"acpfs/internal/event"
	"acpfs/internal/store"
	"acpfs/internal/store/tool"
)

// Words that the client relays: from channels, from other agents and from hooks.

func decodeChannel(r *store.Record, message event.Event) {
	message.Kind = event.Prompt
	message.Arrival = cmp.Or(message.Arrival, event.ByChannel)
	elements, rest := cutElements(message.Text.Plain(), "channel")
	message.Text = ""
	for _, e := range elements {
		message.Text = jsonv.Join(message.Text, jsonv.Escape(e.words()))
		message.Detail = jsonv.Escape(strings.TrimSpace(e.attribute("source") + " " + e.attribute("user")))
	}
	message.Text = jsonv.Join(message.Text, jsonv.Escape(rest))
	r.Add(message)
}

func decodePeers(r *store.Record, l *line, message event.Event) {
	const unnamed = "another session"
	sender := cmp.Or(l.origin.Get("name").Text(), unnamed)
	elements, rest := cutElements(message.Text.Plain(), peerElements...)
	for _, e := range elements {
		name := cmp.Or(e.attribute("teammate_id"), e.attribute("from-name"), e.attribute("from"))
		sender = cmp.Or(jsonv.Escape(name), sender)
		r.Add(peerMessage(sender, &e, message.Arrival))
	}
	message.Text = jsonv.Escape(rest)
	if !isEmpty(&message) {
		r.Add(from(sender, message))
	}
}

// peerMessage also reads the JSON in which teammates' clients tell each other of their state.
func peerMessage(sender jsonv.Text, e *element, arrival event.Arrival) event.Event {
	signal, _ := jsonv.Object(e.words())
	if signal.Get("type") == `"idle_notification"` {
		return event.Event{
			Kind: event.Notice, Topic: event.AgentNews, Title: "Agent", Subject: sender, Verb: "is idle",
			Text: jsonv.Join(signal.Get("summary").Text(), signal.Get("result").Text(),
				signal.Get("failureReason").Text()),
			Style: event.Quoted,
		}
	}
	message := event.Event{Arrival: arrival, Text: jsonv.Escape(e.words())}
	message.Detail = jsonv.Escape(e.attribute("summary"))
	if signal.Get("type") != "" && signal.Get("from") != "" {
		message.Text = tool.Fields(signal, sender)
	}
	return from(sender, message)
}

// hookMessage is what a hook says to steer a turn. The client starts it with the hook's [command].
func hookMessage(hookName, text jsonv.Text) event.Event {
	return from(hookSender, event.Event{Arrival: event.MidTurn, Detail: hookName, Text: text})
}

func hookFeedbackIn(text jsonv.Text) event.Event {
	hookName, feedback, _ := text.Cut(" hook feedback:\n")
	return hookMessage(hookName, feedback)
}

// decodeBlockedPrompt reads the only record of a prompt that a hook has stopped.
func decodeBlockedPrompt(r *store.Record, notice jsonv.Text) {
	_, rest, _ := strings.Cut(notice.Plain(), "\n")
	reason, prompt, _ := strings.Cut(rest, "\n\n"+originalPrompt)
	if prompt != "" {
		r.Add(event.Event{Kind: event.Prompt, Arrival: event.Blocked, Text: promptIn(jsonv.Escape(prompt))})
	}
	r.Add(from(hookSender, event.Event{Detail: "UserPromptSubmit", Text: jsonv.Escape(reason)}))
}
