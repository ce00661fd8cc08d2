package acpmux

import (
	"cmp"
	"strings"

	"acpfs/internal/decode"
	"acpfs/internal/event"
	"acpfs/internal/jsonv"
	"acpfs/internal/store/tool"
)

// decodeUpdate reads an ACP session/update.
func decodeUpdate(r *decode.Record, n notification) {
	update := n.update
	switch r.Native.Kind {
	case "agent_message_chunk":
		decodeChunk(r, event.Answer, update)
	case "agent_thought_chunk":
		decodeChunk(r, event.Thought, update)
	case "tool_call":
		decodeCall(r, event.Call, update)
	case "tool_call_update":
		decodeCall(r, event.Update, update)
	case "plan":
		r.Add(event.Event{Kind: event.Plan, Steps: tool.Steps(update.Get("entries"))})
	case "compaction":
		switch update.Get("state").Text() {
		case "completed":
			r.Add(event.Event{Kind: event.Notice, Topic: event.Compaction, Title: "Compacted"})
		case "failed":
			r.Add(event.Event{Kind: event.Notice, Topic: event.Error, Title: "Error", Detail: "a compaction failed"})
		}
	case "background_task_update":
		r.Add(processNotice(parseTaskReport(n, r.At)))
	}
}

func decodeChunk(r *decode.Record, kind event.Kind, update jsonv.Value) {
	e := event.Event{Kind: kind, Streamed: true}
	for key, value := range update.Members() {
		switch key {
		case "content":
			addContent(&e, value)
		case "messageId":
			e.ID = value.Text()
		}
	}
	if e.Text != "" || e.Attachments != nil {
		r.Add(e)
	}
}

// addContent adds a text, image or diff block, bare or wrapped.
func addContent(e *event.Event, block jsonv.Value) {
	var kind, data, mediaType jsonv.Text
	var diff event.Diff
	for key, value := range block.Members() {
		switch key {
		case "type":
			kind = value.Text()
		case "content":
			if value.Get("content") == "" { // one wrapper, however deep a line nests them
				addContent(e, value)
			}
		case "text", "uri":
			e.Text = jsonv.Join(e.Text, value.Text())
		case "data":
			data = value.Text()
		case "mimeType":
			mediaType = value.Text()
		case "path":
			diff.Path = value.Text()
		case "oldText":
			diff.Old = value.Text()
		case "newText":
			diff.New = value.Text()
		}
	}
	switch kind {
	case "image":
		e.Attachments = append(e.Attachments, event.Base64Image(mediaType, data))
	case "diff":
		diff.Created = diff.Old == ""
		e.Diffs = append(e.Diffs, diff)
	}
}

// toolsByKind names the calls of agents that give only ACP's kind.
var toolsByKind = map[jsonv.Text]jsonv.Text{
	"execute": "Bash", "edit": "Edit", "read": "Read", "search": "Search",
	"fetch": "Fetch", "delete": "Delete", "move": "Move",
}

// callFields is the fields of a call that mean something only together.
type callFields struct {
	title, toolKind                jsonv.Text
	input, output, locations, meta jsonv.Value
}

func decodeCall(r *decode.Record, kind event.Kind, update jsonv.Value) {
	e := event.Event{Kind: kind}
	var call callFields
	for key, value := range update.Members() {
		switch key {
		case "toolCallId":
			e.ID = value.Text()
		case "title":
			call.title = value.Text()
		case "kind":
			call.toolKind = value.Text()
		case "status":
			e.Status = event.Status(value.Text())
		case "rawInput":
			call.input = value
		case "rawOutput":
			call.output = value
		case "locations":
			call.locations = value
		case "_meta":
			call.meta = value
		case "content":
			e.Change = event.ReplaceOutput
			for block := range value.Items() {
				addContent(&e, block)
			}
		}
	}
	if kind == event.Call || call.input != "" || call.title != "" || call.toolKind != "" {
		call.describe(&e)
	}
	call.addOutput(&e)
	r.Add(e)
}

// describe says what the call does.
func (call *callFields) describe(e *event.Event) {
	diffs := e.Diffs
	name := cmp.Or(call.meta.Get("claude", "tool").Text(), toolsByKind[call.toolKind])
	tool.Claude.Describe(e, name, call.input)
	if diffs != nil { // they say what the input does, and better
		e.Diffs = diffs
		e.Body = ""
		e.Subject = cmp.Or(e.Subject, diffs[0].Path)
	}
	if call.toolKind == "read" || call.toolKind == "edit" {
		for location := range call.locations.Items() {
			e.Subject = cmp.Or(e.Subject, location.Get("path").Text())
		}
	}
	if len(diffs) == 1 && diffs[0].Created && e.ToolKind == "edit" {
		e.Title = "Write"
	}
	if call.title != e.Title {
		e.Subject = cmp.Or(e.Subject, unquoted(call.title))
	}
}

// addOutput takes the output and exit code from where each harness puts them.
func (call *callFields) addOutput(e *event.Event) {
	if call.output == "" && call.meta == "" {
		return
	}
	whole := cmp.Or(call.output.Get("formatted_output").Text(), call.output.Text())
	increment := call.meta.Get("terminal_output", "data").Text()
	switch {
	case e.Text != "": // its content is its output
	case whole != "":
		e.Text = whole
		e.Change = event.ReplaceOutput
	case increment != "":
		e.Text = increment
		e.Change = event.AppendOutput
	}
	e.Exit = event.ExitOf(cmp.Or(
		call.output.Get("exit_code"), call.output.Get("exitCode"),
		call.meta.Get("terminal_exit", "exit_code"), call.output.Get("metadata", "exit"),
	))
}

// unquoted drops the backticks that some harnesses put around a command in a title.
func unquoted(title jsonv.Text) jsonv.Text {
	rest, opens := strings.CutPrefix(string(title), "`")
	inner, after, closes := strings.Cut(rest, "`")
	if opens && closes && after == "" {
		return jsonv.Text(inner)
	}
	return title
}
