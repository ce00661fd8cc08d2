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
	// oldContext starts the context in a chat that an old release has saved.
	oldContext   = "This is the Gemini CLI. We are setting up the context for our chat."
	systemPrefix = "System: "
	// lastChance is in what an agent is told when it has run out of turns or time.
	lastChance     = "You have one final chance to complete the task"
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
	if summaryOf(l) != "" {
		decodeSummary(r, l, c)
		return
	}
	switch {
	case d.originOf(r, l, c) == copied:
	case isContinuation(l, c):
		r.Add(fromClient(contentOf(l.content)))
	default:
		d.decodeSpeech(r, l)
	}
}

// isContinuation reports whether a message is the client's request to go on, such as "Please continue."
// or a hook's objection. The client logs those with what the person last typed.
func isContinuation(l *line, c store.Context) bool {
	typed := contentOf(l.typed)
	if typed == "" {
		return false
	}
	sent := contentOf(l.content)
	if sent.HasPrefix(systemPrefix) {
		return !strings.Contains(string(typed), systemPrefix)
	}
	if typed.HasPrefix("/") || hasWordsOf(sent, typed) { // a command may stand for other words each time
		return false
	}
	last := parseLine(c.Find(prompts, "").Line)
	return bareWords(cmp.Or(contentOf(last.typed), contentOf(last.content))) == bareWords(typed)
}

func hasWordsOf(text, other jsonv.Text) bool {
	return strings.Contains(bareWords(text), bareWords(other))
}

// bareWords leaves out what the client changes before it sends a prompt: white space, and the paths after @.
func bareWords(text jsonv.Text) string {
	var bare strings.Builder
	for word := range strings.FieldsSeq(text.Plain()) {
		word, _, _ = strings.Cut(word, "@")
		bare.WriteString(word)
	}
	return bare.String()
}

func fromClient(text jsonv.Text) event.Event {
	return event.Event{Kind: event.Message, Title: "client", Text: text}
}

func isResults(l *line) bool {
	for part := range l.content.EnterItems() {
		if part.Has("functionResponse") {
			return true
		}
	}
	return false
}

var textKey = store.WordOf(`"text"`)

// decodeResults reads the message that hands results to the model. The reply before it has
// them already, unless it was loaded.
func (d *decoder) decodeResults(r *store.Record, l *line, c store.Context) {
	from := d.originOf(r, l, c)
	mayHaveWords := textKey.In(string(l.content))
	if from == copied || from == live && !mayHaveWords {
		return
	}
	reply := lastReply(c)
	for part := range l.content.Items() {
		if id := part.Get("functionResponse", "id").Text(); id != "" && from == loaded && reply.isSynthetic() {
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
	for part := range partsOf(splitOldPrompt(l.content)) {
		attach(&sent, part)
		switch text := textOf(part); {
		case text == `\n`+filesStart:
			inFiles = true
		case inFiles && text == `\n`+filesEnd:
			inFiles = false
		case isElement(text, hookContext):
			fromHooks = append(fromHooks, fromHook(text))
		case inFiles:
			files.Text += text
		case isContext(text):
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

// splitOldPrompt returns the parts that an old release has joined into one string.
func splitOldPrompt(content jsonv.Value) jsonv.Value {
	isJoined := strings.Contains(string(content), filesStart) || strings.Contains(string(content), "hook_context")
	if !content.IsString() || !isJoined {
		return content
	}
	var parts []string
	add := func(text string) { parts = append(parts, string(jsonv.Escape(text).Value())) }
	text := content.Str()
	var hook string
	if at := strings.LastIndex(text, hookContext); at >= 0 && strings.HasSuffix(text, "</hook_context>") {
		text, hook = text[:at], text[at:]
	}
	typed, files, hasFiles := strings.Cut(text, "\n"+filesStart)
	add(typed)
	if hasFiles {
		add("\n" + filesStart)
		add(strings.TrimSuffix(files, "\n"+filesEnd))
	}
	add(hook)
	return jsonv.Value("[" + strings.Join(parts, ",") + "]")
}

// isContext reports whether a text is what the client tells the model of the date and the directory.
func isContext(text jsonv.Text) bool {
	return isElement(text, sessionContext) || text.HasPrefix(oldContext)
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
		if !hasWordsOf(typed, expansion) {
			r.Add(event.Event{Kind: event.Notice, Topic: event.Remark, Title: "Sent as", Text: expansion})
		}
		return
	case sent.Text == "" && sent.Attachments == nil:
		return
	case sent.Text.HasPrefix(commandPrefix):
		sent = userCommand(sent)
	case sent.Text.HasPrefix(steeringPrefix):
		sent = steering(sent.Text)
	case sent.Text.HasPrefix(systemPrefix), d.IsAgent && strings.Contains(string(sent.Text), lastChance):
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
