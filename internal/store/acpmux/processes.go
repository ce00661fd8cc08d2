package acpmux

import (
	"cmp"
	"strings"

	"acpfs/internal/base/jsonv"
	"acpfs/internal/event"
	"acpfs/internal/store"
)

var processChanges = store.Extractor[event.ProcessChange]{
	Hints:   store.Hints("_task_update", "process_update", `"stopped"`, `"exited"`, "host_started"),
	Extract: extractProcessChange,
}

func extractProcessChange(changes []event.ProcessChange, r *store.Record, _ store.Context) []event.ProcessChange {
	msg := readEnvelope(r)
	with := func(op event.ProcessOp, p event.Process) []event.ProcessChange {
		return append(changes, event.ProcessChange{Op: op, At: r.At, Process: p})
	}
	if isDaemonEvent(r) {
		switch r.Native.Kind.Plain() {
		case "process_update":
			if p, isRow := parseDaemonRow(msg); isRow {
				return with(event.ReplaceProcess, p)
			}
		case "stopped", "exited", "host_started":
			return with(event.LoseProcesses, event.Process{EndedAt: r.At})
		}
		return changes
	}
	n, isUpdate := readNotification(r, msg)
	if isUpdate && r.Native.Kind == "background_task_update" {
		return with(event.ReportProcess, parseTaskReport(n, r.At))
	}
	return changes
}

// parseTaskReport reads a harness's own word on a background task.
func parseTaskReport(n notification, at event.Time) event.Process {
	p := parseProcess(n.update)
	p.ID = store.PathName(cmp.Or(p.TaskID, p.ToolCallID))
	p.Subagent = n.meta.Get("subagent").Copy()
	p.StartedAt = at
	p.Detail = cmp.Or(p.Reason, n.update.Get("summary").Copy())
	p.Reason = ""
	switch {
	case p.State == event.ProcessRunning, p.State == event.ProcessFailed: // the same in both
	case p.State == "completed":
		p.State = event.ProcessExited
	case n.meta.Get("endedBy") == `"harness_exit"`:
		p.State = event.ProcessLost
		p.Reason = "harness_exit"
	default:
		p.State = event.ProcessKilled
	}
	if p.State.Ended() {
		p.EndedAt = at
	}
	return p
}

// parseDaemonRow reads the whole row in a process_update.
func parseDaemonRow(msg jsonv.Value) (p event.Process, isRow bool) {
	p = parseProcess(msg.Get("process"))
	if p.ID == "" {
		return p, false
	}
	p.ID = lastPart(p.ID)
	return p, true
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
			p.Signal = value.Copy()
			if value.Int() != 0 {
				p.Signal = strings.Clone(string(value))
			}
		case "reason":
			p.Reason = value.Copy()
		case "detail":
			p.Detail = value.Copy()
		case "origin":
			p.Origin = value.Copy()
			p.RunByStore = p.Origin == "daemon_task"
		case "outputFile":
			p.OutputFile = value.Copy()
		}
	}
	return p
}

func processNotice(p event.Process) event.Event {
	e := event.Event{
		Kind: event.Notice, Topic: event.ProcessStart, ID: jsonv.Text(p.ID),
		Title: "Process", Subject: jsonv.Escape(p.Command), Verb: "is running",
		Process: p.ID, HasOutput: p.OutputFile != "" || p.RunByStore && isTaskID(p.TaskID),
	}
	if p.State.Ended() {
		e.Topic = event.ProcessEnd
		e.Verb = "ended"
		e.Status = event.Status(jsonv.Escape(string(p.State)))
		e.Exit = p.Exit
		e.Text = jsonv.Escape(p.Detail)
	}
	return e
}
