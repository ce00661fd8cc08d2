package acpmux

import (
	"strings"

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

// All borrowers are the daemon's events, so one search of a log finds them.
var (
	daemonDir = needle.New(`"mux"`, false)
	borrowers = []needle.Needle{daemonDir.Where(mayBorrow)}
)

// mayBorrow takes the offset of a record's dir, which the daemon follows with its kind.
func mayBorrow(text string, at int) bool {
	rest, isKindNext := strings.CutPrefix(text[at:], `"mux","kind":"`)
	if !isKindNext {
		return true
	}
	kind, _, _ := strings.Cut(rest, `"`)
	return strings.HasSuffix(kind, "_decision") || strings.HasPrefix(kind, "queue_") || kind == "prompt_refused"
}

var joins = decode.Hints("is_mcp_tool_call")

var streams = decode.Streams{Chunks: needle.New(`_chunk"`, false), Increments: decode.Hints("terminal_output")}
