package pi

import (
	"cmp"
	"strconv"
	"strings"

	"acpfs/internal/base/jsonv"
	"acpfs/internal/event"
	"acpfs/internal/store"
	"acpfs/internal/store/tool"
)

var tools = tool.Table{
	"bash":     tool.Bash,
	"read":     tool.Read,
	"write":    tool.Write,
	"edit":     {Title: "Edit", Kind: "edit", Subject: tool.PathKeys, Rest: describeEdits},
	"grep":     search,
	"find":     search,
	"ls":       {Kind: "search"},
	"codemode": {Kind: "execute", Body: "code", Style: "js"},
	agentTool:  {Title: "Agent", Kind: "think", Subject: tool.Keys("agent"), Rest: describeTasks},

	"ask_user":          questionForm,
	"ask_user_question": questionForm,
}

var search = tool.Form{Kind: "search", Subject: tool.Keys("pattern"), Rest: tool.OtherFields}

var editHints = store.Hints(`"edit"`, `"write"`)

func addCall(r *store.Record, logged jsonv.Value) *event.Event {
	call := r.Add(event.Event{Kind: event.Call, ID: logged.Get("id").Text(), Status: event.Running})
	tools.Describe(call, logged.Get("name").Text(), logged.Get("arguments"))
	return call
}

func describeEdits(e *event.Event, input jsonv.Value) {
	tool.Replacements("oldText", "newText")(e, input)
	if e.Diffs == nil {
		tool.OtherFields(e, input)
	}
}

// describeTasks reads one task, or several that run side by side or in a chain.
func describeTasks(e *event.Event, input jsonv.Value) {
	var lines []jsonv.Text
	if task := input.Get("task").Text(); task != "" {
		lines = append(lines, "*Task:* "+task)
	}
	for _, key := range tool.Keys("tasks", "chain") {
		for task := range input.Get(key).Items() {
			lines = append(lines, "*Task for "+task.Get("agent").Text()+":* "+task.Get("task").Text())
		}
	}
	e.Body = jsonv.Join(lines...)
	e.BodyStyle = event.Quoted
	if lines == nil {
		tool.OtherFields(e, input)
	}
}

func (d decoder) decodeResult(r *store.Record, l store.Line, m *message) {
	for nested := range m.nestedCalls.Get("calls").Items() {
		addNestedCall(r, nested)
	}
	at := len(r.Events)
	addWithContent(r, endOf(m.callID, m.isError), m.content)
	result := &r.Events[at]
	switch {
	case m.toolName == agentTool:
		tool.AsReport(result)
		linkAgents(r, result, append(agentsIn(nameOf(r, l), *m), d.childrenIn(*m)...))
	case m.isError:
		if m.toolName == "bash" {
			takeExitCode(result)
		}
	case m.toolName == "edit", m.toolName == "write":
		result.Diffs = diffsOf(m.details.Get("patch").Text())
		if isConfirmation(result.Text) {
			result.Text = ""
		}
	case m.toolName == "ask_user", m.toolName == "ask_user_question":
		takeAnswer(r, result, m.details)
	case m.toolName == "todo":
		addPlan(r, m.details.Get("todos"))
	}
}

func endOf(callID jsonv.Text, hasFailed bool) event.Event {
	end := event.Event{Kind: event.Update, ID: callID, Status: event.Completed, Change: event.ReplaceOutput}
	if hasFailed {
		end.Status = event.Failed
	}
	return end
}

// addNestedCall adds a call that a script made. Its output is not logged.
func addNestedCall(r *store.Record, logged jsonv.Value) {
	call := addCall(r, logged)
	call.Nested = true
	if status := logged.Get("status").Text(); status == "ok" || status == "error" {
		end := endOf(call.ID, status == "error")
		end.Text = logged.Get("error").Text()
		r.Add(end)
	}
}

const exitPrefix = "Command exited with code "

// takeExitCode moves a failed command's exit code out of its output, where it is the last line.
func takeExitCode(result *event.Event) {
	text := string(result.Text)
	at := strings.LastIndex(text, exitPrefix)
	if at < 0 {
		return
	}
	code, err := strconv.ParseInt(text[at+len(exitPrefix):], 10, 64)
	output, isApart := strings.CutSuffix(text[:at], `\n\n`)
	backslashes := len(output) - len(strings.TrimRight(output, `\`))
	startsLine := at == 0 || isApart && backslashes%2 == 0
	if err == nil && startsLine {
		result.Exit = event.Exit{Code: code, Known: true}
		result.Text = jsonv.Text(output)
	}
}

func isConfirmation(text jsonv.Text) bool {
	return store.Matches(confirmations, string(text)) && !strings.Contains(string(text), `\n`)
}

// diffsOf reads an edit's patch, whose two first lines name the file as the call did.
func diffsOf(patch jsonv.Text) []event.Diff {
	fileLines, hunks, hasHunks := strings.Cut(patch.Plain(), "\n@@")
	_, path, hasPath := strings.Cut(fileLines, "\n+++ ")
	if !hasHunks || !hasPath {
		return nil
	}
	isRespelled := strings.IndexAny(path, `~@"`) == 0 // pi expands ~ and drops @, and a patch may quote
	return []event.Diff{{
		Path:     jsonv.Escape(path),
		Unified:  jsonv.Escape("@@" + hunks),
		Verbatim: !isRespelled && patch.Abridged() == 0,
	}}
}

// addPlan adds the whole list, which each result of the todo extension has.
func addPlan(r *store.Record, todos jsonv.Value) {
	var steps []event.Step
	for todo := range todos.Items() {
		step := event.Step{Text: cmp.Or(todo.Get("text").Text(), tool.Compact(todo)), Status: "pending"}
		if todo.Get("done").True() {
			step.Status = event.Completed
		}
		steps = append(steps, step)
	}
	if steps != nil {
		r.Add(event.Event{Kind: event.Plan, Steps: steps})
	}
}
