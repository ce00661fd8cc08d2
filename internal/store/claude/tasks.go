package claude

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"acpfs/internal/event"
	"acpfs/internal/jsonv"
	"acpfs/internal/store"
	"acpfs/internal/store/tool"
)

// decodeTaskResult reads the results that start, poll or stop a background command.
func decodeTaskResult(r *store.Record, e *event.Event, d *details, l *line, c *store.Context) {
	if d.taskID != "" || !l.result.IsObject() {
		decodeStart(r, e, d, c)
	}
	if c.Want == store.WantProcesses && e.Process == "" {
		decodePoll(r, e, c)
	}
}

// announcements are how a result's last line says that its command goes on.
var announcements = []struct{ start, marker, origin string }{
	{"Command running in background", "ID: ", "background"},
	{"Command did not complete", "background (ID: ", "auto_backgrounded"},
	{"Command was manually backgrounded", "ID: ", "user_backgrounded"},
}

func decodeStart(r *store.Record, e *event.Event, d *details, c *store.Context) {
	const announcementBytes = 2 << 10
	tail := e.Text.Tail(announcementBytes)
	if d.taskID == "" && !strings.Contains(string(tail), "ackground") {
		return
	}
	id, origin, outputFile := d.taskID.Plain(), "background", d.outputFile.Plain()
	text := "\n" + tail.Plain()
	for _, a := range announcements {
		if at := strings.LastIndex(text, "\n"+a.start); at >= 0 && (d.taskID != "" || !strings.Contains(strings.TrimSpace(text[at:]), "\n")) {
			id, origin = cmp.Or(id, tool.Between(text[at:], a.marker, ".) \n")), a.origin
			if file, _, ok := strings.Cut(tool.Between(text[at:], "written to: ", "\n"), ".output"); ok && outputFile == "" {
				outputFile = file + ".output"
			}
			if plainName(id) != "" {
				e.Text = e.Text[:len(e.Text)-len(tail)] + jsonv.Escape(text[min(1, at):at])
			}
			break
		}
	}
	e.Process, e.HasOutput = plainName(id), outputFile != ""
	if e.Process == "" || c.Want != store.WantProcesses {
		return
	}
	if d.timedOut {
		origin = "auto_backgrounded"
	} else if d.byUser {
		origin = "user_backgrounded"
	}
	name, input, at := findCall(r, e.ID, c)
	if d.taskID != "" || name == "Bash" { // another tool may only be showing such words
		r.Processes = append(r.Processes, event.ProcessChange{Op: event.StartProcess, Process: event.Process{
			ID: e.Process, TaskID: e.Process, ToolCallID: strings.Clone(e.ID.Plain()), Harness: "claude",
			Command: input.Get("command").Copy(), Cwd: r.Line.Get("cwd").Copy(), StartedAt: cmp.Or(at, r.At),
			State: event.ProcessUnknown, Origin: origin, OutputFile: strings.Clone(outputFile),
		}})
	}
}

// findCall looks back for the tool_use with this id.
func findCall(r *store.Record, id jsonv.Text, c *store.Context) (name string, input jsonv.Value, at event.Time) {
	for earlier := range c.LookBack(r.Span.From) {
		if !strings.Contains(earlier.Text, string(id)) {
			continue
		}
		var l line
		l.parse(c.Whole(earlier).Object())
		for b := range blocksOf(l.message.Get("content")) {
			if b.kind == "tool_use" && b.id == id {
				return strings.Clone(b.name.Plain()), jsonv.Value(strings.Clone(string(b.input))), event.ParseTime(l.timestamp)
			}
		}
	}
	return "", "", 0
}

// decodePoll takes an end from the result of a tool that stops or polls a task.
func decodePoll(r *store.Record, e *event.Event, c *store.Context) {
	head := e.Text.Head(1 << 10).Plain()
	stopped := strings.Contains(head, "Successfully ")
	if !stopped && !strings.Contains(head, "<status>") {
		return
	}
	name, input, _ := findCall(r, e.ID, c)
	end := event.Process{EndedAt: r.At, TaskID: cmp.Or(input.Get("task_id"), input.Get("shell_id"), input.Get("bash_id")).Copy()}
	switch {
	case stopped && slices.Contains([]string{"TaskStop", "KillShell", "KillBash"}, name):
		end.State, end.Reason = event.ProcessKilled, "agent"
	case name == "BashOutput" || name == "TaskOutput":
		end.State, end.Exit = states[tool.Element(head, "status")], parseExit(tool.Element(head, "exit_code"))
	}
	if end.State != "" {
		r.Processes = append(r.Processes, event.ProcessChange{Op: event.EndProcess, Process: end})
	}
}

var states = map[string]event.ProcessState{
	"completed": event.ProcessExited, "failed": event.ProcessFailed, "killed": event.ProcessKilled, "stopped": event.ProcessLost,
}

func parseExit(digits string) event.Exit {
	code, err := strconv.ParseInt(digits, 10, 64)
	return event.Exit{Code: code, Known: err == nil}
}
