package gemini

import (
	"strings"

	"acpfs/internal/base/jsonv"
	"acpfs/internal/store"
)

// omitted is all that the decoder leaves out on purpose.
var omitted = &store.Omissions{
	// It brings the log in line with what the model is sent, and so restates old content.
	Types: []string{"$patch"},
	Fields: []string{
		"$patch",
		// The tool's manual, or its input in other words, and the screen's copy of its result.
		"toolCalls.description", "displayName", "resultDisplay",
		// The client's notes on the session, and an agent's answer once more.
		"memoryScratchpad", "firstUserMessage", "$set.summary",
	},
	Elements: []string{"session_context"},
	Boilerplate: append([]string{
		cancelledNotice, importPrefix + "*", commandPrefix, commandOutput, "```*",
		// Around the files that a prompt names with @, and around words typed during a turn.
		filesStart, filesEnd, steeringPrefix, "Internal instruction: *",
		// Before the reason that the person gave.
		planRefusal,
		// A second result of a call that is cancelled already.
		"[Operation Cancelled] Reason: Operation cancelled by user",
		// Around a command's output.
		"Command: ", "Directory: *", "Output: ", "(empty)", "Error: (none)", "Exit Code: *", "Signal: 0",
		"Background PIDs: (none)", "Process Group PGID: *", "Command moved to background *",
		tooLargePrefix + "*", "... [*", maskStart, maskEnd,
		// Results that a diff or a plan shows.
		"Successfully modified file: *", "Successfully created and wrote *", "Output submitted and task completed.",
	}, placeholders...),
	// The result of a change to the plan is the plan once more.
	Lines: func(line jsonv.Value) bool {
		return strings.Contains(string(line), `"Successfully updated the todo list`)
	},
}

const cancelledNotice = "Request cancelled."

// placeholders are replies that the client writes in the model's name.
var placeholders = []string{
	"Got it. Thanks for the context!", "Got it. Thanks for the additional context!",
	"[The previous response was interrupted before it completed.]",
}
