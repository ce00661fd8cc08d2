package claude

import (
	"cmp"
	"slices"
	"strings"

	"acpfs/internal/event"
	"acpfs/internal/jsonv"
	"acpfs/internal/store"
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
	switch origin := l.origin.Get("kind").Text(); {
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
func said(content jsonv.Value) (e event.Event) {
	for b := range blocksOf(content) {
		b.addSaid(&e)
	}
	return e
}

func (b *block) addSaid(e *event.Event) {
	if b.kind != "tool_result" {
		b.text = withoutLeadingContext(b.text)
		b.addTo(e)
	}
}

var injectedElements = []string{"system-reminder", "ide_opened_file", "ide_selection"}

func withoutLeadingContext(text jsonv.Text) jsonv.Text {
	if !slices.ContainsFunc(injectedElements, func(name string) bool { return text.HasPrefix("<" + name + ">") }) {
		return text
	}
	rest := text.Plain()
	for stripped := true; stripped; {
		stripped = false
		for _, name := range injectedElements {
			if strings.HasPrefix(rest, "<"+name+">") {
				if _, after, closed := strings.Cut(rest, "</"+name+">"); closed {
					rest, stripped = strings.TrimSpace(after), true
				}
			}
		}
	}
	return jsonv.Escape(rest)
}

func decodeUser(r *store.Record, l *line, c *store.Context) {
	var e event.Event
	for b := range blocksOf(l.message.Get("content")) {
		if b.addSaid(&e); b.kind == "tool_result" {
			decodeResult(r, l, &b, c)
		}
	}
	if e.Text == "" && e.Images == nil {
		return
	}
	switch l.author(e.Text) {
	case byInjection:
	case byCompaction:
		r.Add(event.Event{Kind: event.Notice, Topic: event.Compaction, Text: summaryIn(e.Text), Style: event.Quoted})
	case byCoordinator:
		e.Kind, e.Detail = event.Prompt, "from the parent"
		r.Add(e)
	case byTask:
		decodeNotification(r, e.Text.Plain(), c, true)
	case byOther:
		r.Add(event.Event{Kind: event.Notice, Topic: event.Remark, Title: "Message", Detail: l.origin.Get("kind").Text(), Text: e.Text, Style: event.Quoted})
	case byCommand:
		decodeCommand(r, e.Text)
	case byInterrupt:
		r.Add(event.Event{Kind: event.Notice, Topic: event.Interrupt, Title: "Interrupted"})
	case byPerson:
		if l.sidechain {
			e.Text = taskIn(e.Text)
		} else if len(r.Events) == 0 && c.Want == 0 {
			markRewind(r, l, c)
		}
		e.Kind = event.Prompt
		r.Add(e)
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

func isCommand(text jsonv.Text) bool {
	return text.HasPrefix("<") && (text.HasPrefix("<command-name>") || text.HasPrefix("<command-message>") ||
		text.HasPrefix("<local-command-") || text.HasPrefix("<bash-input>") || text.HasPrefix("<bash-stdout>"))
}

// decodeCommand reads a slash command, a ! command, or the output of either.
func decodeCommand(r *store.Record, logged jsonv.Text) {
	text := logged.Plain()
	inside := func(name string) jsonv.Text { return jsonv.Escape(tool.Element(text, name)) }
	e := event.Event{Kind: event.Notice, Topic: event.UserCommand}
	switch {
	case strings.HasPrefix(text, "<bash-input>"):
		e.Title, e.Subject = "User ran", inside("bash-input")
	case strings.HasPrefix(text, "<command-"):
		e.Title, e.Subject, e.Text, e.Style = "User ran", inside("command-name"), inside("command-args"), event.Quoted
	default:
		e.Text = jsonv.Join(inside("local-command-stdout"), inside("local-command-stderr"), inside("bash-stdout"), inside("bash-stderr"))
	}
	if e.Title != "" || e.Text != "" {
		r.Add(e)
	}
}
