package claude

import (
	"cmp"
	"strings"

	"acpfs/internal/base/jsonv"
	"acpfs/internal/event"
	"acpfs/internal/store"
	"acpfs/internal/store/tool"
)

var processHints = store.Hints("ackground", "status", "Successfully ", monitorStart)

// extractProcesses does not look for replays: a row is not harmed by a repeated change.
func (o owner) extractProcesses(
	changes []event.ProcessChange, r *store.Record, c store.Context,
) []event.ProcessChange {
	l := o.read(r)
	if l.kind == "user" {
		for b := range l.blocks {
			if change, found := changeByResult(r, &l, &b, c); found {
				changes = append(changes, change)
			}
		}
	}
	for _, n := range parseNotifications(notificationsIn(r, &l)) {
		if n.isOfProcess() {
			changes = append(changes, n.mention(r.At))
		}
		if n.state != "" {
			changes = append(changes, n.end(r.At))
		}
	}
	return changes
}

// notificationsIn returns the notifications that a line queues or delivers, or "".
func notificationsIn(r *store.Record, l *line) jsonv.Text {
	switch l.kind {
	case "user":
		if text := said(l.message.Get("content")).Text; l.author(text) == byTask {
			return text
		}
	case "attachment":
		if message, by := queuedCommand(l); by == byTask {
			return message.Text
		}
	case "queue-operation":
		return enqueuedNotifications(r, l)
	}
	return ""
}

// mention adds a row only if the log has no start for it. A command goes on through /clear,
// and so may end in the next session's log.
func (n *notification) mention(at event.Time) event.ProcessChange {
	mentioned := event.Process{
		ID:      n.id,
		TaskID:  n.id,
		Harness: "claude",
		Command: strings.Clone(n.subject()),
		State:   event.ProcessUnknown,
		Origin:  "background",
	}
	if strings.HasPrefix(n.summary, "Monitor ") {
		mentioned.Origin = monitorOrigin
	}
	return event.ProcessChange{Op: event.StartProcess, At: at, Process: mentioned}
}

// end is harmless for a task that is no process, which has no row.
func (n *notification) end(at event.Time) event.ProcessChange {
	end := event.Process{
		TaskID:     n.id,
		State:      n.state,
		Exit:       n.exit,
		EndedAt:    at,
		Detail:     strings.Clone(n.summary),
		OutputFile: strings.Clone(tool.Element(n.text, "output-file")),
	}
	if n.state == event.ProcessKilled || n.state == event.ProcessLost {
		end.Reason = "harness_exit"
	}
	return event.ProcessChange{Op: event.EndProcess, At: at, Process: end}
}

// changeByResult reads the results that start, poll or stop a background command.
func changeByResult(r *store.Record, l *line, b *block, c store.Context) (event.ProcessChange, bool) {
	if b.kind != "tool_result" {
		return event.ProcessChange{}, false
	}
	if task := monitorIn(b); task != "" {
		return startOfMonitor(r, l, b, task, c)
	}
	result := parseResult(l, b)
	switch {
	case result.backgrounded.id != "":
		return startByResult(r, &result, c)
	case result.isOutput:
		return endByResult(r, &result, c)
	}
	return event.ProcessChange{}, false
}

func startByResult(r *store.Record, result *toolResult, c store.Context) (event.ProcessChange, bool) {
	call := findCall(result.update.ID, c)
	if result.details.taskID == "" && call.name != "Bash" {
		return event.ProcessChange{}, false // another tool may only be showing such words
	}
	return startOf(r, result.update.ID, call, result.backgrounded), true
}

func startOfMonitor(r *store.Record, l *line, b *block, task string, c store.Context) (event.ProcessChange, bool) {
	call := findCall(b.id, c)
	if call.name != "Monitor" {
		return event.ProcessChange{}, false
	}
	start := startOf(r, b.id, call, backgrounded{id: task, origin: monitorOrigin})
	start.Command = cmp.Or(start.Command, call.input.Get("description").Copy())
	limit := cmp.Or(l.result.Get("timeoutMs"), call.input.Get("timeout_ms")).Int()
	isPersistent := cmp.Or(l.result.Get("persistent"), call.input.Get("persistent")).True()
	if limit > 0 && !isPersistent {
		start.ExpiresAt = r.At + event.Time(limit)
	}
	return start, true
}

func startOf(r *store.Record, callID jsonv.Text, call earlierCall, command backgrounded) event.ProcessChange {
	start := event.Process{
		ID:         command.id,
		TaskID:     command.id,
		ToolCallID: strings.Clone(callID.Plain()),
		Harness:    "claude",
		Command:    call.input.Get("command").Copy(),
		Cwd:        r.Line.Get("cwd").Copy(),
		StartedAt:  cmp.Or(call.at, r.At),
		State:      event.ProcessUnknown,
		Origin:     command.origin,
		OutputFile: strings.Clone(command.outputFile),
	}
	return event.ProcessChange{Op: event.StartProcess, At: r.At, Process: start}
}

// endByResult takes an end from the result of a tool that stops or polls a task.
func endByResult(r *store.Record, result *toolResult, c store.Context) (event.ProcessChange, bool) {
	head := result.update.Text.Head(1 << 10).Plain()
	succeeded := strings.Contains(head, "Successfully ")
	if !succeeded && !strings.Contains(head, "<status>") {
		return event.ProcessChange{}, false
	}
	call := findCall(result.update.ID, c)
	task := cmp.Or(call.input.Get("task_id"), call.input.Get("shell_id"), call.input.Get("bash_id"))
	end := event.Process{TaskID: task.Copy(), EndedAt: r.At}
	switch call.name {
	case "TaskStop", "KillShell", "KillBash":
		if succeeded {
			end.State = event.ProcessKilled
			end.Reason = "agent"
		}
	case "BashOutput", "TaskOutput":
		end.State = states[tool.Element(head, "status")]
		end.Exit = parseExit(tool.Element(head, "exit_code"))
	}
	return event.ProcessChange{Op: event.EndProcess, At: r.At, Process: end}, end.State != ""
}

// earlierCall is a tool_use block, in memory of its own.
type earlierCall struct {
	name  string
	input jsonv.Value
	at    event.Time
}

// findCall returns the call with this id, or the zero value if it is out of reach.
func findCall(id jsonv.Text, c store.Context) earlierCall {
	for earlier := range c.FindAll(linesByCallID, id) {
		l := parseLine(c.Whole(earlier))
		l = l.unwrapped()
		for b := range l.blocks {
			if b.kind == "tool_use" && b.id == id {
				input := jsonv.Value(strings.Clone(string(b.input)))
				return earlierCall{name: strings.Clone(b.name.Plain()), input: input, at: l.time()}
			}
		}
	}
	return earlierCall{}
}
