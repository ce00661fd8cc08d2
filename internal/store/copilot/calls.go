package copilot

import (
	"cmp"

	"acpfs/internal/base/jsonv"
	"acpfs/internal/event"
	"acpfs/internal/log/decode"
	"acpfs/internal/store/tool"
)

var tools = tool.Table{
	"bash":       tool.Bash,
	"powershell": tool.Bash,
	"task":       tool.Agent,
	"view":       {Title: "Read", Kind: "read", Subject: tool.PathKeys, Rest: tool.Claude["TaskUpdate"].Rest},
	"edit":       {Title: "Edit", Kind: "edit", Subject: tool.PathKeys, Rest: describeEdit},
	"create":     {Title: "Write", Kind: "edit", Subject: tool.PathKeys, Body: "file_text", Rest: tool.Write.Rest},
	"grep":       {Title: "Grep", Kind: "search", Subject: tool.Keys("pattern"), Rest: tool.Claude["Grep"].Rest},
	"glob":       {Title: "Glob", Kind: "search", Subject: tool.Keys("pattern"), Rest: tool.Claude["Glob"].Rest},
	"web_fetch":  {Title: "WebFetch", Kind: "fetch", Subject: tool.Keys("url")},
	"sql":        {Subject: tool.Keys("description"), Body: "query", Style: "sql"},
	"read_bash":  {Subject: tool.Keys("shellId")},
	"stop_bash":  {Subject: tool.Keys("shellId")},
	"read_agent": {Subject: tool.Keys("agent_id")},

	"write_agent": {Subject: tool.Keys("agent_id"), Body: "message", Style: event.Quoted},
	"ask_user":    {AsksPerson: true, Rest: describeQuestion},
}

func describeEdit(e *event.Event, input jsonv.Value) {
	e.Diffs = []event.Diff{{Path: e.Path, Old: input.Get("old_str").Text(), New: input.Get("new_str").Text()}}
}

func describeQuestion(e *event.Event, input jsonv.Value) {
	lines := []jsonv.Text{input.Get("question").Text()}
	for choice := range input.Get("choices").Items() {
		lines = append(lines, "- "+choice.Text())
	}
	e.Body = jsonv.Join(lines...)
	e.BodyStyle = event.Quoted
}

// call is logged twice: as a request in the model's reply, and when it is executed.
type call struct {
	id, name jsonv.Text
	input    jsonv.Value
	at       event.Time // of its execution
}

func (l line) callID() jsonv.Text { return l.data.Get("toolCallId").Text() }

func requestedCall(request jsonv.Value) call {
	return call{id: request.Get("toolCallId").Text(), name: request.Get("name").Text(), input: request.Get("arguments")}
}

func executedCall(l line) call {
	return call{id: l.callID(), name: l.data.Get("toolName").Text(), input: l.data.Get("arguments"), at: l.time()}
}

func (c call) addTo(r *decode.Record) {
	e := r.Add(event.Event{Kind: event.Call, ID: c.id, Status: event.Running})
	tools.Describe(e, c.name, c.input)
	if c.name == "apply_patch" {
		tool.DescribePatch(e, cmp.Or(c.input.Text(), c.input.Get("input").Text()))
	}
}

func (c call) runsCommand() bool { return tools[c.name].IsCommand }

// usesShell is also true for the calls that read, write to or stop a command.
func (c call) usesShell() bool {
	return c.name.HasSuffix("bash") || c.name.HasSuffix("powershell")
}

// decodeExecution shows a call that no reply has asked for. The others show as requests, since
// some are never executed.
func decodeExecution(r *decode.Record, l line, c decode.Context) {
	if _, isRequested := c.Newest(decode.Query{Index: requests, Key: l.callID()}); !isRequested {
		executedCall(l).addTo(r)
	}
}
