package codex

import (
	"strings"

	"acpfs/internal/log/transcript"
	"acpfs/internal/store/tool"
)

// toldCwd returns the directory that the client told the model of, or "". It is for old
// releases, whose header has none. Whoever reads a log that cannot be read is told why.
func toldCwd(log *transcript.Transcript) string {
	told, _ := transcript.Described(log, readToldDir)
	return string(told)
}

type toldDir string

func readToldDir(log *transcript.Transcript) (toldDir, error) {
	const mostRecords = 8 // it comes before the first prompt
	seen := 0
	for record, err := range log.End(transcript.Scan{Direction: transcript.Forward, Undecoded: true}) {
		if err != nil || seen == mostRecords {
			return "", err
		}
		seen++
		text := textOf(payloadOf(record.Line).Get("content"))
		if text.HasPrefix("<environment_context>") {
			return toldDir(strings.Clone(tool.Element(text.Plain(), "cwd"))), nil
		}
	}
	return "", nil
}
