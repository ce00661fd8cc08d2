package copilot

import (
	"cmp"
	"strconv"
	"strings"

	"acpfs/internal/base/jsonv"
	"acpfs/internal/event"
	"acpfs/internal/log/decode"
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

// parseStatus returns a status with no shell for any other text.
func parseStatus(content jsonv.Text) shellStatus {
	start := strings.LastIndexByte(string(content), '<')
	if !content.HasSuffix(">") || start < 0 {
		return shellStatus{}
	}
	text := string(content[start:])
	status := shellStatus{output: content[:start]}
	code, codeErr := strconv.ParseInt(tool.Between(text, " completed with exit code ", ">"), 10, 64)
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
func takeShellStatus(e *event.Event, result line, c decode.Context) {
	status := parseStatus(e.Text)
	switch {
	case status.shell == "", status.state == event.ProcessKilled:
		return
	case status.exit.Known && (e.Exit.Known || callBefore(result, c).usesShell()):
		e.Text = status.output
		e.Exit = cmp.Or(e.Exit, status.exit)
	case status.origin != "" && callBefore(result, c).runsCommand():
		e.Text = status.output
		e.Process = processID(e.ID)
	}
}

// notifiedEnd reads a notification that a background command has ended. A detached one has no code.
func notifiedEnd(l line) (end shellStatus, isOfShell bool) {
	news := l.data.Get("kind")
	kind := news.Get("type").Text()
	end = shellStatus{shell: news.Get("shellId").Text(), exit: event.ExitOf(news.Get("exitCode"))}
	end.state = stateOf(end.exit)
	return end, kind == "shell_completed" || kind == "shell_detached_completed"
}

func (s shellStatus) notice(c decode.Context) event.Event {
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
func startOf(shell jsonv.Text, c decode.Context) (call jsonv.Text, isOfEarlierRun bool) {
	for earlier := range c.LookBack(decode.Query{Index: shellStarts, Key: shell}) {
		result := parseLine(jsonv.Value(strings.Clone(string(earlier.Line))))
		if callBefore(result, c).runsCommand() { // a read of a running command ends alike
			return result.callID(), c.Count(decode.Query{Index: resumes, Since: earlier.Span.From}) > 0
		}
	}
	return "", false
}

var processChanges = &decode.Extractor[event.ProcessChange]{
	Hints:   decode.Hints("shellId", "command with id: "),
	Extract: extractProcesses,
}

func extractProcesses(changes []event.ProcessChange, r *decode.Record, c decode.Context) []event.ProcessChange {
	l := lineOf(r.Members())
	if end, isOfShell := notifiedEnd(l); isOfShell && l.kind == "system.notification" {
		return appendEnd(changes, end, l, 0, c)
	}
	status := parseStatus(l.data.Get("result", "content").Text())
	if l.kind != "tool.execution_complete" || status.shell == "" {
		return changes
	}
	switch called := callBefore(l, c); {
	case called.runsCommand() && status.origin != "":
		return append(changes, startChange(called, status, l))
	case called.usesShell() && !called.runsCommand() && status.state.Ended():
		return appendEnd(changes, status, l, r.Position, c)
	}
	return changes
}

func startChange(called call, status shellStatus, result line) event.ProcessChange {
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
	if agent := result.agent(); agent != "" {
		process.Subagent = store.PathName(agent.Plain())
	}
	return event.ProcessChange{Op: event.ReportProcess, At: result.time(), Process: process}
}

// appendEnd is given the position of a result that has the command's output, or else 0.
func appendEnd(
	changes []event.ProcessChange, end shellStatus, l line, result event.Position, c decode.Context,
) []event.ProcessChange {
	if _, isOfEarlierRun := startOf(end.shell, c); isOfEarlierRun {
		return changes
	}
	process := event.Process{
		TaskID: strings.Clone(end.shell.Plain()), State: end.state, Exit: end.exit, EndedAt: l.time(),
	}
	if result != 0 && end.exit.Known && l.agent() == "" { // the session's records have no subagent's text
		process.OutputRecord = result
		process.OutputBytes = int64(len(end.output.Plain()))
	}
	return append(changes, event.ProcessChange{Op: event.AmendProcess, At: l.time(), Process: process})
}
