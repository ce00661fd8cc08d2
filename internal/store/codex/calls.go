package codex

import (
	"cmp"
	"strings"

	"acpfs/internal/event"
	"acpfs/internal/jsonv"
	"acpfs/internal/store/tool"
)

var tools = tool.Table{
	"exec_command":   tool.Bash,
	"shell":          tool.Bash,
	"shell_command":  tool.Bash,
	"container.exec": tool.Bash,
	"spawn_agent":    tool.Agent,
	"update_plan":    tool.Plan,
	"view_image":     {Title: "Read", Kind: "read", Subject: tool.PathKeys},
	"write_stdin":    {Kind: "execute", Subject: tool.TaskKeys, Body: "chars"},
	"WebSearch":      {Kind: "fetch", Subject: tool.Keys("query")},
	"ToolSearch":     {Kind: "search", Subject: tool.Keys("query")},
}

// callKind says what a call can do with a process.
type callKind uint8

const (
	otherCall   callKind = iota
	commandCall          // runs a command
	scriptCall           // runs JavaScript, which may run commands
	stdinCall            // writes to a background process, or polls it
)

// call is a response item that calls a tool.
type call struct {
	kind  callKind
	input jsonv.Value
	event event.Event
}

func parseCall(itemType jsonv.Text, payload jsonv.Value) call {
	id := cmp.Or(payload.Get("call_id"), payload.Get("id")).Text()
	name, input := toolOf(itemType, payload)
	parsed := call{input: input, event: event.Event{Kind: event.Call, ID: id, Status: event.Running}}
	e := &parsed.event
	if isRunByVendor(itemType) {
		e.Status = event.Completed // no result is logged
	}
	tools.Describe(e, name, input)
	switch {
	case name == "apply_patch":
		describePatch(e, cmp.Or(input.Text(), input.Get("input").Text()))
	case name == "exec" && input.IsString():
		parsed.kind = scriptCall
		e.Title = "Script"
		e.ToolKind = "other"
		e.BodyStyle = "js"
	case name == "write_stdin":
		parsed.kind = stdinCall
	case e.IsCommand:
		describeShellPatch(e, input.Get("command"))
		if e.Diffs == nil {
			parsed.kind = commandCall
		}
	}
	return parsed
}

// toolOf returns what a call asks for. Some tools have an item type instead of a name.
func toolOf(itemType jsonv.Text, payload jsonv.Value) (name jsonv.Text, input jsonv.Value) {
	input = cmp.Or(payload.Get("arguments"), payload.Get("input"), payload.Get("action"))
	switch itemType {
	case "local_shell_call":
		return "shell", input
	case "web_search_call":
		return "WebSearch", input
	case "tool_search_call":
		return "ToolSearch", input
	case "image_generation_call":
		return "GenerateImage", payload.Get("revised_prompt")
	case "function_call": // its arguments are JSON in a string
		if arguments, isObject := jsonv.Object(input.Str()); isObject {
			input = arguments
		}
	}
	return payload.Get("name").Text(), input
}

func isRunByVendor(itemType jsonv.Text) bool {
	return itemType == "web_search_call" || itemType == "tool_search_call" || itemType == "image_generation_call"
}

// describeShellPatch is for older releases, which ran apply_patch as a command.
func describeShellPatch(e *event.Event, command jsonv.Value) {
	const programBytes = 32
	start := string(command[:min(len(command), programBytes)])
	if !strings.Contains(start, "apply_patch") {
		return
	}
	for argument := range command.Items() {
		describePatch(e, argument.Text())
	}
}

// describePatch splits a patch by file. The item that follows gives the real diffs.
func describePatch(e *event.Event, patch jsonv.Text) {
	var diffs []event.Diff
	var lines []jsonv.Text
	endFile := func() {
		if len(diffs) > 0 {
			diffs[len(diffs)-1].Unified = jsonv.Join(lines...)
		}
		lines = nil
	}
	for text := range strings.Lines(patch.Plain()) {
		action, path, namesFile := strings.Cut(strings.TrimSpace(text), " File: ")
		if namesFile && strings.HasPrefix(text, "*** ") {
			endFile()
			diffs = append(diffs, event.Diff{Path: jsonv.Escape(path), Created: action == "*** Add"})
		} else if !strings.HasPrefix(text, "*** End Patch") {
			lines = append(lines, jsonv.Escape(text))
		}
	}
	endFile()
	if diffs != nil {
		setDiffs(e, diffs)
	}
}

// setDiffs makes a call read as an edit, whichever tool made it.
func setDiffs(e *event.Event, diffs []event.Diff) {
	e.Title = "Edit"
	if diffs[0].Created {
		e.Title = "Write"
	}
	e.ToolKind = "edit"
	e.IsCommand = false
	e.Subject = diffs[0].Path
	e.Path = diffs[0].Path
	e.Body = ""
	e.Diffs = diffs
}
