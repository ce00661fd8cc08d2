package codex

import "acpfs/internal/decode"

// labels and joins tell a search what events hold beyond their own line. See decode.Format.
const labels = `AskUserQuestion Asks approval Copied history Earlier missing It rollout this store itself continues more than
	forks away Editor context Forked from GenerateImage Goal Model changed Renamed Review Verdict Script ToolSearch
	WebSearch mcp agent hook parent find The copied have here`

var joins = decode.Hints("McpToolCall", "mcp__", "line_range", "hook_prompt")
