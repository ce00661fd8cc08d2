package codex

import (
	"strings"

	"acpfs/internal/store/tool"
	"acpfs/internal/transcript"
)

// toldCwd returns the directory that the client told the model of, or "". It is for old
// releases, whose header has none.
func toldCwd(log *transcript.Transcript) string {
	const mostRecords = 8 // it comes before the first prompt
	seen := 0
	for record, err := range log.End(transcript.Scan{Direction: transcript.Forward, Undecoded: true}) {
		if err != nil || seen == mostRecords {
			break
		}
		seen++
		text := textOf(payloadOf(record.Line).Get("content"))
		if text.HasPrefix("<environment_context>") {
			return strings.Clone(tool.Element(text.Plain(), "cwd"))
		}
	}
	return ""
}
