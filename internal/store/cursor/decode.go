package cursor

import (
	"cmp"
	"strings"

	"acpfs/internal/base/jsonv"
	"acpfs/internal/event"
	"acpfs/internal/log/decode"
	"acpfs/internal/store/onefile"
	"acpfs/internal/store/tool"
)

const (
	turnEnded = "turn_ended"
	// aborted is the error of a turn that the person interrupted.
	aborted = "User aborted request"
	// redacted stands at the end of a text for thinking that was left out.
	redacted = "[REDACTED]"
)

var omitted = decode.Omissions{
	Elements: []string{timestampTag, reminderTag},
	Boilerplate: []string{
		redacted, aborted + "*",
		"*** Begin Patch", "*** End Patch", "*** Add File: ", "*** Update File: ", "*** Delete File: ", "*** Move to: ",
	},
}

type decoder struct {
	// isAgent is set if the queries are those of a parent, not of the person.
	isAgent bool
}

func formatOf(file onefile.File) decode.Format {
	return decode.Format{
		Decode:   decoder{isAgent: isAgent(file)}.decode,
		IsRecord: func(object jsonv.Value) bool { return isMessage(object) || isTurnEnd(object) },
		Omitted:  &omitted,
	}
}

func isMessage(object jsonv.Value) bool {
	return object.Get("role").IsString() && contentOf(object).IsSet()
}

func isTurnEnd(object jsonv.Value) bool { return object.Get("type").Text() == turnEnded }

func contentOf(line jsonv.Value) jsonv.Value { return line.Get("message", "content") }

func (d decoder) decode(r *decode.Record, _ decode.Context) {
	role := r.Line.Get("role").Text()
	switch {
	case role == "user":
		d.decodeUser(r)
	case role == "assistant":
		decodeReply(r)
	case role != "":
		r.Add(tool.Unrecognised(role, cmp.Or(r.Line.Get("message"), r.Line)))
	case isTurnEnd(r.Line):
		r.Add(turnEnd(r.Line))
	default:
		omitted.Skip(r, r.Line.Get("type").Text())
	}
}

func decodeReply(r *decode.Record) {
	content := contentOf(r.Line)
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

// addAnswer drops the mark of thinking only from a line of its own. Within one, it is the model's word.
func addAnswer(r *decode.Record, text jsonv.Text) {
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
		return event.Event{Kind: event.Notice, Topic: event.Interrupt, Title: "Interrupted"}
	}
	return event.Event{Kind: event.Notice, Topic: event.Error, Title: "Error", Text: cmp.Or(message, status)}
}

// trailer tells the end of the last turn, which Cursor removes at the next prompt. One with an error
// is kept for its text, though its removal is then a rewrite.
type trailer struct{}

func (trailer) IsTrailer(line string) bool {
	object, isObject := jsonv.Object(line)
	return isObject && isTurnEnd(object) && turnEnd(object).Topic != event.Error
}
