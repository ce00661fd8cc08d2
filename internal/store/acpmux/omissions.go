package acpmux

import (
	"slices"

	"acpfs/internal/store"
)

// omitted is all that pages leave out on purpose.
var omitted = store.Omissions{
	Types: slices.Concat(agentTraffic, bookkeeping, []string{
		// What the daemon sends to the agent. Its own records say the same.
		"out",
		// The agent's echo of a user_message.
		"user_message_chunk",
		// Claude's own word of a subagent, which the daemon logs again as subagent_progress.
		"task_progress",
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

// bookkeeping is the daemon's events that say nothing of the conversation.
var bookkeeping = []string{
	// The session and its settings.
	"created", "registered", "status", "config", "policy", "policy_refused", "rules", "tools", "directories", "git",
	"titled", "renamed", "tags", "bookmarks", "composer", "summarized", "task_list", "usage_stats", "listing_ended",
	"preset_*", "route_*", "start_default_skipped", "worktree_*",
	// Where it came from or went.
	"adopted", "imported", "watch_*", "fork_child", "transfer*",
	// The agent's program. stderr is its diagnostics.
	"stderr", "resumed", "resume_failed", "reopened", "respawn_pending", "pool_taken", "agent_hold", "agent_start_*",
	"stopping", "stop_*", "stopped_while_starting", "failover_skipped", "harness_sandbox_*",
	"host_started", "host_ended", "host_adopted", "host_reattached", "host_un*",
	// How a turn is going.
	"turn_silent", "turn_heard", "turn_control", "turn_stop_requested", "background_turn", "background_wait_ended",
	"auto_resume_*", "rate_limit_*", "loop_*", "unstuck", "claim_checks",
	"subagent_retry", "subagents_*", "subsession*",
	// A message's way to the agent. Its words are in a record of their own.
	"dequeued", "queue_order", "queue_paused", "queue_resumed", "queue_approved", "queue_restored",
	"steer_read", "steer_returned", "prompt_stop_requested", "sender_claim",
	"inbox*", "team_message_*", "bridge_delivered", "agent_pair_*",
	// Requests for permission again, and the guards around them.
	"permission_group", "permission_reissued", "permission_withdrawn", "asks_before_tools_claim", "grant_cleared",
	"full_access_*", "remote_*", "secret_run", "mcp_connect_*", "github_broker_action",
	// Cards that the app offers beside the chat.
	"session_offer*", "memory_offer", "memory_resolved", "coach*", "plan_build", "race",
}

// agentTraffic is the kinds of record from the agent that are no part of a transcript, so
// events/ leaves them out too. So it does any kind that ends in .replay.
var agentTraffic = []string{
	"claude.*", "codex.*", "usage_update", "response",
	"available_commands_update", "current_mode_update", "config_option_update", "compaction_summary",
	"prompt_suggestion",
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
