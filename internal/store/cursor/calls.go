package cursor

import (
	"cmp"
	"strconv"

	"acpfs/internal/base/jsonv"
	"acpfs/internal/event"
	"acpfs/internal/store"
	"acpfs/internal/store/tool"
)

// dynamicTool wraps the tools of MCP servers and, in the namespace "cursor", some of Cursor's own.
const dynamicTool = "CallDynamicTool"

var tools = tool.Table{
	"Shell":      {Title: "Bash", Kind: "execute", IsCommand: true, Rest: describeShell},
	"Read":       tool.Read,
	"Write":      {Title: "Write", Kind: "edit", Subject: tool.PathKeys, Body: "contents", Rest: tool.Write.Rest},
	"StrReplace": tool.Edit,
	"ApplyPatch": {Title: "Edit", Kind: "edit"},
	"Delete":     {Kind: "delete"},
	"Glob":       {Kind: "search", Subject: tool.Keys("glob_pattern"), Rest: tool.OtherFields},
	"Grep":       {Kind: "search", Subject: tool.Keys("pattern"), Rest: tool.OtherFields},
	"TodoWrite":  tool.Plan,
	"Task":       tool.Agent,
}

func addCall(r *store.Record, block jsonv.Value) {
	id := strconv.FormatInt(int64(r.Position), 10) + "." + strconv.Itoa(len(r.Events)) // none is logged
	e := r.Add(event.Event{Kind: event.Call, ID: jsonv.Text(id), Status: event.Unrecorded})
	name := block.Get("name").Text()
	input := block.Get("input")
	if name == dynamicTool && input.Get("toolName").IsString() {
		name = wrappedName(input)
		input = input.Get("arguments")
	}
	tools.Describe(e, name, input)
	if name == "ApplyPatch" {
		tool.DescribePatch(e, cmp.Or(input.Text(), tool.First(input, tool.Keys("patch", "input"))))
	}
}

func wrappedName(input jsonv.Value) jsonv.Text {
	name := input.Get("toolName").Text()
	namespace := input.Get("namespace").Text()
	if namespace == "cursor" || namespace == "" {
		return name
	}
	return namespace + "." + name
}

func describeShell(e *event.Event, input jsonv.Value) {
	tool.Bash.Rest(e, input)
	if dir := input.Get("working_directory").Text(); dir != "" {
		e.Detail = jsonv.Join(e.Detail, "In `"+dir+"`")
	}
}
