package copilot

import "acpfs/internal/log/decode"

// What the client puts before the words of a result.
const (
	agentStarted  = "Agent started in background with agent_id: "
	userResponded = "User responded: "
	userSelected  = "User selected: "
)

// omitted is all that the decoder leaves out on purpose.
var omitted = &decode.Omissions{
	Types: []string{
		// What the client tells the model. The model.* lines repeat the conversation for a compaction.
		"system.message", "model.*", "skill.invoked",
		// The client's own bookkeeping.
		"session.start", "session.resume", "session.context_changed", "session.permissions_changed",
		"session.mode_changed", "session.compaction_start", "assistant.turn_start", "assistant.turn_end",
		"subagent.started", "subagent.configured",
		// Counts, which are in usage.json.
		"session.usage_record", "session.shutdown",
		// What shows with the prompt or call that it belongs to.
		"session.binary_asset", "permission.requested", "shell_completed", "shell_detached_completed",
	},
	Fields: []string{
		// A prompt with the client's additions, and a result as the client's screen had it.
		"transformedContent", "detailedContent",
		// The client's captions for a call, and its statistics.
		"toolTitle", "intentionSummary", "toolTelemetry", "shellToolInfo", "binaryResultsForLlm.description",
		"agentDisplayName", "fileEdits",
	},
	Boilerplate: []string{
		// How a command stands, which shows as its exit code or its process.
		"<shellId: *", "<command *", "<detached command *", "Shell command *", "Detached shell *",
		agentStarted + "*", userResponded, userSelected, "Execute shell command: ",
		"*** Begin Patch", "*** End Patch", "*** Add File: ", "*** Update File: ", "*** Delete File: ", "*** Move to: ",
	},
}
