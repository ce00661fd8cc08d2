package codex

import (
	"cmp"
	"strings"

	"acpfs/internal/base/jsonv"
	"acpfs/internal/event"
	"acpfs/internal/store"
	"acpfs/internal/store/tool"
)

var tools = tool.Table{
	"exec_command":       tool.Bash,
	"shell":              tool.Bash,
	"shell_command":      tool.Bash,
	"container.exec":     tool.Bash,
	"spawn_agent":        tool.Agent,
	"update_plan":        tool.Plan,
	"view_image":         {Title: "Read", Kind: "read", Subject: tool.PathKeys},
	"write_stdin":        {Kind: "execute", Subject: tool.TaskKeys, Body: "chars"},
	"WebSearch":          {Kind: "fetch", Rest: describeSearch},
	"request_user_input": tool.Questions,
	"send_input":         mailForm,
	"send_message":       mailForm,
	"followup_task":      mailForm,
	"ToolSearch":         {Kind: "search", Subject: tool.Keys("query")},
}

var mailForm = tool.Form{Subject: tool.Keys("target", "id"), Rest: describeMail}

func describeMail(e *event.Event, input jsonv.Value) {
	e.Body = cmp.Or(tool.Readable(input.Get("message").Text()), textOf(input.Get("items")))
	e.BodyStyle = event.Quoted
}

// describeSearch shows every query, or the page that was opened and what was sought in it.
func describeSearch(e *event.Event, action jsonv.Value) {
	e.Subject = tool.First(action, tool.Keys("query", "url"))
	for query := range action.Get("queries").Items() {
		e.Subject = cmp.Or(e.Subject, query.Text())
		if query.Text() != e.Subject {
			e.Body = jsonv.Join(e.Body, "query: "+query.Text())
		}
	}
	if pattern := action.Get("pattern").Text(); pattern != "" {
		e.Body = jsonv.Join(e.Body, "find: "+pattern)
	}
}

// noteOtherDirectory says where a command ran, unless that is the session's directory. Codex does not
// write "cd DIR &&", so the same command in two worktrees would otherwise read as a repeat.
func noteOtherDirectory(r *store.Record, cwd string) {
	for i := range r.Events {
		call := &r.Events[i]
		if call.Kind != event.Call || !call.IsCommand {
			continue
		}
		if dir := call.Input.Get("workdir").Text(); dir != "" && dir != "." && !dir.Is(cwd) {
			call.Detail = jsonv.Join("In `"+dir+"`", call.Detail)
		}
	}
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
	name  jsonv.Text
	input jsonv.Value
}

// parseCall also fills in the call's event.
func parseCall(e *event.Event, itemType jsonv.Text, payload jsonv.Value) call {
	item := parseCallItem(payload)
	name, input := item.tool(itemType)
	parsed := call{name: name, input: input}
	e.Kind = event.Call
	e.ID = item.id
	e.Status = event.Running
	if isRunByVendor(itemType) {
		e.Status = event.Completed // no result is logged
	}
	tools.Describe(e, name, input)
	switch {
	case itemType == "image_generation_call":
		addGeneratedPicture(e, payload.Get("result").Text())
	case name == "apply_patch":
		tool.DescribePatch(e, cmp.Or(input.Text(), input.Get("input").Text()))
	case name == "exec" && input.IsString():
		parsed.kind = scriptCall
		e.Title = "Script"
		e.ToolKind = "other"
		e.BodyStyle = "js"
	case name == "write_stdin":
		parsed.kind = stdinCall
	case e.IsCommand:
		if question := input.Get("justification").Text(); question != "" {
			e.Detail = "Asks for approval: " + question
		}
		describeShellPatch(e, input.Get("command"))
		if e.Diffs == nil {
			parsed.kind = commandCall
		}
	}
	return parsed
}

// callItem is the fields of a call, as logged.
type callItem struct {
	id, name, namespace jsonv.Text
	input, prompt       jsonv.Value
}

func parseCallItem(payload jsonv.Value) callItem {
	var item callItem
	var callID, id, arguments, input, action jsonv.Value
	for key, value := range payload.Members() {
		switch key {
		case "call_id":
			callID = value
		case "id":
			id = value
		case "name":
			item.name = value.Text()
		case "namespace":
			item.namespace = value.Text()
		case "arguments":
			arguments = value
		case "input":
			input = value
		case "action":
			action = value
		case "revised_prompt":
			item.prompt = value
		}
	}
	item.id = cmp.Or(callID, id).Text()
	item.input = cmp.Or(arguments, input, action)
	return item
}

// tool returns what a call asks for. Some tools have an item type instead of a name.
func (c callItem) tool(itemType jsonv.Text) (name jsonv.Text, input jsonv.Value) {
	input = c.input
	switch itemType {
	case "local_shell_call":
		return "shell", input
	case "web_search_call":
		return "WebSearch", input
	case "tool_search_call":
		return "ToolSearch", input
	case "image_generation_call":
		return "GenerateImage", c.prompt
	case "function_call": // its arguments are JSON in a string
		if arguments, isObject := jsonv.Object(input.Str()); isObject {
			input = arguments
		}
	}
	name = c.name
	if server, isMCP := strings.CutPrefix(string(c.namespace), "mcp__"); isMCP {
		name = jsonv.Text(strings.TrimSuffix(server, "__")) + "." + name
	}
	return name, input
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
		tool.DescribePatch(e, argument.Text())
	}
}
