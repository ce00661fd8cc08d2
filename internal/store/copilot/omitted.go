package copilot

import (
	"acpfs/internal/store"
	"acpfs/internal/store/tool"
)

// What the client puts before the words of a result.
const (
	agentStarted  = "Agent started in background with agent_id: "
	userResponded = "User responded: "
	userSelected  = "User selected: "
)

// omitted is what the decoder leaves out of the lines that it reads.
var omitted = &store.Omissions{
	// Notifications that show as the end of a process.
	Types: []string{"shell_completed", "shell_detached_completed"},
	Fields: []string{
		// A prompt with the client's additions, and a result as the client's screen had it.
		"transformedContent", "detailedContent",
		// The client's captions for a call, and its statistics.
		"toolTitle", "intentionSummary", "toolTelemetry", "shellToolInfo", "binaryResultsForLlm.description",
		"agentDisplayName", "fileEdits",
	},
	Boilerplate: append([]string{
		// How a command stands, which shows as its exit code or its process.
		"<shellId: *", "<command *", "<detached command *", "Shell command *", "Detached shell *",
		agentStarted + "*", userResponded, userSelected, "Execute shell command: ",
	}, tool.PatchMarks...),
}
