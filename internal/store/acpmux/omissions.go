package acpmux

import (
	"slices"

	"acpfs/internal/store"
)

// omitted is all that pages leave out on purpose.
var omitted = store.Omissions{
	Types: slices.Concat(agentTraffic, []string{
		// What the daemon sends to the agent. Its own records say the same.
		"out",
		// The daemon's bookkeeping. stderr is the agent program's diagnostics.
		"created", "status", "stderr", "adopted", "watch_started", "fork_child", "resumed", "reopened", "stopping",
		"host_started", "host_ended", "turn_silent", "turn_heard", "background_turn", "steer_read",
		"dequeued", "queue_order", "queue_paused", "queue_resumed", "queue_approved",
		// The agent's echo of a user_message.
		"user_message_chunk",
		// It stands for output that comes in other fields.
		"terminal",
	}),
	Fields: []string{
		// A turn's prompt, shortened, and a call's name in other words than its heading's.
		"msg.prompt", "update.title", "toolCall.title",
		// The answers to a request for permission that were not given, and the call again.
		"options.name", "toolCall.content",
		// The whole of a file that an edit changes in a few lines. Pages have those lines.
		"content.oldText", "content.newText",
		// A result again: claude-agent-acp's, and OpenCode's as it was worded for the model.
		"claudeCode.toolResponse", "rawOutput.output", "metadata.filediff",
		// A process's summary of its own command.
		"process.description",
		// The product name of the agent that puts a question.
		"question.agent",
	},
	Boilerplate: slices.Concat(editReceipts, []string{
		planReceipt + "*", stopNotice + "*", workingDirectory + "*", exitCodeLine + "*",
		// The fence around claude-agent-acp's output, and the head of OpenCode's diffs.
		"```*", "Index: /*", "--- /*", "+++ /*",
	}),
}

// agentTraffic is the kinds of record from the agent that are no part of a transcript, so
// events/ leaves them out too. So it does any kind that ends in .replay.
var agentTraffic = []string{
	"claude.*", "codex.*", "usage_update", "response",
	"available_commands_update", "current_mode_update", "config_option_update", "compaction_summary",
	"session/*", "fs/*", "terminal/*", "auth/*", "_auth/*", "quota/*",
}

// editReceipts are what a successful edit tells the model.
var editReceipts = []string{
	"The file /*", "File created successfully at: *", "Edit applied successfully.", "Wrote file successfully.",
}

// The starts of other texts that agents add to a call.
const (
	planReceipt      = "Todos have been modified"
	stopNotice       = "The user doesn't want to proceed with this tool use."
	workingDirectory = "[current working directory "
	exitCodeLine     = "Exit code "
)
