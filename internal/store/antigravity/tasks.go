package antigravity

import (
	"path"
	"strings"

	"acpfs/internal/base/jsonv"
	"acpfs/internal/base/lazy"
	"acpfs/internal/event"
	"acpfs/internal/store"
	"acpfs/safeopen"
)

// A slow command goes on as a background task, which is named after its step: task-114.
// Its result is never updated. A message from the task tells of its end.

const (
	taskStart = "Tool is running as a background task"
	allLost   = "background tasks have been stopped"
)

var (
	taskStarted = lazy.Regexp(`^\s*` + taskStart + ` with task id: \S+/(task-\d+)`)
	taskSender  = lazy.Regexp(`/(task-\d+)$`)
	taskEnded   = lazy.Regexp(`^Task id "\S+" (finished|failed|was canceled) with result:\n`)
)

// startedTask returns "" for the result of a command that has ended.
func startedTask(result string) string { return taskIn(taskStarted().FindStringSubmatch(result)) }

// task returns "" for a message that is not from a task.
func (m message) task() string { return taskIn(taskSender().FindStringSubmatch(m.sender)) }

func taskIn(match []string) string {
	if match == nil {
		return ""
	}
	return strings.Clone(match[1])
}

type taskEnd struct {
	event.Process
	output string
}

func (m message) taskEnd() (end taskEnd, isEnd bool) {
	found := taskEnded().FindStringSubmatch(m.text)
	if found == nil || m.task() == "" {
		return taskEnd{}, false
	}
	end.TaskID = m.task()
	end.output, end.Exit = commandOutput(m.text[len(found[0]):])
	switch {
	case found[1] == "was canceled":
		end.State = event.ProcessKilled
	case found[1] == "failed", end.Exit.Code != 0:
		end.State = event.ProcessFailed
	default:
		end.State = event.ProcessExited
	}
	return end, true
}

func (end taskEnd) notice() event.Event {
	return event.Event{
		Kind: event.Notice, Topic: event.ProcessEnd, Title: "Process", Subject: jsonv.Text(end.TaskID), Verb: "ended",
		Status: event.Status(end.State), Exit: end.Exit, Process: end.TaskID, Text: jsonv.Escape(end.output),
	}
}

var processes = &store.Extractor[event.ProcessChange]{
	Hints:   store.Hints(taskStart, "with result:", allLost),
	Extract: extractProcesses,
}

func extractProcesses(changes []event.ProcessChange, r *store.Record, c store.Context) []event.ProcessChange {
	l := envelope.Of(r)
	content := r.Member("content").Str()
	change := event.ProcessChange{At: l.Time()}
	if l.Type != systemMessage {
		task, call := startedTask(withoutTimes(content)), callOf(r, c)
		if task == "" || call.Get("name").Text() != runCommand { // a timer is a task too
			return changes
		}
		input := argumentsOf(call)
		change.Op = event.ReportProcess
		change.Process = event.Process{
			ID: task, TaskID: task, ToolCallID: string(stepOf(r).Clone()), Harness: "antigravity", Origin: "background",
			Command: input.Get("CommandLine").Copy(), Cwd: input.Get("Cwd").Copy(), StartedAt: l.Time(), State: event.ProcessUnknown,
		}
		return append(changes, change)
	}
	m := messageIn(content)
	end, isEnd := m.taskEnd()
	switch {
	case isEnd:
		change.Op = event.EndProcess
		change.Process = end.Process
		change.EndedAt = l.Time()
	case m.sender == "system" && strings.Contains(m.text, allLost):
		change.Op = event.LoseProcesses
	default:
		return changes
	}
	return append(changes, change)
}

// openTaskLog builds the path, since the logged one may be anywhere.
func (d decoder) openTaskLog(p *event.Process) (*safeopen.File, error) {
	logs := path.Dir(d.file.Name)
	return d.file.Store.Open(path.Join(path.Dir(logs), "tasks", p.TaskID+".log"))
}
