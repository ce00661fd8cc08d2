package cursor

import (
	"cmp"
	"strings"

	"acpfs/internal/base/jsonv"
	"acpfs/internal/event"
	"acpfs/internal/store"
	"acpfs/internal/store/tool"
)

const (
	turnEnded = "turn_ended"
	// aborted is the error of a turn that the person interrupted.
	aborted = "User aborted request"
	// redacted stands at the end of a text for thinking that was left out.
	redacted = "[REDACTED]"
)

var omitted = store.Omissions{
	Elements:    []string{timestampTag, reminderTag},
	Boilerplate: append([]string{redacted, aborted + "*"}, tool.PatchMarks...),
}

type decoder struct {
	// isAgent is set if the queries are those of a parent, not of the person.
	isAgent bool
}

var schema = store.Schema[decoder]{
	Envelope: &store.Envelope{Type: "role", Body: "message"},
	Omitted:  &omitted,
	Lines: store.Lines[decoder]{
		"user":      {Decode: decoder.user},
		"assistant": {Decode: decoder.reply},
		"":          {Decode: decoder.turnEnd},
		"*":         {Decode: decoder.otherRole},
	},
}

func formatOf(file store.File) store.Format {
	format := schema.Format(decoder{isAgent: isAgent(file)})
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
	content := l.Body.Get("content")
	addAnswer(r, content.Text())
	for block := range content.Items() {
		switch blockType := block.Get("type").Text(); blockType {
		case "text":
			addAnswer(r, block.Get("text").Text())
		case "thinking":
			r.Add(event.Event{Kind: event.Thought, Text: tool.First(block, tool.Keys("thinking", "text"))})
		case "tool_use":
			addCall(r, block)
		default:
			r.Add(tool.Unrecognised(blockType, block))
		}
	}
}

// addAnswer drops a last line that is just "[REDACTED]". At the end of a sentence, the model wrote it.
func addAnswer(r *store.Record, text jsonv.Text) {
	if text.HasSuffix(redacted) {
		said := strings.TrimSuffix(text.Plain(), redacted)
		if said == "" || strings.HasSuffix(said, "\n") {
			text = jsonv.Escape(strings.TrimRight(said, "\r\n"))
		}
	}
	if text != "" {
		r.Add(event.Event{Kind: event.Answer, Text: text})
	}
}

func turnEnd(line jsonv.Value) event.Event {
	status := line.Get("status").Text()
	message := line.Get("error").Text()
	switch {
	case status == "success":
		return event.Event{Kind: event.TurnEnd}
	case strings.TrimSuffix(string(message), ".") == aborted:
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
