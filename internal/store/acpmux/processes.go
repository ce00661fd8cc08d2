package acpmux

import (
	"cmp"
	"strings"

	"acpfs/internal/event"
	"acpfs/internal/jsonv"
	"acpfs/internal/store"
)

// decodeTaskReport reads a harness's own word on a background task.
func decodeTaskReport(r *store.Record, update, meta jsonv.Value, c *store.Context) {
	p := parseProcess(update)
	p.ID, p.Subagent, p.StartedAt = store.PathName(cmp.Or(p.TaskID, p.ToolCallID)), meta.Get("subagent").Copy(), r.At
	p.Detail, p.Reason = cmp.Or(p.Reason, update.Get("summary").Copy()), ""
	switch p.State {
	case event.ProcessRunning, event.ProcessFailed:
	case "completed":
		p.State = event.ProcessExited
	default:
		if p.State = event.ProcessKilled; meta.Get("endedBy") == `"harness_exit"` {
			p.State, p.Reason = event.ProcessLost, "harness_exit"
		}
	}
	if p.State.Ended() {
		p.EndedAt = r.At
	}
	addProcess(r, event.ReportProcess, p, c)
}

// decodeProcess reads the daemon's whole row.
func decodeProcess(r *store.Record, row jsonv.Value, c *store.Context) {
	if p := parseProcess(row); p.ID != "" {
		p.ID = store.PathName(p.ID[strings.LastIndexByte(p.ID, '/')+1:])
		addProcess(r, event.ReplaceProcess, p, c)
	}
}

func parseProcess(row jsonv.Value) (p event.Process) {
	for key, value := range row.Members() {
		switch key {
		case "id":
			p.ID = value.Copy()
		case "subagentSessionId":
			p.Subagent = value.Copy()
		case "toolCallId":
			p.ToolCallID = value.Copy()
		case "taskId":
			p.TaskID = value.Copy()
		case "harness":
			p.Harness = value.Copy()
		case "command":
			p.Command = value.Copy()
		case "cwd":
			p.Cwd = value.Copy()
		case "startedAt":
			p.StartedAt = event.TimeOf(value)
		case "endedAt":
			p.EndedAt = event.TimeOf(value)
		case "state":
			p.State = event.ProcessState(value.Copy())
		case "exitCode":
			p.Exit = event.ExitOf(value)
		case "signal":
			if p.Signal = value.Copy(); value.Int() != 0 {
				p.Signal = strings.Clone(string(value))
			}
		case "reason":
			p.Reason = value.Copy()
		case "detail":
			p.Detail = value.Copy()
		case "origin":
			p.Origin = value.Copy()
		case "outputFile":
			p.OutputFile = value.Copy()
		}
	}
	return p
}

func addProcess(r *store.Record, op event.ProcessOp, p event.Process, c *store.Context) {
	if c.Want == store.WantProcesses {
		r.Processes = append(r.Processes, event.ProcessChange{Op: op, Process: p})
		return
	}
	e := event.Event{Kind: event.Notice, Topic: event.ProcessStart, ID: jsonv.Text(p.ID), Title: "Process", Subject: jsonv.Escape(p.Command),
		Verb: "is running", Process: p.ID, HasOutput: p.OutputFile != ""}
	if p.State.Ended() {
		e.Topic, e.Verb, e.Status, e.Exit = event.ProcessEnd, "ended", event.Status(jsonv.Escape(string(p.State))), p.Exit
		e.Text = jsonv.Escape(p.Detail)
	}
	r.Add(e)
}
