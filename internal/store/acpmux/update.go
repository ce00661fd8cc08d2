package acpmux

import (
	"cmp"
	"strings"

	"acpfs/internal/event"
	"acpfs/internal/jsonv"
	"acpfs/internal/store"
	"acpfs/internal/store/tool"
)

// decodeUpdate reads an ACP session/update. meta is params._meta.acpmux.
func decodeUpdate(r *store.Record, update, meta jsonv.Value, c *store.Context) {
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
		decodeTaskReport(r, update, meta, c)
	}
}

func decodeChunk(r *store.Record, kind event.Kind, update jsonv.Value) {
	e := event.Event{Kind: kind, Streamed: true}
	for key, value := range update.Members() {
		switch key {
		case "content":
			addContent(&e, value)
		case "messageId":
			e.ID = value.Text()
		}
	}
	if e.Text != "" || e.Images != nil {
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
		e.Images = append(e.Images, event.Base64Image(mediaType, data))
	case "diff":
		diff.Created = diff.Old == ""
		e.Diffs = append(e.Diffs, diff)
	}
}

// toolsByKind names the calls of agents that give only ACP's kind.
var toolsByKind = map[jsonv.Text]jsonv.Text{
	"execute": "Bash", "edit": "Edit", "read": "Read", "search": "Search", "fetch": "Fetch", "delete": "Delete", "move": "Move",
}

func decodeCall(r *store.Record, kind event.Kind, update jsonv.Value) {
	e := event.Event{Kind: kind}
	var title, toolKind jsonv.Text
	var input, output, locations, meta jsonv.Value
	for key, value := range update.Members() {
		switch key {
		case "toolCallId":
			e.ID = value.Text()
		case "title":
			title = value.Text()
		case "kind":
			toolKind = value.Text()
		case "status":
			e.Status = event.Status(value.Text())
		case "rawInput":
			input = value
		case "rawOutput":
			output = value
		case "locations":
			locations = value
		case "_meta":
			meta = value
		case "content":
			e.Change = event.ReplaceOutput
			for block := range value.Items() {
				addContent(&e, block)
			}
		}
	}
	if diffs := e.Diffs; input != "" || title != "" || toolKind != "" || kind == event.Call {
		tool.Describe(&e, cmp.Or(meta.Get("claude", "tool").Text(), toolsByKind[toolKind]), input)
		if diffs != nil {
			e.Diffs, e.Body = diffs, "" // they say what the input does, and better
			e.Subject = cmp.Or(e.Subject, diffs[0].Path)
		}
		for location := range locations.Items() {
			if e.Subject == "" && (toolKind == "read" || toolKind == "edit") {
				e.Subject = location.Get("path").Text()
			}
		}
		if len(diffs) == 1 && diffs[0].Created && e.ToolKind == "edit" {
			e.Title = "Write"
		}
		if title != e.Title {
			e.Subject = cmp.Or(e.Subject, unquoted(title))
		}
	}
	decodeOutput(&e, output, meta)
	r.Add(e)
}

// decodeOutput takes the output and exit code from where each harness puts them.
func decodeOutput(e *event.Event, output, meta jsonv.Value) {
	if output == "" && meta == "" {
		return
	}
	if formatted := cmp.Or(output.Get("formatted_output").Text(), output.Text()); e.Text == "" && formatted != "" {
		e.Text, e.Change = formatted, event.ReplaceOutput
	} else if increment := meta.Get("terminal_output", "data").Text(); e.Text == "" && increment != "" {
		e.Text, e.Change = increment, event.AppendOutput
	}
	e.Exit = event.ExitOf(cmp.Or(output.Get("exit_code"), output.Get("exitCode"), meta.Get("terminal_exit", "exit_code"), output.Get("metadata", "exit")))
}

// unquoted drops the backticks that some harnesses put around a command in a title.
func unquoted(title jsonv.Text) jsonv.Text {
	if inner, ok := strings.CutPrefix(string(title), "`"); ok && strings.IndexByte(inner, '`') == len(inner)-1 && inner != "" {
		return jsonv.Text(inner[:len(inner)-1])
	}
	return title
}
