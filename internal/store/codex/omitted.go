package codex

import (
	"acpfs/internal/store"
	"acpfs/internal/store/tool"
)

// omitted is all that the decoder leaves out on purpose.
var omitted = &store.Omissions{
	Types: []string{
		// What the client tells the model, or keeps for itself.
		"developer", "system", "additional_tools", "tool_search_output", "world_state", "ghost_snapshot",
		"inter_agent_communication_metadata", "thread_settings_applied", "environment_context", "user_instructions",
		// Counts, which are in usage.json.
		"token_count", "token_usage_record",
		// A summary that only the vendor can read.
		"compaction", "compaction_summary",
		// Second records of what a call, its output or a compaction shows.
		"retained_context", "exec_command_end", "web_search_end", "view_image_tool_call", "image_generation_end",
		"WebSearch", "ImageView", "ImageGeneration", "ContextCompaction", "context_compacted",
	},
	Fields: []string{
		// Instructions for the model.
		"base_instructions", "payload.instructions", "developer_instructions", "user_instructions",
		// Repeats: of earlier prompts, of a command in pieces, and of a patch's diffs.
		"replacement_history", "parsed_cmd", "stdout",
		// The reviewer's verdict in a word, which is on its own page.
		"overall_correctness",
	},
	Elements: injectedElements,
	Boilerplate: append([]string{
		"# AGENTS.md instructions*", requestHeading, "Another language model*", notePrefix,
		// Before an output.
		"Chunk ID: *", "Wall time*", "Process exited with code *", "Process running with session ID *",
		"Original token count: *", "Exit code: *", "Duration: *", "Output:", "Script completed", "Script failed",
		// Where the model's copy of an output was cut. The item's copy shows.
		"Warning: truncated output*", "Total output lines: *", "…*",
		// After a patch that the diffs show.
		patchSuccess + ":", "A ", "M ", "D ",
		// Before mail between agents.
		"Message Type: *", "Task name: *", "Sender: *", "Payload:",
	}, tool.PatchMarks...),
}

// injectedElements hold what the client sends in the user's name.
var injectedElements = []string{
	"environment_context", "user_instructions", "INSTRUCTIONS", "skill", "recommended_plugins",
	"goal_context", "codex_internal_context", "turn_aborted", "user_action",
}
