package clidb

import (
	"bytes"
	"cmp"
	"iter"
	"slices"

	"github.com/cespare/xxhash/v2"

	"acpfs/internal/base/jsonv"
	"acpfs/internal/event"
	"acpfs/internal/log/sqlitefile"
	"acpfs/internal/store/cursor/chat"
)

// A state has its history twice: as the JSON messages that the model saw, and as turns. The messages
// are served. Turns add what the model was not told, such as a whole file before an edit.

type turn struct {
	id proto
	// prompt is a hash of its words.
	prompt     uint64
	isInjected bool
	steps      []proto
	// command is set instead if the person ran one.
	command proto
}

func turnIn(r *sqlitefile.Reader, id proto) (turn, int, error) {
	stored, size, storedErr := blobIn(r, id)
	prompt, promptSize, promptErr := blobIn(r, stored.get(turnOfAgent, agentPrompt))
	return turn{
		id:         id,
		prompt:     xxhash.Sum64(bytes.TrimSpace(prompt.get(promptText))),
		isInjected: prompt.int(promptInjected) != 0,
		steps:      stored.get(turnOfAgent).all(agentSteps),
		command:    stored.get(turnOfCommand),
	}, size + promptSize, cmp.Or(storedErr, promptErr)
}

// startsWith returns a test for the turns that have a prompt.
func startsWith(query string) func(turn) bool {
	hash := xxhash.Sum64String(query)
	return func(t turn) bool { return t.command == nil && t.prompt == hash }
}

// turns reads some turns in step with their messages.
type turns struct {
	database *Database
	// pending has the turns that no prompt has reached yet.
	pending []turn
	// unseen has the ids of the steps that have not been looked at yet. nextStep reads the first of them.
	unseen   []proto
	nextStep func() (proto, error, bool)
	stop     func()
	// passed has the ids of the steps that were looked at too early, by the ids of their calls.
	passed map[string]proto
}

// readTurns reads nothing yet. The caller must call stop.
func (d *Database) readTurns(some []turn) *turns {
	t := &turns{database: d, pending: some, passed: map[string]proto{}}
	for _, one := range some {
		t.unseen = append(t.unseen, one.steps...)
	}
	t.nextStep, t.stop = iter.Pull2(sqlitefile.ReadEach(d.file, t.unseen, blobIn))
	return t
}

// reach goes on to the turn of a prompt. It returns that, and the commands that the person ran before it.
func (t *turns) reach(query string) (reached turn, commands []chat.Message, err error) {
	i := slices.IndexFunc(t.pending, startsWith(query))
	if i < 0 {
		return turn{}, nil, nil
	}
	reached = t.pending[i]
	commands, err = t.commandsIn(t.pending[:i])
	t.pending = t.pending[i+1:]
	return reached, commands, err
}

func (t *turns) commandsIn(some []turn) (commands []chat.Message, err error) {
	for _, one := range some {
		if one.command == nil {
			continue
		}
		input, inputErr := t.database.blob(one.command.get(commandInput))
		output, outputErr := t.database.blob(one.command.get(commandOutput))
		if err := cmp.Or(inputErr, outputErr); err != nil {
			return nil, err
		}
		result := chat.Result{
			Output: jsonv.Join(output.get(outputStdout).text(), output.get(outputStderr).text()),
			Exit:   event.Exit{Code: output.int(outputExit), Known: output != nil},
		}
		blocks := []jsonv.Value{chat.Query(input.get(inputText).text()), result.Block()}
		commands = append(commands, chat.Message{Role: chat.Command, Blocks: blocks})
	}
	return commands, nil
}

// call returns the call with an id, or nil. Results come nearly in the order of the steps, so most are read once.
func (t *turns) call(id string) (proto, error) {
	if stepID, isPassed := t.passed[id]; isPassed {
		delete(t.passed, id)
		step, err := t.database.blob(stepID)
		return step.get(stepCall), err
	}
	for len(t.unseen) > 0 {
		stepID := t.unseen[0]
		t.unseen = t.unseen[1:]
		step, err, _ := t.nextStep()
		call := step.get(stepCall)
		if err != nil || call != nil && string(call.get(callID)) == id {
			return call, err
		}
		if call != nil {
			t.passed[string(call.get(callID))] = stepID
		}
	}
	return nil, nil
}

// complete adds to a result what its call's step says.
func complete(result *chat.Result, call proto) {
	shell := call.get(callShell, toolResult)
	edit := call.get(callEdit, toolResult)
	task := call.get(callTask, toolResult)
	for _, ended := range []proto{shell, edit, task} {
		result.IsError = result.IsError || len(ended) > 0 && ended.get(resultSuccess) == nil
	}
	for _, exited := range []proto{shell.get(resultSuccess), shell.get(shellFailure)} {
		if exited != nil {
			result.Exit = event.Exit{Code: exited.int(shellExit), Known: true}
		}
	}
	if edited := edit.get(resultSuccess); edited.get(editBefore) != nil || edited.get(editAfter) != nil {
		path := edited.get(editPath).text()
		result.Edit = chat.WholeEdit(path, edited.get(editBefore).text(), edited.get(editAfter).text())
	}
	result.Subagent = cmp.Or(task.get(resultSuccess, taskAgent).text(), result.Subagent)
}
