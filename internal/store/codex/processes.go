package codex

import (
	"cmp"
	"strings"

	"acpfs/internal/base/jsonv"
	"acpfs/internal/base/lazy"
	"acpfs/internal/event"
	"acpfs/internal/store"
	"acpfs/internal/store/tool"
	"acpfs/safeopen"
)

// A command that outlives its call becomes a background process. It has no output
// file: the item that ends it holds the output.

// These are how a rollout speaks of a running process.
const (
	runningMarker = "Process running with session ID " // in an output's preamble
	sessionKey    = `session_id\"`                     // in JSON within a string
	listTag       = "command_sessions"                 // around a developer message
)

var processHints = store.Hints("Process ", "process_id", sessionKey, listTag)

func (d decoder) extractProcesses(
	changes []event.ProcessChange, r *store.Record, c store.Context,
) []event.ProcessChange {
	l := envelope.Of(r)
	if d.isParents(r, l, c) {
		return changes
	}
	at := l.Time()
	payload := cmp.Or(l.Body, r.Line)
	switch payload.Get("type").Text() {
	case "function_call_output", "custom_tool_call_output":
		return append(changes, changesInOutput(payload, at, c)...)
	case "message":
		return append(changes, changesInMessage(payload, at)...)
	case "item_completed":
		return append(changes, changesInItem(payload.Get("item"), at, r.Position)...)
	}
	return changes
}

func changesInOutput(payload jsonv.Value, at event.Time, c store.Context) []event.ProcessChange {
	out := parseOutput(payload)
	if !out.speaksOfProcess() {
		return nil
	}
	earlier := callBefore(out.event.ID, c)
	news := newsIn(&out, &earlier)
	var changes []event.ProcessChange
	for _, id := range news.started {
		start := startOf(id, at)
		start.ToolCallID = strings.Clone(out.event.ID.Plain())
		start.Command = strings.Clone(news.command)
		start.StartedAt = cmp.Or(news.calledAt, at)
		changes = append(changes, start)
	}
	if news.ended != "" {
		changes = append(changes, endOf(news.ended, at, &out.event))
	}
	return changes
}

// changesInMessage finds the processes that a script started without printing them.
func changesInMessage(payload jsonv.Value, at event.Time) []event.ProcessChange {
	var changes []event.ProcessChange
	for _, id := range plainNames(listedAsRunning(payload)...) {
		changes = append(changes, startOf(id, at))
	}
	return changes
}

// changesInItem is harmless for a foreground command, which has a process id but no row.
func changesInItem(item jsonv.Value, at event.Time, position event.Position) []event.ProcessChange {
	if !isCommandItem(item) {
		return nil
	}
	cmd := parseCommand(jsonv.Start(item))
	if cmd.byUser || cmd.process == "" {
		return nil
	}
	end := endOf(cmd.process, at, &cmd.event)
	end.Command = strings.Clone(cmd.event.Subject.Plain())
	end.OutputRecord = position
	end.OutputBytes = int64(len(cmd.event.Text.Plain()))
	return []event.ProcessChange{end}
}

func startOf(id string, at event.Time) event.ProcessChange {
	id = strings.Clone(id)
	return event.ProcessChange{Op: event.StartProcess, At: at, Process: event.Process{
		ID: id, TaskID: id, Harness: "codex", StartedAt: at, State: event.ProcessUnknown, Origin: "auto_backgrounded",
	}}
}

func endOf(id string, at event.Time, result *event.Event) event.ProcessChange {
	return event.ProcessChange{Op: event.EndProcess, At: at, Process: event.Process{
		TaskID: strings.Clone(id), State: stateOf(result), Exit: result.Exit, EndedAt: at,
	}}
}

func endNotice(id string, result *event.Event) event.Event {
	return event.Event{
		Kind: event.Notice, Topic: event.ProcessEnd, Title: "Process", Verb: "ended",
		Process: id, Status: event.Status(stateOf(result)), Exit: result.Exit,
	}
}

func stateOf(result *event.Event) event.ProcessState {
	if result.Status == event.Failed {
		return event.ProcessFailed
	}
	return event.ProcessExited
}

// processNews is what a call's output says of processes. Its ids are in memory of their own.
type processNews struct {
	started  []string
	command  string // of those that started
	calledAt event.Time

	ended string
}

func newsIn(out *output, earlier *earlierCall) processNews {
	if !out.speaksOfProcess() {
		return processNews{}
	}
	news := processNews{calledAt: earlier.at}
	switch earlier.kind {
	case commandCall:
		news.started = plainNames(tool.Between(out.preamble, runningMarker, "\n"))
		news.command = earlier.subject.Plain()
	case scriptCall:
		if script := earlier.input.Str(); strings.Contains(script, "exec_command") {
			news.started = plainNames(printedAsRunning(out.event.Text)...)
			news.command = commandIn(script)
		}
	case stdinCall:
		id := strings.Trim(string(earlier.input.Get("session_id")), `"`)
		if out.event.Exit.Known && safeopen.IsPlainName(id) {
			news.ended = id
		}
	}
	return news
}

func (o *output) speaksOfProcess() bool {
	if strings.Contains(o.preamble, "Process ") {
		return true
	}
	return strings.HasPrefix(o.preamble, "Script") && strings.Contains(string(o.event.Text), sessionKey)
}

// printedAsRunning returns the ids in the results of unfinished commands that a script printed.
func printedAsRunning(printed jsonv.Text) []string {
	var ids []string
	for text := range strings.Lines(printed.Plain()) {
		result, isObject := jsonv.Object(text)
		if isObject && !result.Get("exit_code").IsSet() {
			ids = append(ids, string(result.Get("session_id")))
		}
	}
	return ids
}

var scriptedCommand = lazy.Regexp(`exec_command\(\{\s*"?cmd"?\s*:\s*"((?:[^"\\]|\\.)*)"`)

// commandIn returns the command that a script runs, or the script unless there is just one.
func commandIn(script string) string {
	found := scriptedCommand().FindAllStringSubmatch(script, 2)
	if len(found) != 1 {
		return script
	}
	return jsonv.Text(found[0][1]).Plain()
}

// plainNames returns copies of those ids that can name a process in the tree.
func plainNames(ids ...string) []string {
	var names []string
	for _, id := range ids {
		if safeopen.IsPlainName(id) {
			names = append(names, strings.Clone(id))
		}
	}
	return names
}
