package claude

import (
	"cmp"
	"slices"
	"strings"

	"acpfs/internal/decode"
	"acpfs/internal/event"
	"acpfs/internal/jsonv"
	"acpfs/internal/store/tool"
)

// author says who wrote a user line that is no tool result. Most are not the user's.
type author uint8

const (
	byPerson author = iota
	byCompaction
	byInjection
	byCoordinator
	byTask
	byCommand
	byInterrupt
	byOther
)

func (l *line) author(text jsonv.Text) author {
	origin := l.origin.Get("kind").Text()
	switch {
	case l.compactSummary:
		return byCompaction
	case origin == "coordinator":
		return byCoordinator
	case l.injected, text.HasPrefix("Stop hook feedback:"):
		return byInjection
	case text.HasPrefix(notificationTag):
		return byTask
	case origin != "" && origin != "human":
		return byOther
	case isCommand(text):
		return byCommand
	case text.HasPrefix("[Request interrupted by user"):
		return byInterrupt
	}
	return byPerson
}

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
	if b.kind != "tool_result" {
		b.text = withoutLeadingContext(b.text)
		b.addTo(e)
	}
}

var injectedElements = []string{"system-reminder", "ide_opened_file", "ide_selection"}

func withoutLeadingContext(text jsonv.Text) jsonv.Text {
	startsText := func(name string) bool { return text.HasPrefix("<" + name + ">") }
	if !slices.ContainsFunc(injectedElements, startsText) {
		return text
	}
	rest := text.Plain()
	for {
		after, found := cutInjectedElement(rest)
		if !found {
			return jsonv.Escape(rest)
		}
		rest = strings.TrimSpace(after)
	}
}

// cutInjectedElement returns what follows the injected element that a text starts with.
func cutInjectedElement(text string) (after string, found bool) {
	for _, name := range injectedElements {
		if strings.HasPrefix(text, "<"+name+">") {
			_, after, found = strings.Cut(text, "</"+name+">")
			return after, found
		}
	}
	return "", false
}

func decodeUser(r *decode.Record, l *line) {
	var message event.Event
	for b := range l.blocks() {
		if b.kind == "tool_result" {
			decodeResult(r, l, &b)
		}
		b.addSaid(&message)
	}
	if isEmpty(&message) {
		return
	}
	switch l.author(message.Text) {
	case byInjection:
		return
	case byCompaction:
		summary := summaryIn(message.Text)
		r.Add(event.Event{Kind: event.Notice, Topic: event.Compaction, Text: summary, Style: event.Quoted})
	case byCoordinator:
		message.Kind = event.Prompt
		message.Detail = "from the parent"
		r.Add(message)
	case byTask:
		decodeNotifications(r, message.Text)
	case byOther:
		r.Add(event.Event{
			Kind: event.Notice, Topic: event.Remark, Title: "Message",
			Detail: l.origin.Get("kind").Text(), Text: message.Text, Style: event.Quoted,
		})
	case byCommand:
		decodeCommand(r, message.Text)
	case byInterrupt:
		r.Add(event.Event{Kind: event.Notice, Topic: event.Interrupt, Title: "Interrupted"})
	case byPerson:
		message.Kind = event.Prompt
		if l.sidechain {
			message.Text = taskIn(message.Text)
		}
		r.Add(message)
	}
}

// summaryIn drops what the client says to the model around a compaction's summary.
func summaryIn(text jsonv.Text) jsonv.Text {
	summary := text.Plain()
	if strings.HasPrefix(summary, "This session is being continued") {
		_, rest, _ := strings.Cut(summary, "\n")
		summary = cmp.Or(withoutLeadingContext(jsonv.Escape(strings.TrimSpace(rest))).Plain(), summary)
	}
	summary, _, _ = strings.Cut(summary, "\nIf you need specific details from before compaction")
	return jsonv.Escape(summary)
}

// taskIn takes a workflow agent's task out of its preamble.
func taskIn(text jsonv.Text) jsonv.Text {
	if !text.HasPrefix("[Workflow harness") {
		return text
	}
	_, task, _ := strings.Cut(text.Plain(), "\n  ")
	return cmp.Or(unindent(task), text)
}

func unindent(text string) jsonv.Text { return jsonv.Escape(strings.ReplaceAll(text, "\n  ", "\n")) }

var commandStarts = []string{"<command-name>", "<command-message>", "<local-command-", "<bash-input>", "<bash-stdout>"}

func isCommand(text jsonv.Text) bool {
	return text.HasPrefix("<") && slices.ContainsFunc(commandStarts, text.HasPrefix)
}

// decodeCommand reads a slash command, a ! command, or the output of either.
func decodeCommand(r *decode.Record, logged jsonv.Text) {
	text := logged.Plain()
	inside := func(name string) jsonv.Text { return jsonv.Escape(tool.Element(text, name)) }
	e := event.Event{Kind: event.Notice, Topic: event.UserCommand}
	switch {
	case strings.HasPrefix(text, "<bash-input>"):
		e.Title = "User ran"
		e.Subject = inside("bash-input")
	case strings.HasPrefix(text, "<command-"):
		e.Title = "User ran"
		e.Subject = inside("command-name")
		e.Text = inside("command-args")
		e.Style = event.Quoted
	default:
		e.Text = jsonv.Join(
			inside("local-command-stdout"), inside("local-command-stderr"),
			inside("bash-stdout"), inside("bash-stderr"),
		)
	}
	if e.Title != "" || e.Text != "" {
		r.Add(e)
	}
}
