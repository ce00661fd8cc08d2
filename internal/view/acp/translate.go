package acp

import (
	"cmp"
	"strings"

	"acpfs/internal/base/jsonv"
	"acpfs/internal/event"
)

// Events of other stores are written in acpmux's shape, so that one jq program reads
// them all: a prompt as user_message, and the rest as ACP session/update objects.

var (
	promptKinds   = []jsonv.Text{"user_message"}
	messageKinds  = []jsonv.Text{"message"}
	answerKinds   = []jsonv.Text{"agent_message_chunk"}
	thoughtKinds  = []jsonv.Text{"agent_thought_chunk"}
	updateKinds   = []jsonv.Text{"tool_call_update"}
	callKinds     = []jsonv.Text{"tool_call"}
	planKinds     = []jsonv.Text{"plan"}
	planCallKinds = []jsonv.Text{"tool_call", "plan"}
)

// kindsOf returns the kind of each line that an event gives.
func kindsOf(e *event.Event) []jsonv.Text {
	switch e.Kind {
	case event.Prompt:
		return promptKinds
	case event.Message:
		return messageKinds
	case event.Answer:
		return answerKinds
	case event.Thought:
		return thoughtKinds
	case event.Call:
		if e.Steps == nil {
			return callKinds
		}
		return planCallKinds
	case event.Update:
		return updateKinds
	case event.Plan:
		return planKinds
	case event.Notice:
		return []jsonv.Text{jsonv.Text(e.Topic)}
	}
	return nil
}

func directionOf(kind jsonv.Text) jsonv.Text {
	if kind == "user_message" {
		return "mux"
	}
	return "in"
}

func envelope(b *jsonv.Builder, record *event.Record, dir, kind jsonv.Text, msg func()) {
	b.Object("", func() {
		b.Int("seq", int64(record.Position))
		b.Number("at", int64(record.At), record.At != 0)
		b.Text("dir", dir)
		b.Text("kind", kind)
		b.Object("msg", msg)
	})
	b.EndLine()
}

func translate(b *jsonv.Builder, record *event.Record, e *event.Event, kind jsonv.Text) {
	envelope(b, record, directionOf(kind), kind, func() {
		if e.Kind == event.Prompt {
			translateSpeech(b, e)
			return
		}
		b.Text("jsonrpc", "2.0")
		b.Text("method", "session/update")
		b.Object("params", func() {
			b.Object("update", func() {
				b.Text("sessionUpdate", kind)
				translateUpdate(b, e, kind)
			})
		})
	})
}

func translateSpeech(b *jsonv.Builder, e *event.Event) {
	b.Text("text", e.Text)
	if e.Arrival == event.MidTurn {
		b.Value("steer", "true")
	}
	b.Optional("arrival", jsonv.Text(e.Arrival))
	b.Optional("detail", e.Detail)
	if e.Attachments != nil {
		b.Array("images", func() {
			for _, image := range e.Attachments {
				b.Object("", func() { describeImage(b, image) })
			}
		})
	}
}

func describeImage(b *jsonv.Builder, image event.Attachment) {
	if image.IsDocument {
		b.Value("document", "true")
	}
	b.Optional("mimeType", image.Type)
	b.Optional("name", image.Name)
	b.Optional("file", jsonv.Text(image.File))
	if image.Bytes > 0 {
		b.Int("bytes", image.Bytes)
	}
}

func textBlock(b *jsonv.Builder, text jsonv.Text) {
	b.Object("content", func() {
		b.Text("type", "text")
		b.Text("text", text)
	})
}

