package claude

import (
	"cmp"
	"strings"

	"acpfs/internal/base/jsonv"
	"acpfs/internal/event"
	"acpfs/internal/store"
	"acpfs/internal/store/tool"
)

// said returns the text and pictures of a message, without what was injected before them.
func said(content jsonv.Value) event.Event {
	var e event.Event
	for b := range blocksOf(content) {
		b.addSaid(&e)
	}
	return e
}

func isEmpty(message *event.Event) bool { return message.Text == "" && message.Attachments == nil }

func (b *block) addSaid(e *event.Event) {
	if b.isContent() {
		b.text = withoutLeadingContext(b.text)
		b.addTo(e)
	}
}

func decodeUser(r *store.Record, l *line) {
	var message event.Event
	content := l.message.Get("content")
	for b := range blocksOf(content) {
		switch {
		case b.kind == "tool_result":
			decodeResult(r, l, &b)
			message.Arrival = arrivalBeside(&b)
		case b.isContent():
			b.addSaid(&message)
		default:
			addUnrecognised(r, &b)
		}
	}
	if content.IsString() && l.isTyped() {
		message.Text = content.Text() // with any tags that it starts with, as the person typed those too
	}
	decodeSpeech(r, l, message)
}

// arrivalBeside says how words arrive that share a line with a tool's result.
func arrivalBeside(result *block) event.Arrival {
	if result.failed && isRefusal(said(result.content).Text) {
		return event.WithRefusal
	}
	return event.WithApproval
}

// decodeSpeech gives a message to its author. Its Arrival is set already.
func decodeSpeech(r *store.Record, l *line, message event.Event) {
	if isEmpty(&message) {
		return
	}
	by := l.author(message.Text)
	if by != byPerson && message.Arrival == event.WithApproval {
		message.Arrival = event.MidTurn
	}
	switch by {
	case byPerson:
		message.Kind = event.Prompt
		message.Text = promptIn(message.Text)
		r.Add(message)
	case byChannel:
		decodeChannel(r, message)
	case byCommand:
		decodeCommand(r, message.Text)
	case byInterrupt:
		r.Add(tool.Interrupted())
	case byCompaction:
		summary := summaryIn(message.Text)
		r.Add(tool.Notice(event.Compaction, "", summary))
	case byParent:
		message.Text = taskIn(message.Text)
		r.Add(from(parentSender, message))
	case byPeer:
		decodePeers(r, l, message)
	case byHook:
		r.Add(hookFeedbackIn(message.Text))
	case byTimer:
		message.Detail = "a scheduled prompt"
		r.Add(from(timerSender, message))
	case byClient:
		r.Add(from(clientSender, message))
	case byTask:
		decodeNotifications(r, message.Text)
	case byOther:
		r.Add(from(l.origin.Get("kind").Text(), message))
	case byInjection:
	}
}

func from(sender jsonv.Text, message event.Event) event.Event {
	message.Kind = event.Message
	message.Title = sender
	return message
}

// planIntroduction starts the session that a plan approved with "clear context" becomes.
const planIntroduction = "Implement the following plan:"

func promptIn(text jsonv.Text) jsonv.Text {
	if text.HasPrefix(planIntroduction) {
		return withoutLines(text, planClosings...)
	}
	return withoutPasteTags(text)
}

// summaryIn drops what the client says to the model around a compaction's summary.
func summaryIn(text jsonv.Text) jsonv.Text {
	summary := text.Plain()
	if strings.HasPrefix(summary, summaryIntroduction) {
		_, rest, _ := strings.Cut(summary, "\n")
		summary = cmp.Or(withoutLeadingContext(jsonv.Escape(strings.TrimSpace(rest))).Plain(), summary)
	}
	summary, _, _ = strings.Cut(summary, "\n"+summaryClosing)
	summary, _, _ = strings.Cut(summary, "\n"+summaryInstruction)
	return jsonv.Escape(summary)
}

// taskIn takes what a parent tells its agent out of the client's framing.
func taskIn(text jsonv.Text) jsonv.Text {
	if text.HasPrefix(workflowPreamble) {
		_, task, _ := strings.Cut(text.Plain(), "\n  ")
		return cmp.Or(unindent(task), text)
	}
	if startsWithAny(string(text), taskFraming) {
		return withoutLines(text, taskFraming...)
	}
	return text
}

func unindent(text string) jsonv.Text { return jsonv.Escape(strings.ReplaceAll(text, "\n  ", "\n")) }

// decodeCommand reads a slash command, a ! command, or the output of either.
func decodeCommand(r *store.Record, logged jsonv.Text) {
	text := logged.Plain()
	inside := func(name string) jsonv.Text { return jsonv.Escape(tool.Element(text, name)) }
	e := event.Event{Kind: event.Notice, Topic: event.UserCommand}
	switch {
	case strings.HasPrefix(text, "<bash-input>"):
		e.Title = "User ran"
		e.Subject = inside("bash-input")
	case strings.HasPrefix(text, "<command-"):
		e.Title = "User ran"
		e.Subject = cmp.Or(inside("command-name"), inside("command-message"))
		e.Text = withoutPasteTags(inside("command-args"))
		e.Style = event.Quoted
	case strings.HasPrefix(text, "<"):
		e.Text = jsonv.Join(
			inside("local-command-stdout"), inside("local-command-stderr"),
			inside("bash-stdout"), inside("bash-stderr"),
		)
	default:
		e.Text = logged
	}
	if e.Title != "" || e.Text != "" {
		r.Add(e)
	}
}
