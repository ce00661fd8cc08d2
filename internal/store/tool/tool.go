// Package tool knows the inputs of the tools that agents call. The same tools reach
// acpfs through several stores: Claude Code's, for one, also through acpmux.
package tool

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"path"
	"slices"
	"strings"

	"al.essio.dev/pkg/shellescape"

	"acpfs/internal/event"
	"acpfs/internal/jsonv"
)

// form says where in its input a tool has what a reader wants to see.
type form struct {
	title     jsonv.Text // the name shown, if not the tool's own
	kind      jsonv.Text // ACP's
	isCommand bool
	subject   []jsonv.Text
	body      jsonv.Text
	style     event.Style
	// rest adds what the other fields say.
	rest func(e *event.Event, input jsonv.Value)
}

func keys(names ...jsonv.Text) []jsonv.Text { return names }

var (
	pathKeys = keys("file_path", "path", "notebook_path", "filePath")
	taskKeys = keys("task_id", "bash_id", "shell_id", "session_id")

	bash  = form{title: "Bash", kind: "execute", isCommand: true, rest: describeCommand}
	agent = form{title: "Agent", kind: "think", subject: keys("description", "task_name"), rest: describeTask}
	plan  = form{title: "Plan", kind: "think", rest: describePlan}
)

var forms = map[jsonv.Text]form{
	"Bash": bash, "exec_command": bash, "shell": bash, "shell_command": bash, "container.exec": bash,
	"Agent": agent, "Task": agent, "spawn_agent": agent,
	"TodoWrite": plan, "update_plan": plan,

	"Read":         {kind: "read", subject: pathKeys, rest: describeLines},
	"view_image":   {title: "Read", kind: "read", subject: pathKeys},
	"Edit":         {kind: "edit", subject: pathKeys, rest: describeEdits},
	"MultiEdit":    {title: "Edit", kind: "edit", subject: pathKeys, rest: describeEdits},
	"NotebookEdit": {title: "Edit", kind: "edit", subject: pathKeys, body: "new_source"},
	"Write":        {kind: "edit", subject: pathKeys, body: "content", rest: describeLanguage},
	"Grep":         {kind: "search", subject: keys("pattern"), rest: describeScope},
	"Glob":         {kind: "search", subject: keys("pattern"), rest: describeScope},

	"WebFetch":        {kind: "fetch", subject: keys("url"), body: "prompt", style: event.Quoted},
	"WebSearch":       {kind: "fetch", subject: keys("query")},
	"ToolSearch":      {kind: "search", subject: keys("query")},
	"Skill":           {subject: keys("skill", "command"), body: "args"},
	"Workflow":        {kind: "think", subject: keys("name", "scriptPath"), body: "script", style: "js"},
	"SendMessage":     {subject: keys("to"), body: "message", style: event.Quoted},
	"TaskCreate":      {kind: "think", subject: keys("subject"), body: "description", style: event.Quoted},
	"ExitPlanMode":    {kind: "switch_mode", body: "plan", style: event.Quoted},
	"AskUserQuestion": {rest: describeQuestions},
	"write_stdin":     {kind: "execute", subject: taskKeys, body: "chars"},

	"TaskOutput": {subject: taskKeys}, "BashOutput": {subject: taskKeys},
	"TaskStop": {subject: taskKeys}, "KillShell": {subject: taskKeys}, "KillBash": {subject: taskKeys},
}

// Describe fills in how a call of the named tool reads. Without a name, as in an
// update, the input's shape decides and the title is left alone.
func Describe(e *event.Event, name jsonv.Text, input jsonv.Value) {
	f, known := forms[cmp.Or(name, guess(input, name))]
	if e.Input = input; name != "" {
		e.Title, e.ToolKind = cmp.Or(f.title, name), cmp.Or(f.kind, "other")
		e.IsCommand = f.isCommand
	}
	if !known {
		describeAny(e, input)
		return
	}
	e.Subject = first(input, f.subject)
	if f.kind == "read" || f.kind == "edit" {
		e.Path = e.Subject
	}
	if f.body != "" {
		e.Body, e.BodyStyle = input.Get(f.body).Text(), f.style
	}
	if f.rest != nil {
		f.rest(e, input)
	}
	// A known tool with an input of another shape must not lose it.
	if e.Subject == "" && e.Body == "" && e.Steps == nil {
		describeAny(e, input)
	}
}

func guess(input jsonv.Value, name jsonv.Text) jsonv.Text {
	if name != "" {
		return ""
	}
	for key := range input.Members() {
		switch key {
		case "command", "cmd":
			return "Bash"
		case "old_string", "edits":
			return "Edit"
		case "todos":
			return "TodoWrite"
		case "content":
			if first(input, pathKeys) != "" {
				return "Write"
			}
		}
	}
	return ""
}

func first(input jsonv.Value, names []jsonv.Text) jsonv.Text {
	for _, name := range names {
		if value := input.Get(name); value.IsString() {
			return value.Text()
		} else if _, isNumber := value.Number(); isNumber {
			return jsonv.Text(value)
		}
	}
	return ""
}

