package chat

import (
	"acpfs/internal/base/jsonv"
	"acpfs/internal/event"
)

// The roles. A transcript has only the first two.
const (
	User      = "user"
	Assistant = "assistant"
	// Tool has the results of calls.
	Tool = "tool"
	// Summary has the text that replaced the conversation so far.
	Summary = "summary"
	// Command has a call that the person made, and its result.
	Command = "command"
	// Usage has only the tokens of a turn.
	Usage = "usage"
	// Missing stands for messages that a chat names, and whose rows are gone or damaged.
	Missing = "missing"
)

// Message is one line.
type Message struct {
	// Item is the one that it comes from, or else the next. It is no part of the line.
	Item   int
	Role   jsonv.Text
	At     event.Time
	Blocks []jsonv.Value
	// IsInjected is set for what Cursor says in the person's place.
	IsInjected bool
	Model      jsonv.Text
	Tokens     event.Tokens
}

// Line returns the message as JSON.
func (m Message) Line() jsonv.Value {
	var b jsonv.Builder
	b.Object("", func() {
		b.Text("role", m.Role)
		if m.At != 0 {
			b.Text("timestamp", jsonv.Text(m.At.String()))
		}
		b.Object("message", func() { m.writeBody(&b) })
	})
	return jsonv.Value(b.Bytes)
}

func (m Message) writeBody(b *jsonv.Builder) {
	b.Array("content", func() {
		for _, block := range m.Blocks {
			b.Value("", block)
		}
	})
	flag(b, "isInjected", m.IsInjected)
	b.Optional("model", m.Model)
	if m.Role == Usage {
		b.Int("inputTokens", m.Tokens.Input)
		b.Int("outputTokens", m.Tokens.Output)
	}
}

func flag(b *jsonv.Builder, key jsonv.Text, isSet bool) {
	if isSet {
		b.Value(key, "true")
	}
}

func block(blockType jsonv.Text, fill func(b *jsonv.Builder)) jsonv.Value {
	var b jsonv.Builder
	b.Object("", func() {
		b.Text("type", blockType)
		fill(&b)
	})
	return jsonv.Value(b.Bytes)
}

// Text returns an answer, or a prompt within the tags that Cursor puts around it.
func Text(text jsonv.Text) jsonv.Value {
	return block("text", func(b *jsonv.Builder) { b.Text("text", text) })
}

// Query returns a prompt as it was typed, so that a tag in it means nothing.
func Query(text jsonv.Text) jsonv.Value {
	return block("query", func(b *jsonv.Builder) { b.Text("text", text) })
}

// Context returns what came with a prompt, such as "attached_files".
func Context(name, text jsonv.Text) jsonv.Value {
	return block("context", func(b *jsonv.Builder) {
		b.Text("name", name)
		b.Text("text", text)
	})
}

// Thinking returns the model's reasoning.
func Thinking(text jsonv.Text) jsonv.Value {
	return block("thinking", func(b *jsonv.Builder) { b.Text("text", text) })
}

// Failure returns the error that ended a turn.
func Failure(text jsonv.Text) jsonv.Value {
	return block("error", func(b *jsonv.Builder) { b.Text("text", text) })
}

// Image returns a picture. Its content may be unknown.
func Image(mediaType, base64 jsonv.Text) jsonv.Value {
	return block("image", func(b *jsonv.Builder) {
		b.Optional("mimeType", mediaType)
		b.Optional("data", base64)
	})
}

// File returns an attached document.
func File(name jsonv.Text) jsonv.Value {
	return block("file", func(b *jsonv.Builder) { b.Optional("filename", name) })
}

// Unknown stands for a block of another type, whose fields may hold anything.
func Unknown(blockType, text jsonv.Text) jsonv.Value {
	return block(blockType, func(b *jsonv.Builder) { b.Optional("text", text) })
}

// Call returns a tool call. One without an id gets no result.
func Call(id, name jsonv.Text, input jsonv.Value) jsonv.Value {
	return block("tool_use", func(b *jsonv.Builder) {
		b.Optional("id", id)
		b.Text("name", name)
		b.Value("input", input)
	})
}

// Result is how a call ended.
type Result struct {
	CallID, Output jsonv.Text
	IsError        bool
	Exit           event.Exit
	// Edit is the change to a file, if its Path is set.
	Edit event.Diff
	// IsWrite is set if the call has the whole new file already.
	IsWrite bool
	// Subagent is the id of the chat that the call started.
	Subagent jsonv.Text
}

// Block returns the result as JSON.
func (r Result) Block() jsonv.Value {
	return block("tool_result", func(b *jsonv.Builder) {
		b.Optional("id", r.CallID)
		b.Optional("output", r.Output)
		flag(b, "isError", r.IsError)
		flag(b, "isWrite", r.IsWrite)
		if r.Exit.Known {
			b.Int("exitCode", r.Exit.Code)
		}
		b.Optional("agentId", r.Subagent)
		if r.Edit.Path != "" {
			b.Object("edit", func() { writeEdit(b, r.Edit) })
		}
	})
}

func writeEdit(b *jsonv.Builder, edit event.Diff) {
	b.Text("path", edit.Path)
	flag(b, "created", edit.Created)
	flag(b, "verbatim", edit.Verbatim)
	b.Optional("hunks", edit.Unified)
	if edit.WholeFile {
		b.Text("before", edit.Old)
		b.Text("after", edit.New)
	}
}

// ResultIn reads what Block has written.
func ResultIn(block jsonv.Value) Result {
	edit := block.Get("edit")
	return Result{
		CallID: block.Get("id").Text(), Output: block.Get("output").Text(), IsError: block.Get("isError").True(),
		Exit: event.ExitOf(block.Get("exitCode")), Subagent: block.Get("agentId").Text(),
		IsWrite: block.Get("isWrite").True(),
		Edit: event.Diff{
			Path: edit.Get("path").Text(), Created: edit.Get("created").True(),
			Unified: edit.Get("hunks").Text(), Verbatim: edit.Get("verbatim").True(),
			Old: edit.Get("before").Text(), New: edit.Get("after").Text(), WholeFile: edit.Get("after").IsString(),
		},
	}
}

// WholeEdit returns a change of which both versions are known. Cursor does not tell an empty file from none.
func WholeEdit(path, before, after jsonv.Text) event.Diff {
	return event.Diff{Path: path, Old: before, New: after, WholeFile: true, Created: before == ""}
}
