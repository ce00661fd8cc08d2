package copilot

import (
	"cmp"
	"strconv"
	"strings"

	"acpfs/internal/base/jsonv"
	"acpfs/internal/event"
	"acpfs/internal/store"
	"acpfs/internal/store/tool"
)

// A background command is named after its call. Its shell's id would not do: those start
// again at each resume, and the model may choose them.

// shellStatus is the last line of a shell's output, in which the client says how the command stands.
type shellStatus struct {
	shell  jsonv.Text
	output jsonv.Text // what is before that line
	origin string     // set if the command goes on in the background
	state  event.ProcessState
	exit   event.Exit
}

// parseStatus returns the zero status for any other text. Up to release 1.0.40, a command that ends within
// its call has no shell either: <exited with exit code 2>.
func parseStatus(content jsonv.Text) shellStatus {
	if !content.HasSuffix(">") {
		return shellStatus{}
	}
	output, tag, hasTag := content.CutLastTag()
	if !hasTag {
		return shellStatus{}
	}
	text := string(tag)
	status := shellStatus{output: output}
	code, codeErr := strconv.ParseInt(tool.Between(text, " with exit code ", ">"), 10, 64)
	switch {
	case codeErr == nil:
		status.exit = event.Exit{Code: code, Known: true}
		status.state = stateOf(status.exit)
	case strings.HasPrefix(text, "<command with id: ") && strings.HasSuffix(text, " stopped>"):
		status.state = event.ProcessKilled
	case strings.HasPrefix(text, "<command started in "):
		status.origin = "background"
	case strings.Contains(text, " is still running after "):
		status.origin = "auto_backgrounded"
	case strings.Contains(text, " moved to background by the user"):
		status.origin = "user_backgrounded"
	default:
		return shellStatus{}
	}
	status.shell = jsonv.Text(cmp.Or(tool.Between(text, "shellId: ", " >"), tool.Between(text, " id: ", " >")))
	return status
}

func stateOf(exit event.Exit) event.ProcessState {
	if exit.Code != 0 {
		return event.ProcessFailed
	}
	return event.ProcessExited
}

func processID(call jsonv.Text) string { return store.PathName(call.Plain()) }

// takeShellStatus moves a status out of a result's text. Another tool's output may end alike, and is left whole.
func takeShellStatus(e *event.Event, result store.Line, c store.Context) {
	status := parseStatus(e.Text)
	switch {
	case status.state == event.ProcessKilled:
		return
	case status.exit.Known && (e.Exit.Known || callBefore(result, c).usesShell()):
		e.Text = status.output
		e.Exit = cmp.Or(e.Exit, status.exit)
	case status.origin != "" && status.shell != "" && callBefore(result, c).runsCommand():
		e.Text = status.output
		e.Process = processID(e.ID)
	}
}

// notifiedEnd reads a notification that a background command has ended. A detached one has no code.
func notifiedEnd(l store.Line) (end shellStatus, isOfShell bool) {
	news := l.Body.Get("kind")
	kind := news.Get("type").Text()
	end = shellStatus{shell: news.Get("shellId").Text(), exit: event.ExitOf(news.Get("exitCode"))}
	end.state = stateOf(end.exit)
	return end, kind == "shell_completed" || kind == "shell_detached_completed"
}

func (s shellStatus) notice(c store.Context) event.Event {
	e := event.Event{
		Kind: event.Notice, Topic: event.ProcessEnd, Title: "Process", Subject: s.shell, Verb: "ended",
		Status: event.Status(s.state), Exit: s.exit,
	}
	if call, isOfEarlierRun := startOf(s.shell, c); call != "" && !isOfEarlierRun {
		e.Process = processID(call)
	}
	return e
}

// startOf returns the call that last left a command running in a shell, or "" if none is found.
func startOf(shell jsonv.Text, c store.Context) (call jsonv.Text, isOfEarlierRun bool) {
	for earlier := range c.FindAll(shellStarts, shell) {
		result := envelope.Parse(jsonv.Value(strings.Clone(string(earlier.Line))))
		if callBefore(result, c).runsCommand() { // a read of a running command ends alike
			return callIDOf(result), c.CountSince(envelope.OfType("session.resume"), earlier.Span.From) > 0
		}
	}
	return "", false
}

func (decoder) notifiedProcesses(_ *store.Record, l store.Line, c store.Context) []event.ProcessChange {
	if end, isOfShell := notifiedEnd(l); isOfShell {
		return endChanges(end, l, 0, c)
	}
	return nil
}

func (decoder) resultProcesses(r *store.Record, l store.Line, c store.Context) []event.ProcessChange {
	status := parseStatus(l.Body.Get("result", "content").Text())
	if status.shell == "" {
		return nil
	}
	switch called := callBefore(l, c); {
	case called.runsCommand() && status.origin != "":
		return []event.ProcessChange{startChange(called, status, l)}
	case called.usesShell() && !called.runsCommand() && status.state.Ended():
		return endChanges(status, l, r.Position, c)
	}
	return nil
}

func startChange(called call, status shellStatus, result store.Line) event.ProcessChange {
	process := event.Process{
		ID:         processID(called.id),
		ToolCallID: strings.Clone(called.id.Plain()),
		TaskID:     strings.Clone(status.shell.Plain()),
		Harness:    "copilot",
		Command:    called.input.Get("command").Copy(),
		StartedAt:  called.at,
		State:      event.ProcessUnknown,
		Origin:     status.origin,
	}
	if agent := agentOf(result); agent != "" {
		process.Subagent = store.PathName(agent.Plain())
	}
	return event.ProcessChange{Op: event.ReportProcess, At: result.Time(), Process: process}
}

// endChanges is given the position of a result that has the command's output, or else 0.
func endChanges(end shellStatus, l store.Line, result event.Position, c store.Context) []event.ProcessChange {
	if _, isOfEarlierRun := startOf(end.shell, c); isOfEarlierRun {
		return nil
	}
	process := event.Process{
		TaskID: strings.Clone(end.shell.Plain()), State: end.state, Exit: end.exit, EndedAt: l.Time(),
	}
	if result != 0 && end.exit.Known && agentOf(l) == "" { // the session's records have no subagent's text
		process.OutputRecord = result
		process.OutputBytes = int64(len(end.output.Plain()))
	}
	return []event.ProcessChange{{Op: event.AmendProcess, At: l.Time(), Process: process}}
}
