package acpmux

import (
	"acpfs/internal/decode"
	"acpfs/internal/needle"
)

// labels and borrowers tell a search what events hold beyond their own line. See decode.Format.
const labels = `Changed Delete Earlier history elsewhere missing It session Failover Fetch Forked from Glob Grep Mode Model
	Move Notice Permission Policy Question Queued Recap Retracted Retrying Search Secret Sent Superseded The
	TodoWrite WebFetch Withdrawn Not on this machine log cloud storage Open it cmux fetch acpmux
	again agent allowed already always an another answered asked attempt by cancelled compaction did enforced fork
	gives had itself message more than forks away own parent policy program prompt refused replaced root running
	runs segments start logged store task that took transcript tries user was status`

var borrowers = decode.Hints(`_decision"`, `"prompt_refused"`, `"queue_`)

var joins = decode.Hints("is_mcp_tool_call")

var streams = decode.Streams{Chunks: needle.New(`_chunk"`, false), Increments: decode.Hints("terminal_output")}
