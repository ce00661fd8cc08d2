package copilot

import (
	"acpfs/internal/base/jsonv"
	"acpfs/internal/store"
	"acpfs/internal/store/tool"
)

// What the client puts before the words of a result.
const (
	agentStarted  = "Agent started in background with agent_id: "
	userResponded = "User responded: "
	userSelected  = "User selected: "
	taskCompleted = "✓ Task completed"
)

// What the client writes around the words with which the person refuses a call or a plan.
const (
	callRefused     = "The user rejected this tool call."
	planRefused     = "Plan not approved."
	feedbackFollows = " User feedback:"
	planRetry       = "Please update the plan based on this feedback and try again."
)

// autopilotAnswer is how the client starts when it answers a question in the person's place.
const autopilotAnswer = "The user is not available to respond"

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
		// The buttons below a plan.
		"arguments.actions", "arguments.recommendedAction",
	},
	Boilerplate: append([]string{
		// How a command stands, which shows as its exit code or its process.
		"<shellId: *", "<exited with *", "<command *", "<detached command *", "Shell command *", "Detached shell *",
		agentStarted + "*", userResponded, userSelected, "Execute shell command: ",
		callRefused + "*", planRefused + "*", planRetry,
	}, tool.PatchMarks...),
	Lines: func(line jsonv.Value) bool { return skillIn(line.Get("data")) != "" },
}
