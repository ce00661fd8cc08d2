package acpmux

import (
	"cmp"
	"strings"

	"acpfs/internal/base/jsonv"
	"acpfs/internal/event"
	"acpfs/internal/store"
	"acpfs/internal/store/tool"
	"acpfs/safeopen"
)

// toolsByKind names the calls of agents that give only ACP's kind.
var toolsByKind = map[jsonv.Text]jsonv.Text{
	"execute": "Bash", "edit": "Edit", "read": "Read", "search": "Search",
	"fetch": "Fetch", "delete": "Delete", "move": "Move",
}

// openCodeTools has Claude's names for OpenCode's tools. A call's title is such a name until it has a better.
var openCodeTools = map[jsonv.Text]jsonv.Text{
	"bash": "Bash", "read": "Read", "edit": "Edit", "write": "Write", "todowrite": "TodoWrite",
	"grep": "Grep", "glob": "Glob", "webfetch": "WebFetch", "task": "Agent",
}

// callFields is the fields of a call that mean something only together.
type callFields struct {
	title, toolKind                         jsonv.Text
	input, output, content, locations, meta jsonv.Value
}

func (d *decoder) decodeCall(r *store.Record, kind event.Kind, update jsonv.Value) {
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
			call.content = value
		}
	}
	call.addResult(r, &e)
	if call.repeatsPlan(&e) {
		return
	}
	if d.diffsWholeFiles && call.claudeTool() == "" {
		for i := range e.Diffs {
			e.Diffs[i].WholeFile = true
		}
	}
	if call.isOpenCodeResult() {
		call.title = "" // it is a summary, such as a relative path
	}
	if kind == event.Call || call.input != "" || call.title != "" {
		call.describe(&e)
	}
	r.Add(e)
}

// repeatsPlan is true of the call that the daemon's Claude harness logs beside each plan, and of its result.
func (call *callFields) repeatsPlan(e *event.Event) bool {
	if e.Status == event.Failed {
		return false
	}
	return call.meta.Get("claude", "tool") == `"TodoWrite"` ||
		e.Status == event.Completed && call.meta == "" && e.Text.HasPrefix(planReceipt)
}

// claudeTool returns the tool's name if the call is Claude's, through the harness or the adapter.
func (call *callFields) claudeTool() jsonv.Text {
	return cmp.Or(call.meta.Get("claude", "tool"), call.meta.Get("claudeCode", "toolName")).Text()
}

func (call *callFields) isOpenCodeResult() bool { return call.output.Get("metadata").IsObject() }

// identify returns the tool's name and input, and the title if that says more than they do.
func (call *callFields) identify(id jsonv.Text) (name, title jsonv.Text, input jsonv.Value) {
	input = call.input
	if input.Get("cwd") != "" && input.With("cwd", "").IsEmpty() {
		input = "" // OpenCode has yet to send the command
	}
	switch {
	case call.meta.Get("is_mcp_tool_call").True() && input.Get("tool").IsString():
		return "mcp__" + input.Get("server").Text() + "__" + input.Get("tool").Text(), "", input.Get("arguments")
	case call.meta.Get("claudeCode").IsObject() && input.IsObject() && input.IsEmpty():
		return call.claudeTool(), "", input // the title is a placeholder
	case call.claudeTool() != "":
		return call.claudeTool(), call.title, input
	case openCodeTools[call.title] != "" && input.Get("command") == "":
		return openCodeTools[call.title], "", input
	case id.HasPrefix("write_file__"): // Gemini CLI names its tools only in ids
		return "Write", call.title, input
	case call.toolKind == "other" && safeopen.IsPlainName(string(call.title)):
		return call.title, "", input
	}
	return toolsByKind[call.toolKind], call.title, input
}

// describe says what the call does.
func (call *callFields) describe(e *event.Event) {
	diffs := e.Diffs
	name, title, input := call.identify(e.ID)
	tool.Claude.Describe(e, name, input)
	if diffs != nil { // they say what the input does, and better
		e.Diffs = diffs
		e.Body = ""
		e.Subject = cmp.Or(e.Subject, diffs[0].Path)
	} else if input.Get("oldString").IsString() {
		before, after := input.Get("oldString").Text(), input.Get("newString").Text()
		e.Diffs = []event.Diff{{Path: e.Subject, Old: before, New: after}}
	}
	if call.toolKind == "read" || call.toolKind == "edit" {
		for location := range call.locations.Items() {
			e.Subject = cmp.Or(e.Subject, location.Get("path").Text())
		}
	}
	if len(diffs) == 1 && diffs[0].Created && e.ToolKind == "edit" {
		e.Title = "Write"
	}
	if name == "" && call.toolKind == "other" && e.Subject != "" {
		e.Title = title // nothing else names the tool
	}
	if title != e.Title {
		e.Subject = cmp.Or(e.Subject, unquoted(title))
	}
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
