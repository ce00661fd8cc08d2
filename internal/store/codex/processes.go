package codex

import (
	"cmp"
	"regexp"
	"strings"

	"acpfs/internal/event"
	"acpfs/internal/jsonv"
	"acpfs/internal/store"
	"acpfs/internal/store/tool"
	"acpfs/safeopen"
)

// A command that outlives its call becomes a background process. It has no output
// file: the item that ends it holds the output.

const runningMarker = "Process running with session ID "

var scriptedCommand = regexp.MustCompile(`exec_command\(\{\s*"?cmd"?\s*:\s*"((?:[^"\\]|\\.)*)"`)

// decodeProcessNews reads the start or end that a call's output, the record's last
// event, tells of.
func decodeProcessNews(r *store.Record, l *line, header string, call *event.Event, at event.Time, c *store.Context) {
	output := &r.Events[len(r.Events)-1]
	start := func(id, command string) {
		if !safeopen.IsPlainName(id) {
			return
		}
		if output.Process = strings.Clone(id); c.Want == store.WantProcesses {
			r.Processes = append(r.Processes, startOf(output.Process, output.ID.Plain(), command, cmp.Or(at, r.At)))
		}
	}
	switch {
	case call.IsCommand:
		start(tool.Between(header, runningMarker, "\n"), call.Subject.Plain())
	case call.Title == "Script" && strings.Contains(string(call.Body), "exec_command"):
		command := call.Body.Plain()
		if found := scriptedCommand.FindAllStringSubmatch(command, 2); len(found) == 1 {
			command = jsonv.Text(found[0][1]).Plain()
		}
		for printed := range strings.Lines(output.Text.Plain()) {
			if result, ok := jsonv.Object(printed); ok && !result.Get("exit_code").IsSet() {
				start(string(result.Get("session_id")), command)
			}
		}
	case call.Title == "write_stdin" && output.Exit.Known && safeopen.IsPlainName(string(call.Subject)):
		ended := event.Event{Exit: output.Exit, Status: output.Status}
		if c.Want == store.WantProcesses {
			r.Processes = append(r.Processes, endOf(r, string(call.Subject), &ended, false))
		} else if !l.paginated { // else an item says so
			r.Add(endNotice(string(call.Subject), &ended))
		}
	}
}

// decodeProcessList finds the processes that a script started without printing them.
func decodeProcessList(r *store.Record, payload jsonv.Value) {
	var e event.Event
	texts(&e, payload.Get("content"))
	for _, id := range strings.Fields(tool.Between(tool.Element(e.Text.Plain(), "command_sessions"), "running ", "|")) {
		if safeopen.IsPlainName(id) {
			r.Processes = append(r.Processes, startOf(id, "", "", r.At))
		}
	}
}

func startOf(id, call, command string, at event.Time) event.ProcessChange {
	id = strings.Clone(id)
	return event.ProcessChange{Op: event.StartProcess, Process: event.Process{ID: id, TaskID: id, ToolCallID: strings.Clone(call),
		Harness: "codex", Command: strings.Clone(command), StartedAt: at, State: event.ProcessUnknown, Origin: "auto_backgrounded"}}
}

func stateOf(e *event.Event) event.ProcessState {
	if e.Status == event.Failed {
		return event.ProcessFailed
	}
	return event.ProcessExited
}

// endOf is harmless for a foreground command, which has a process id but no row.
func endOf(r *store.Record, id string, e *event.Event, holdsOutput bool) event.ProcessChange {
	end := event.Process{TaskID: strings.Clone(id), State: stateOf(e), Exit: e.Exit, EndedAt: r.At}
	if holdsOutput {
		end.Command, end.OutputRecord, end.OutputBytes = strings.Clone(e.Subject.Plain()), r.Position, int64(len(e.Text.Plain()))
	}
	return event.ProcessChange{Op: event.EndProcess, Process: end}
}

func endNotice(id string, e *event.Event) event.Event {
	return event.Event{Kind: event.Notice, Topic: event.ProcessEnd, Title: "Process", Subject: e.Subject, Verb: "ended",
		Process: id, Status: event.Status(stateOf(e)), Exit: e.Exit, Text: e.Text}
}

// ranInBackground looks back, over the command's lifetime, for word that it went on.
func ranInBackground(r *store.Record, call jsonv.Text, id string, duration jsonv.Value, c *store.Context) bool {
	const shortestWait, slack = 200, 2000 // milliseconds
	lasted := event.Time(duration.Get("secs").Int()*1000 + duration.Get("nanos").Int()/1e6)
	if lasted < shortestWait || !safeopen.IsPlainName(id) {
		return false
	}
	for earlier := range c.LookBack(r.Span.From) {
		text := earlier.Text
		if strings.Contains(text, id) && (strings.Contains(text, runningMarker+id) || strings.Contains(text, `session_id\":`+id) ||
			strings.Contains(tool.Between(text, "command_sessions>running ", "|<"), id)) {
			return true
		}
		l := parseLine(earlier.Object())
		if at := event.ParseTime(l.timestamp); at != 0 && at < r.At-lasted-slack || l.payload.Get("call_id").Text() == call {
			return false
		}
	}
	return false
}
