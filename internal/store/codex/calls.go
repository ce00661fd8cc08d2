package codex

import (
	"cmp"
	"strconv"
	"strings"

	"acpfs/internal/event"
	"acpfs/internal/jsonv"
	"acpfs/internal/store"
	"acpfs/internal/store/tool"
)

func decodeResponse(r *store.Record, l *line, c *store.Context) {
	switch kind := l.payload.Get("type").Text(); kind {
	case "function_call", "custom_tool_call", "local_shell_call", "web_search_call", "tool_search_call", "image_generation_call":
		r.Add(parseCall(kind, l.payload))
	case "function_call_output", "custom_tool_call_output":
		decodeOutput(r, l, c)
	case "agent_message":
		decodeMail(r, l.payload)
	case "message":
		if c.Want == store.WantProcesses && l.payload.Get("role") == `"developer"` {
			decodeProcessList(r, l.payload)
		}
	}
}

func parseCall(kind jsonv.Text, payload jsonv.Value) event.Event {
	e := event.Event{Kind: event.Call, ID: cmp.Or(payload.Get("call_id"), payload.Get("id")).Text(), Status: event.Running}
	name, input := payload.Get("name").Text(), cmp.Or(payload.Get("arguments"), payload.Get("input"), payload.Get("action"))
	if arguments, ok := jsonv.Object(input.Str()); ok && kind == "function_call" {
		input = arguments
	}
	switch kind {
	case "local_shell_call":
		name = "shell"
	case "web_search_call":
		name, e.Status = "WebSearch", event.Completed // the vendor runs it, and logs no result
	case "tool_search_call":
		name, e.Status = "ToolSearch", event.Completed
	case "image_generation_call":
		name, input, e.Status = "GenerateImage", payload.Get("revised_prompt"), event.Completed
	}
	tool.Describe(&e, name, input)
	switch patch := cmp.Or(input.Text(), input.Get("input").Text()); {
	case name == "apply_patch":
		describePatch(&e, patch)
	case name == "exec" && input.IsString():
		e.Title, e.ToolKind, e.BodyStyle = "Script", "other", "js"
	case e.IsCommand:
		if args := input.Get("command"); strings.Contains(string(args[:min(len(args), 32)]), "apply_patch") && args.IsArray() {
			for arg := range args.Items() {
				describePatch(&e, arg.Text())
			}
		}
	}
	return e
}

// describePatch splits a patch by file. The item that follows gives the real diffs.
func describePatch(e *event.Event, patch jsonv.Text) {
	var diffs []event.Diff
	var lines []jsonv.Text
	flush := func() {
		if len(diffs) > 0 {
			diffs[len(diffs)-1].Unified = jsonv.Join(lines...)
		}
		lines = nil
	}
	for text := range strings.Lines(patch.Plain()) {
		action, path, isFile := strings.Cut(strings.TrimSpace(text), " File: ")
		if isFile && strings.HasPrefix(text, "*** ") {
			flush()
			diffs = append(diffs, event.Diff{Path: jsonv.Escape(path), Created: action == "*** Add"})
		} else if !strings.HasPrefix(text, "*** End Patch") {
			lines = append(lines, jsonv.Escape(text))
		}
	}
	if flush(); diffs != nil {
		setDiffs(e, diffs)
	}
}

func setDiffs(e *event.Event, diffs []event.Diff) {
	e.Title, e.ToolKind, e.Subject, e.Path, e.Body, e.Diffs = "Edit", "edit", diffs[0].Path, diffs[0].Path, "", diffs
	e.IsCommand = false
	if diffs[0].Created {
		e.Title = "Write"
	}
}

// callBefore looks back for the newest line about a call: its item if it has one, or
// else the call itself.
func callBefore(r *store.Record, id jsonv.Text, c *store.Context) (call event.Event, at event.Time, hasItem bool) {
	for earlier := range c.LookBack(r.Span.From) {
		if !strings.Contains(earlier.Text, string(id)) {
			continue
		}
		object := jsonv.Value(strings.Clone(string(earlier.Object())))
		l := parseLine(object)
		payload := cmp.Or(l.payload, object)
		if item := payload.Get("item"); item.Get("id").Text() == id && item.Get("type") == `"CommandExecution"` {
			return call, 0, true
		}
		if kind := payload.Get("type").Text(); payload.Get("call_id").Text() == id && strings.HasSuffix(string(kind), "_call") {
			return parseCall(kind, payload), event.ParseTime(l.timestamp), false
		}
	}
	return call, 0, false
}

func decodeOutput(r *store.Record, l *line, c *store.Context) {
	e := event.Event{Kind: event.Update, ID: l.payload.Get("call_id").Text(), Status: event.Completed, Change: event.ReplaceOutput}
	output := l.payload.Get("output")
	texts(&e, cmp.Or(output.Get("content"), output))
	header := splitHeader(&e)
	if code, err := strconv.ParseInt(cmp.Or(tool.Between(header, "exited with code ", "\n"), tool.Between(header, "Exit code: ", "\n")), 10, 64); err == nil {
		e.Exit = event.Exit{Code: code, Known: true}
	}
	if e.Exit.Code != 0 || strings.HasPrefix(header, "Script failed") || e.Text.HasPrefix("apply_patch verification failed") {
		e.Status = event.Failed
	} else if e.Text.HasPrefix("Success. Updated the following files") {
		e.Text = "" // the diffs say so
	}
	if strings.Contains(header, "Process ") || strings.HasPrefix(header, "Script") && strings.Contains(string(e.Text), `session_id\"`) {
		call, at, hasItem := callBefore(r, e.ID, c)
		if hasItem {
			return // the item has the same output, less truncated
		}
		if r.Add(e); call.Title != "" {
			decodeProcessNews(r, l, header, &call, at, c)
		}
		return
	}
	r.Add(e)
}

// splitHeader takes off an output what the client wrote before the command's own.
func splitHeader(e *event.Event) string {
	if e.Text.HasPrefix(`{"output":`) { // 0.46 and before
		if wrapped, ok := jsonv.Object(e.Text.Plain()); ok {
			e.Text, e.Exit = wrapped.Get("output").Text(), event.ExitOf(wrapped.Get("metadata", "exit_code"))
		}
		return ""
	}
	const headerBytes = 512
	if e.Text.HasPrefix("Chunk ID:") || e.Text.HasPrefix("Exit code:") || e.Text.HasPrefix("Wall time") || e.Text.HasPrefix("Script ") {
		if header, _, ok := strings.Cut(string(e.Text.Head(headerBytes)), `\nOutput:`); ok {
			e.Text = jsonv.Text(strings.TrimPrefix(string(e.Text[len(header)+len(`\nOutput:`):]), `\n`))
			return jsonv.Text(header).Plain()
		}
	}
	return ""
}
