package cursor

import (
	"cmp"
	"strconv"

	"acpfs/internal/base/jsonv"
	"acpfs/internal/event"
	"acpfs/internal/store"
	"acpfs/internal/store/cursor/chat"
	"acpfs/internal/store/tool"
	"acpfs/safeopen"
)

// dynamicTool wraps the tools of MCP servers and, in the namespace "cursor", some of Cursor's own.
const dynamicTool = "CallDynamicTool"

var (
	shell  = tool.Form{Title: "Bash", Kind: "execute", IsCommand: true, Rest: describeShell}
	read   = tool.Form{Title: "Read", Kind: "read", Subject: pathKeys, Rest: tool.Read.Rest}
	write  = tool.Form{Title: "Write", Kind: "edit", Subject: pathKeys, Body: "contents", Rest: tool.Write.Rest}
	edit   = tool.Form{Title: "Edit", Kind: "edit", Subject: pathKeys, Rest: tool.OtherFields}
	patch  = tool.Form{Title: "Edit", Kind: "edit", Rest: describePatch}
	remove = tool.Form{Title: "Delete", Kind: "delete", Subject: pathKeys, Rest: describeRemoval}
	plan   = tool.Form{Title: "Plan", Kind: "think", Rest: describePlan}
	glob   = search("Glob", "glob_pattern")
	grep   = search("Grep", "pattern", "query")

	pathKeys = tool.Keys("path", "file_path", "target_file")
)

func search(title jsonv.Text, subject ...jsonv.Text) tool.Form {
	return tool.Form{Title: title, Kind: "search", Subject: subject, Rest: tool.OtherFields}
}

// tools has several names for most, as they vary with the model and between the editor and the CLI.
var tools = tool.Table{
	"Shell": shell, "run_terminal_cmd": shell, "run_terminal_command_v2": shell,
	"Read": read, "ReadFile": read, "read_file": read, "read_file_v2": read,
	"Write": write, "write": write,
	"StrReplace": tool.Edit, "search_replace": tool.Edit, "MultiEdit": tool.Edit,
	"edit_file": edit, "edit_file_v2": edit,
	"ApplyPatch": patch, "apply_patch": patch,
	"Delete": remove, "delete_file": remove,
	"Glob": glob, "glob_file_search": glob,
	"Grep": grep, "rg": grep, "grep": grep, "grep_search": grep, "ripgrep_raw_search": grep,
	"TodoWrite": plan, "todo_write": plan,
	"Task": tool.Agent, "Subagent": tool.Agent, "task_v2": tool.Agent,
}

func addCall(r *store.Record, block jsonv.Value) {
	call := callOf(block)
	if call.ID == "" { // as in a transcript, which has no results either
		call.ID = jsonv.Text(strconv.FormatInt(int64(r.Position), 10) + "." + strconv.Itoa(len(r.Events)))
		call.Status = event.Unrecorded
	}
	r.Add(call)
}

func callOf(block jsonv.Value) event.Event {
	e := event.Event{Kind: event.Call, Status: event.Running}
	var name jsonv.Text
	var input jsonv.Value
	for key, value := range block.Members() {
		switch key {
		case "id":
			e.ID = value.Text()
		case "name":
			name = value.Text()
		case "input":
			input = value
		}
	}
	if name == dynamicTool && input.Get("toolName").IsString() {
		name = wrappedName(input)
		input = input.Get("arguments")
	}
	tools.Describe(&e, name, input)
	return e
}

func resultOf(block jsonv.Value) event.Event {
	result := chat.ResultIn(block)
	e := event.Event{
		Kind: event.Update, ID: result.CallID, Status: event.Completed,
		Change: event.ReplaceOutput, Text: result.Output, Exit: result.Exit,
	}
	if result.IsError {
		e.Status = event.Failed
	} else if result.Edit.Path != "" && !result.IsWrite {
		e.Diffs = []event.Diff{result.Edit}
	}
	if agent := result.Subagent.Clone().Plain(); safeopen.IsPlainName(agent) {
		e.Trajectory = event.AgentTrajectory(agent)
		tool.AsReport(&e)
	}
	return e
}

// completeEdits gives changes.diff the files that calls wrote, which pages show only once.
func completeEdits(r *store.Record, _ store.Context) {
	for block := range contentOf(r.Line).Items() {
		result := chat.ResultIn(block)
		for i := range r.Events {
			e := &r.Events[i]
			if e.Status == event.Completed && e.ID == result.CallID && result.Edit.Path != "" {
				e.Diffs = []event.Diff{result.Edit}
			}
		}
	}
}

// describePlan shows a step by its id where the model only changes its status.
func describePlan(e *event.Event, input jsonv.Value) {
	for step := range input.Get("todos").Items() {
		text := tool.First(step, tool.Keys("content", "id"))
		e.Steps = append(e.Steps, event.Step{Text: text, Status: event.Status(step.Get("status").Text())})
	}
}

func describePatch(e *event.Event, input jsonv.Value) {
	tool.DescribePatch(e, cmp.Or(input.Text(), tool.First(input, tool.Keys("patch", "input"))))
}

func describeRemoval(e *event.Event, input jsonv.Value) {
	e.Path = e.Subject
	tool.OtherFields(e, input)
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