// Command returns a command that is logged as a string or as an argument vector. A
// vector that only hands a script to a shell gives the script.
func Command(command jsonv.Value) jsonv.Text {
	if !command.IsArray() {
		return command.Text()
	}
	args := slices.Collect(command.Items())
	if len(args) == 3 && strings.HasSuffix(args[0].Str(), "sh") && (args[1] == `"-lc"` || args[1] == `"-c"`) {
		return args[2].Text()
	}
	words := make([]string, len(args))
	for i, arg := range args {
		words[i] = arg.Str()
	}
	return jsonv.Escape(shellescape.QuoteCommand(words))
}

func describeCommand(e *event.Event, input jsonv.Value) {
	for key, value := range input.Members() {
		switch key {
		case "command", "cmd":
			e.Subject = Command(value)
		case "description":
			if e.Detail = value.Text(); e.Detail != "" && !strings.ContainsAny(string(e.Detail), `*\`) {
				e.Detail = "*" + e.Detail + "*" // set apart from what the agent says to the user
			}
		}
	}
}

func describeTask(e *event.Event, input jsonv.Value) {
	e.Body, e.BodyStyle = Readable(first(input, keys("prompt", "message"))), event.Quoted
	if e.Body != "" {
		e.Body = "*Task:* " + e.Body
	}
}

// Readable replaces a task that the model's vendor has encrypted.
func Readable(task jsonv.Text) jsonv.Text {
	if task.HasPrefix("gAAAA") {
		return "(encrypted)"
	}
	return task
}

func describePlan(e *event.Event, input jsonv.Value) {
	e.Steps = Steps(cmp.Or(input.Get("todos"), input.Get("plan")))
	e.Detail = input.Get("explanation").Text()
}

// Steps reads the entries of a plan.
func Steps(entries jsonv.Value) (steps []event.Step) {
	for entry := range entries.Items() {
		steps = append(steps, event.Step{Text: first(entry, keys("content", "step")), Status: event.Status(entry.Get("status").Text())})
	}
	return steps
}

func describeLines(e *event.Event, input jsonv.Value) {
	from, count := max(input.Get("offset").Int(), 1), input.Get("limit").Int()
	if count > 0 {
		e.Detail = jsonv.Text(fmt.Sprintf("Lines %d to %d", from, from+count-1))
	} else if from > 1 {
		e.Detail = jsonv.Text(fmt.Sprintf("From line %d", from))
	}
}

func describeEdits(e *event.Event, input jsonv.Value) {
	for _, edit := range append(slices.Collect(input.Get("edits").Items()), input) {
		if before, after := edit.Get("old_string").Text(), edit.Get("new_string").Text(); before != "" || after != "" {
			e.Diffs = append(e.Diffs, event.Diff{Path: e.Path, Old: before, New: after})
		}
	}
}

func describeLanguage(e *event.Event, _ jsonv.Value) {
	e.BodyStyle = event.Style(strings.TrimPrefix(path.Ext(string(e.Path)), "."))
}

func describeScope(e *event.Event, input jsonv.Value) {
	var places []string
	for _, key := range keys("path", "glob", "type") {
		if place := input.Get(key).Text(); place != "" {
			places = append(places, "`"+string(place)+"`")
		}
	}
	if places != nil {
		e.Detail = jsonv.Text("In " + strings.Join(places, ", "))
	}
}

func describeQuestions(e *event.Event, input jsonv.Value) {
	var lines []jsonv.Text
	for question := range input.Get("questions").Items() {
		lines = append(lines, `\n`+question.Get("question").Text())
		for option := range question.Get("options").Items() {
			lines = append(lines, "- **"+option.Get("label").Text()+":** "+option.Get("description").Text())
		}
	}
	e.Body, e.BodyStyle = jsonv.Join(lines...), event.Quoted
}

var anySubject = slices.Concat(pathKeys, keys("query", "url", "pattern", "name", "title", "id"))

// describeAny shows an input as "key: value" lines, with texts as texts.
func describeAny(e *event.Event, input jsonv.Value) {
	if !input.IsObject() {
		if e.Body = input.Text(); input.IsSet() && !input.IsString() {
			e.Body = Compact(input)
		}
		return
	}
	e.Subject, e.Path = first(input, anySubject), first(input, pathKeys)
	var lines []jsonv.Text
	for key, value := range input.Members() {
		switch text := value.Text(); {
		case text == e.Subject && text != "":
		case strings.Contains(string(text), `\n`):
			lines = append(lines, key+`:\n`+text)
		case text != "":
			lines = append(lines, key+": "+text)
		default:
			lines = append(lines, key+": "+Compact(value))
		}
	}
	slices.Sort(lines) // key order differs from one writer to the next
	e.Body, e.BodyStyle = jsonv.Join(lines...), event.Output
}

// Compact returns a JSON value as text on one line.
func Compact(value jsonv.Value) jsonv.Text {
	var compact bytes.Buffer
	if json.Compact(&compact, []byte(value)) != nil {
		return jsonv.Escape(string(value))
	}
	return jsonv.Escape(compact.String())
}
