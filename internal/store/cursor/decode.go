package cursor

import (
	"cmp"
	"strconv"
	"strings"

	"acpfs/internal/base/jsonv"
	"acpfs/internal/event"
	"acpfs/internal/store"
	"acpfs/internal/store/cursor/chat"
	"acpfs/internal/store/tool"
)

const (
	turnEnded = "turn_ended"
	// aborted starts the error of a turn that the person interrupted.
	aborted = "User aborted"
	// redacted is a line at the end of a text, for each block of thinking that was left out.
	redacted = "[REDACTED]"
)

var omitted = store.Omissions{
	Types:       []string{"metadata"},
	Fields:      []string{"edit.before", "edit.after"}, // pages show what differs
	Elements:    []string{timestampTag, reminderTag},
	Boilerplate: append([]string{redacted, aborted + "*"}, tool.PatchMarks...),
}

type decoder struct {
	// isAgent is set if the queries are those of a parent, not of the person.
	isAgent bool
}

var schema = store.Schema[decoder]{
	Envelope: &store.Envelope{Type: "role", Time: "timestamp", Body: "message"},
	Omitted:  &omitted,
	Lines: store.Lines[decoder]{
		chat.User:      {Decode: decoder.user},
		chat.Assistant: {Decode: decoder.reply},
		chat.Tool:      {Decode: decoder.reply},
		chat.Summary:   {Decode: decoder.summary},
		chat.Command:   {Decode: decoder.command},
		chat.Missing:   {Decode: decoder.missing},
		chat.Usage:     {Usage: decoder.usage},
		"":             {Decode: decoder.turnEnd},
		"*":            {Decode: decoder.otherRole},
	},
}

func formatOf(file store.File) store.Format { return newFormat(isAgent(file)) }

func newFormat(isAgent bool) store.Format {
	format := schema.Format(decoder{isAgent: isAgent})
	format.Edits.Complete = completeEdits
	format.IsRecord = func(object jsonv.Value) bool { return isMessage(object) || isTurnEnd(object) }
	return format
}

func isMessage(object jsonv.Value) bool {
	return object.Get("role").IsString() && contentOf(object).IsSet()
}

func isTurnEnd(object jsonv.Value) bool { return object.Get("type").Text() == turnEnded }

func contentOf(line jsonv.Value) jsonv.Value { return line.Get("message", "content") }

func (decoder) otherRole(r *store.Record, l store.Line, _ store.Context) {
	r.Add(tool.Unrecognised(l.Type, cmp.Or(l.Body, r.Line)))
}

// turnEnd reads the one known line that has a type in place of a role.
func (decoder) turnEnd(r *store.Record, _ store.Line, _ store.Context) {
	if isTurnEnd(r.Line) {
		r.Add(turnEnd(r.Line))
	} else {
		omitted.Skip(r, r.Member("type").Text())
	}
}

func (decoder) reply(r *store.Record, l store.Line, _ store.Context) {
	content := l.Body.Enter("content")
	addAnswer(r, content.Text())
	for block := range content.Items() {
		switch blockType := block.Get("type").Text(); blockType {
		case "text":
			addAnswer(r, block.Get("text").Text())
		case "thinking":
			r.Add(event.Event{Kind: event.Thought, Text: tool.First(block, tool.Keys("thinking", "text"))})
		case "tool_use":
			addCall(r, block)
		case "tool_result":
			addResult(r, block)
		case "error":
			r.Add(tool.Error(block.Get("text").Text()))
		default:
			r.Add(tool.Unrecognised(blockType, block))
		}
	}
}

func addResult(r *store.Record, block jsonv.Value) {
	if result := resultOf(block); result.ID != "" {
		r.Add(result)
	} else {
		r.Add(tool.Unrecognised("tool_result", block))
	}
}

func addAnswer(r *store.Record, text jsonv.Text) {
	if text.HasSuffix(redacted) {
		text = jsonv.Escape(withoutRedacted(text.Plain()))
	}
	if text != "" {
		r.Add(event.Event{Kind: event.Answer, Text: text})
	}
}

// withoutRedacted drops the last lines that are just "[REDACTED]". At the end of a sentence, the model wrote it.
func withoutRedacted(text string) string {
	for text == redacted || strings.HasSuffix(text, "\n"+redacted) {
		text = strings.TrimRight(strings.TrimSuffix(text, redacted), "\r\n")
	}
	return text
}

func (decoder) summary(r *store.Record, l store.Line, _ store.Context) {
	for block := range l.Body.Get("content").Items() {
		r.Add(tool.Compacted(block.Get("text").Text()))
	}
}

func (decoder) command(r *store.Record, l store.Line, _ store.Context) {
	ran := r.Add(tool.UserRan("", ""))
	for block := range l.Body.Get("content").Items() {
		result := chat.ResultIn(block)
		ran.Subject = cmp.Or(ran.Subject, block.Get("text").Text())
		ran.Text = result.Output
		ran.Exit = result.Exit
	}
}

func (decoder) missing(r *store.Record, _ store.Line, _ store.Context) {
	r.Add(tool.Remark("Messages are missing from Cursor's database here", ""))
}

func (decoder) usage(r *store.Record, l store.Line, _ store.Context) []event.Usage {
	return []event.Usage{{
		At: l.Time(), Reply: strconv.FormatInt(int64(r.Position), 10), Model: l.Body.Get("model").Copy(),
		Likeness: strings.Clone(string(r.Line)),
		Billing:  event.Billing{IsSum: true}, // of a turn
		Tokens:   event.Tokens{Input: l.Body.Get("inputTokens").Int(), Output: l.Body.Get("outputTokens").Int()},
	}}
}

func turnEnd(line jsonv.Value) event.Event {
	status := line.Get("status").Text()
	message := line.Get("error").Text()
	switch {
	case status == "success":
		return event.Event{Kind: event.TurnEnd}
	case status == "aborted" || message.HasPrefix(aborted):
		return tool.Interrupted()
	}
	return tool.Error(cmp.Or(message, status))
}

// trailer tells the end of the last turn, which Cursor removes at the next prompt. One with an error
// is kept for its text, though its removal is then a rewrite.
type trailer struct{}

func (trailer) IsTrailer(line string) bool {
	object, isObject := jsonv.Object(line)
	return isObject && isTurnEnd(object) && turnEnd(object).Topic != event.Error
}
