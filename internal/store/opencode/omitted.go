package opencode

import (
	"acpfs/internal/store"
	"acpfs/internal/store/tool"
)

// What the client tells the model, in a user message or a result.
const (
	userCommandNote = "The following tool was executed by the user"
	readNote        = "Called the Read tool with the following input: "
	refusalNote     = "The user rejected permission to use this specific tool call with the following feedback: "
	editedNote      = "Edit applied successfully."
	writtenNote     = "Wrote file successfully."

	// Release 2's.
	createdNote    = "Created file successfully"
	savedNote      = "full output saved to "
	usersShellNote = "The following shell command was executed by the user:"
	subagentNote   = "You are a subagent spawned by another session."
)

// omitted is what the decoder leaves out of the lines that it reads. Steps and snapshots are not even lines: see addPart.
var omitted = &store.Omissions{
	Types: []string{
		"agent", // an @name, which the prompt's text has too
		"agent-switched",
		"system", // changes to the model's instructions
	},
	Fields: []string{
		// Repeats of a call's input or output, for the client's own display.
		"state.title", "metadata.preview", "metadata.display", "metadata.diff", "metadata.filediff", "metadata.files",
		"metadata.todos", "metadata.output", "metadata.diagnostics",
		// A replacement, where the diff shows.
		"oldString", "newString",
	},
	// The text of a file that a prompt names with @.
	Elements: []string{"path", "type", "content", "file"},
	Boilerplate: append([]string{
		userCommandNote, readNote + "*", refusalNote, editedNote, writtenNote,
		"User has answered your questions: *",
		// Around a subagent's answer, and in place of one that is yet to come.
		"task_id: *", "Background task started", "The task is working in the background*", "DO NOT sleep, poll*",
		"Work on non-overlapping tasks*",
		// Before the end of an output, where the whole shows.
		"...output truncated...", "Full output saved to: *",
		"Aborted", "Step interrupted",
		"Exited with code *", "Command exited with code *", usersShellNote, subagentNote, "[showing lines *",
		// In place of what release 2 has left running.
		"Command moved to the background*", "Output is streaming to: *", "The subagent is working in the background*",
		"You will be notified automatically*",
	}, tool.PatchMarks...),
}
