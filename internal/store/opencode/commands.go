package opencode

import (
	"io/fs"
	"path"
	"strconv"
	"strings"

	"acpfs/internal/base/jsonv"
	"acpfs/internal/event"
	"acpfs/internal/store"
	"acpfs/safeopen"
)

// Release 2 writes every command's output to shell/<project>/<shell id>.out. It can also leave
// a command running: the call ends at once, and a later message tells of the command's end.

const shellDir = "shell"

// withoutExit takes off the last line with which release 2 tells the model a command's exit code.
func withoutExit(output jsonv.Text, exit event.Exit) jsonv.Text {
	code := strconv.FormatInt(exit.Code, 10)
	for _, note := range []string{"Exited with code " + code, "Command exited with code " + code + "."} {
		rest, hasNote := strings.CutSuffix(string(output), note)
		if hasNote && exit.Known && (rest == "" || strings.HasSuffix(rest, `\n`)) {
			return jsonv.Text(rest)
		}
	}
	return output
}

// backgroundShell returns the id of the command that a call has left running, or "".
func backgroundShell(metadata jsonv.Value) string {
	if metadata.Get("status").Text() != "running" {
		return ""
	}
	return shellID(metadata)
}

func shellID(metadata jsonv.Value) string {
	if id := metadata.Get("shellID").Copy(); safeopen.IsPlainName(id) {
		return id
	}
	return ""
}

func endedShell(metadata jsonv.Value) event.Process {
	end := event.Process{TaskID: shellID(metadata), State: event.ProcessExited, Exit: event.ExitOf(metadata.Get("exit"))}
	switch state := metadata.Get("state").Text(); {
	case state == "cancelled" || metadata.Get("timeout").True():
		end.State = event.ProcessKilled
	case state != "completed" || end.Exit.Code != 0:
		end.State = event.ProcessFailed
	}
	return end
}

// shellNews reads the message that tells of a background command's end.
func shellNews(data jsonv.Value) event.Event {
	end := endedShell(data.Get("metadata"))
	command := data.Get("description").Text()
	return event.Event{
		Kind: event.Notice, Topic: event.ProcessEnd, Title: "Process", Subject: command, Verb: "ended",
		Process: end.TaskID, HasOutput: true, Status: event.Status(end.State), Exit: end.Exit,
		Text: withoutExit(tagged(data.Get("text").Text(), "shell"), end.Exit),
	}
}

var processes = &store.Extractor[event.ProcessChange]{Hints: store.Hints("shellID"), Extract: extractProcesses}

func extractProcesses(changes []event.ProcessChange, r *store.Record, _ store.Context) []event.ProcessChange {
	at := event.TimeOf(r.Member("time"))
	state := r.Member("part").Get("state")
	if id := backgroundShell(state.Get("metadata")); id != "" {
		start := event.Process{
			ID: id, TaskID: id, ToolCallID: r.Member("part").Get("callID").Copy(), Harness: "opencode",
			Command: state.Get("input", "command").Copy(), Cwd: state.Get("input", "workdir").Copy(),
			StartedAt: event.TimeOf(state.Get("time", "start")), State: event.ProcessUnknown,
		}
		changes = append(changes, event.ProcessChange{Op: event.StartProcess, At: at, Process: start})
	}
	for data := range r.Member("parts").Items() {
		if metadata := data.Get("metadata"); metadata.Get("source").Text() == "shell" {
			end := endedShell(metadata)
			end.EndedAt = at
			changes = append(changes, event.ProcessChange{Op: event.EndProcess, At: at, Process: end})
		}
	}
	return changes
}

// openShellOutput tries each project, since a session can move from one to another.
func openShellOutput(root safeopen.Root, id string) (*safeopen.File, error) {
	projects, err := root.ReadDir(shellDir)
	if err != nil {
		return nil, err
	}
	for _, project := range projects {
		if name := path.Join(shellDir, project.Name, id+".out"); root.HasFile(name) {
			return root.Open(name)
		}
	}
	return nil, fs.ErrNotExist
}
