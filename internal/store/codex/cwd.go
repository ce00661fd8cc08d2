package codex

import (
	"strings"

	"acpfs/internal/store"
	"acpfs/internal/store/tool"
)

// toldCwd returns the directory that the client told the model of, or "". It is for old
// releases, whose header has none. Whoever reads a log that cannot be read is told why.
func toldCwd(log *store.Snapshot) string {
	told, _ := store.Described(log, readToldDir)
	return string(told)
}

type toldDir string

func readToldDir(log *store.Snapshot) (toldDir, error) {
	const mostRecords = 8 // it comes before the first prompt
	seen := 0
	for record, err := range log.Head() {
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
