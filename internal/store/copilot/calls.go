package copilot

import (
	"cmp"

	"acpfs/internal/base/jsonv"
	"acpfs/internal/event"
	"acpfs/internal/store"
	"acpfs/internal/store/tool"
)

var tools = tool.Table{
	"bash":       tool.Bash,
	"powershell": tool.Bash,
	"task":       {Title: "Agent", Kind: "think", Subject: tool.Keys("description", "name"), Rest: tool.Agent.Rest},
	"view":       {Title: "Read", Kind: "read", Subject: tool.PathKeys, Rest: tool.OtherFields},
	"edit":       tool.EditWith("old_str", "new_str"),
	"create":     {Title: "Write", Kind: "edit", Subject: tool.PathKeys, Body: "file_text", Rest: tool.Write.Rest},
	"grep":       {Title: "Grep", Kind: "search", Subject: tool.Keys("pattern"), Rest: tool.Scope},
	"rg":         {Title: "Grep", Kind: "search", Subject: tool.Keys("pattern"), Rest: tool.OtherFields},
	"glob":       {Title: "Glob", Kind: "search", Subject: tool.Keys("pattern"), Rest: tool.Scope},
	"web_fetch":  {Title: "WebFetch", Kind: "fetch", Subject: tool.Keys("url")},
	"sql":        {Subject: tool.Keys("description"), Body: "query", Style: "sql"},
	"read_bash":  {Subject: tool.Keys("shellId")},
	"stop_bash":  {Subject: tool.Keys("shellId")},
	"read_agent": {Subject: tool.Keys("agent_id")},

	"read_powershell": {Subject: tool.Keys("shellId")},
	"stop_powershell": {Subject: tool.Keys("shellId")},
	"report_intent":   {Subject: tool.Keys("intent")},

	"write_agent": {Subject: tool.Keys("agent_id"), Body: "message", Style: event.Quoted},
	"skill":       {Title: "Skill", Subject: tool.Keys("skill")},
	"ask_user":    {AsksPerson: true, Rest: describeQuestion},

	"exit_plan_mode": {Kind: "switch_mode", Body: "summary", Style: event.Quoted, AsksPerson: true},
}

// call is logged twice: as a request in the model's reply, and when it is executed.
type call struct {
	id, name jsonv.Text
	input    jsonv.Value
	at       event.Time // of its execution
}

func callIDOf(l store.Line) jsonv.Text { return l.Body.Get("toolCallId").Text() }

func requestedCall(request jsonv.Value) call {
	return call{id: request.Get("toolCallId").Text(), name: request.Get("name").Text(), input: request.Get("arguments")}
}

func executedCall(l store.Line) call {
	return call{id: callIDOf(l), name: l.Body.Get("toolName").Text(), input: l.Body.Get("arguments"), at: l.Time()}
}

func (c call) addTo(r *store.Record) {
	e := r.Add(event.Event{Kind: event.Call, ID: c.id, Status: event.Running})
	tools.Describe(e, c.name, c.input)
	switch c.name {
	case "apply_patch":
		tool.DescribePatch(e, cmp.Or(c.input.Text(), c.input.Get("input").Text()))
	case "task_complete":
		e.Body = "" // its summary shows as an answer, from the session.task_complete that follows
	}
}

func (c call) runsCommand() bool { return tools[c.name].IsCommand }

// usesShell is also true for the calls that read, write to or stop a command.
func (c call) usesShell() bool {
	return c.name.HasSuffix("bash") || c.name.HasSuffix("powershell")
}

// execution shows a call that no reply has asked for. The others show as requests, since
// some are never executed.
func (decoder) execution(r *store.Record, l store.Line, c store.Context) {
	if c.Find(requests, callIDOf(l)).Line == "" {
		executedCall(l).addTo(r)
	}
}
