package gemini

import (
	"cmp"
	"strings"

	"acpfs/internal/base/jsonv"
	"acpfs/internal/event"
	"acpfs/internal/store"
	"acpfs/internal/store/tool"
)

// What the client puts in the user's messages.
const (
	sessionContext = "<session_context>"
	hookContext    = "<hook_context>"
	systemPrefix   = "System: "
	steeringPrefix = "User steering update:"
	commandPrefix  = "I ran the following shell command:"
	commandOutput  = "This produced the following result:"
	filesStart     = "--- Content from referenced files ---"
	filesEnd       = "--- End of content ---"
)

func (d *decoder) decodeUser(r *store.Record, l *line, c store.Context) {
	if isResults(l) {
		d.decodeResults(r, l, c)
		return
	}
	if summary := summaryOf(l); summary != "" {
		r.Add(tool.Compacted(summary))
		return
	}
	if !d.inherits(l) && isCompactionCopy(l, c) {
		return
	}
	d.decodeSpeech(r, l)
}

func isResults(l *line) bool {
	for part := range l.content.Items() {
		for key := range part.Members() {
			if key == "functionResponse" {
				return true
			}
		}
	}
	return false
}

var textKey = store.WordOf(`"text"`)

// decodeResults reads the message that hands results to the model. The reply before it has
// them already, unless that is a compaction's copy, of which a fork has no original.
func (d *decoder) decodeResults(r *store.Record, l *line, c store.Context) {
	mayHaveWords := textKey.In(string(l.content))
	isInherited := d.inherits(l)
	if !isInherited && (!mayHaveWords || isCompactionCopy(l, c)) {
		return
	}
	reply := lastReply(c)
	for part := range l.content.Items() {
		if id := part.Get("functionResponse", "id").Text(); id != "" && isInherited && reply.isSynthetic() {
			name := part.Get("functionResponse", "name").Text()
			decodeResult(r, &call{id: id, name: name, result: l.content})
		}
		switch text := textOf(part); {
		case strings.Contains(string(reply.calls), string(text)): // it is empty, or part of a result
		case text.HasPrefix(steeringPrefix):
			r.Add(steering(text))
		case isElement(text, hookContext):
			r.Add(fromHook(text))
		default:
			r.Add(event.Event{Kind: event.Message, Title: "client", Text: text, Arrival: event.MidTurn})
		}
	}
}

func steering(text jsonv.Text) event.Event {
	typed := cmp.Or(inside(text, "user_input"), text)
	return event.Event{Kind: event.Prompt, Text: typed, Arrival: event.MidTurn}
}

func inside(text jsonv.Text, element string) jsonv.Text {
	return jsonv.Escape(strings.TrimSpace(tool.Element(text.Plain(), element)))
}

// decodeSpeech tells the person's words from what the client has added to them.
func (d *decoder) decodeSpeech(r *store.Record, l *line) {
	sent := event.Event{Kind: event.Prompt}
	files := event.Event{Kind: event.Notice, Topic: event.Remark, Title: "Referenced files"}
	var fromHooks []event.Event
	inFiles := false
	for part := range partsOf(l.content) {
		attach(&sent, part)
		switch text := textOf(part); {
		case text == `\n`+filesStart:
			inFiles = true
		case inFiles && text == `\n`+filesEnd:
			inFiles = false
		case inFiles:
			files.Text += text
		case isElement(text, sessionContext):
		case isElement(text, hookContext):
			fromHooks = append(fromHooks, fromHook(text))
		default:
			sent.AddText(text)
		}
	}
	d.addSpeech(r, sent, contentOf(l.typed))
	if files.Text != "" {
		files.Text = jsonv.Text(strings.TrimPrefix(string(files.Text), `\n`))
		r.Add(files)
	}
	r.Events = append(r.Events, fromHooks...)
}

func fromHook(text jsonv.Text) event.Event {
	return event.Event{Kind: event.Message, Title: "hook", Text: inside(text, "hook_context")}
}

// isElement reports whether a text is one element, and not words that start with its tag.
func isElement(text jsonv.Text, tag string) bool {
	return text.HasPrefix(tag) && text.HasSuffix("</"+tag[1:])
}

// addSpeech takes what was sent to the model, and what was typed if the log has that too.
func (d *decoder) addSpeech(r *store.Record, sent event.Event, typed jsonv.Text) {
	switch {
	case typed != "" && typed != sent.Text: // such as a custom command, and the prompt that it stands for
		expansion := sent.Text
		sent.Text = typed
		r.Add(sent)
		if expansion != "" {
			r.Add(event.Event{Kind: event.Notice, Topic: event.Remark, Title: "Sent as", Text: expansion})
		}
		return
	case sent.Text == "" && sent.Attachments == nil:
		return
	case sent.Text.HasPrefix(commandPrefix):
		sent = userCommand(sent)
	case sent.Text.HasPrefix(steeringPrefix):
		sent = steering(sent.Text)
	case sent.Text.HasPrefix(systemPrefix):
		sent.Kind = event.Message
		sent.Title = "client"
	case d.IsAgent:
		sent.Kind = event.Message
		sent.Title = "parent"
	}
	r.Add(sent)
}

// userCommand reads the person's own "!" command. A prompt that only starts like one stays a prompt.
func userCommand(prompt event.Event) event.Event {
	fenced, starts := strings.CutPrefix(prompt.Text.Plain(), commandPrefix+"\n```sh\n")
	fenced, ends := strings.CutSuffix(fenced, "\n```")
	command, output, hasOutput := strings.Cut(fenced, "\n```\n\n"+commandOutput+"\n```\n")
	if !starts || !ends || !hasOutput {
		return prompt
	}
	return event.Event{
		Kind: event.Notice, Topic: event.UserCommand, Title: "User ran",
		Subject: jsonv.Escape(command), Text: jsonv.Escape(output),
	}
}