func translateUpdate(b *jsonv.Builder, e *event.Event, kind jsonv.Text) {
	switch {
	case kind == "plan":
		b.Array("entries", func() {
			for _, step := range e.Steps {
				b.Object("", func() {
					b.Text("content", step.Text)
					b.Text("status", jsonv.Text(step.Status))
					b.Text("priority", "medium")
				})
			}
		})
	case e.Kind == event.Answer || e.Kind == event.Thought:
		textBlock(b, e.Text)
		b.Optional("messageId", e.ID)
	case e.Kind == event.Message:
		b.Text("sender", e.Title)
		translateSpeech(b, e)
	case e.Kind == event.Notice:
		b.Optional("title", e.Title)
		b.Optional("subject", e.Subject)
		b.Optional("detail", e.Detail)
		b.Optional("text", e.Text)
		b.Optional("state", jsonv.Text(e.Status))
		if e.Topic == event.Compaction && e.Title != "" {
			b.Text("state", "completed")
		}
		if e.Exit.Known {
			b.Int("exitCode", e.Exit.Code)
		}
		translateLinks(b, e)
	default:
		translateCall(b, e)
	}
}

func translateCall(b *jsonv.Builder, e *event.Event) {
	const longestTitle = 1 << 10 // rawInput has the rest
	b.Text("toolCallId", e.ID)
	b.Optional("title", cmp.Or(e.Subject, e.Title).Head(longestTitle))
	b.Optional("kind", e.ToolKind)
	b.Optional("status", jsonv.Text(e.Status))
	translateInput(b, e)
	if e.Exit.Known {
		b.Object("rawOutput", func() { b.Int("exit_code", e.Exit.Code) })
	}
	if e.Text != "" || e.Attachments != nil || e.Diffs != nil {
		b.Array("content", func() { translateContent(b, e) })
	}
	if e.Path != "" {
		b.Array("locations", func() {
			b.Object("", func() { b.Text("path", e.Path) })
			for _, diff := range e.Diffs {
				if diff.Path != e.Path {
					b.Object("", func() { b.Text("path", diff.Path) })
				}
			}
		})
	}
	translateLinks(b, e)
}

// translateInput gives every input as an object, and every command as its "command".
func translateInput(b *jsonv.Builder, e *event.Event) {
	switch {
	case e.IsCommand && e.Input.IsObject() && !e.Input.Get("command").IsString():
		b.Value("rawInput", e.Input.With("command", e.Subject.Value()))
	case e.Input.IsString():
		b.Object("rawInput", func() { b.Value("input", e.Input) })
	default:
		b.Value("rawInput", e.Input)
	}
}

func translateContent(b *jsonv.Builder, e *event.Event) {
	if e.Text != "" {
		b.Object("", func() {
			b.Text("type", "content")
			textBlock(b, e.Text)
		})
	}
	for _, image := range e.Attachments {
		b.Object("", func() {
			b.Text("type", "image")
			describeImage(b, image)
		})
	}
	for _, diff := range e.Diffs {
		if diff.Unified != "" {
			diff.Old = side(diff.Unified, '-')
			diff.New = side(diff.Unified, '+')
		}
		b.Object("", func() {
			b.Text("type", "diff")
			b.Text("path", diff.Path)
			if diff.Created {
				b.Value("oldText", jsonv.Null)
			} else {
				b.Text("oldText", diff.Old)
			}
			b.Text("newText", diff.New)
			b.Optional("movedTo", diff.MovedTo)
			if diff.Deleted {
				b.Value("deleted", "true")
			}
		})
	}
}

// side returns the lines of a unified diff as they were before it, or are after.
func side(unified jsonv.Text, sign byte) jsonv.Text {
	var text strings.Builder
	for line := range strings.Lines(unified.Plain()) {
		if line[0] == ' ' || line[0] == sign {
			text.WriteString(line[1:])
		}
	}
	return jsonv.Escape(text.String())
}

func translateLinks(b *jsonv.Builder, e *event.Event) {
	if e.Kind != event.Call && e.Process == "" && e.Trajectory.ID == "" && e.SideFile == "" {
		return
	}
	b.Object("_meta", func() {
		b.Object("acpfs", func() {
			if e.Kind == event.Call {
				b.Optional("tool", e.Title)
			}
			if e.Nested {
				b.Value("nested", "true")
			}
			if e.SideFile != "" {
				b.Value("preview", "true")
			}
			b.Optional("process", jsonv.Text(e.Process))
			b.Optional("trajectory", jsonv.Text(e.Trajectory.ID))
		})
	})
}
