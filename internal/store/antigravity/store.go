// Package antigravity reads the conversations of Google's Antigravity: its CLI, its desktop app and its editor.
//
// A conversation is a directory in brain/, and so is each of its subagents. Its steps are logged twice:
// whole in transcript_full.jsonl, and with long texts cut in transcript.jsonl. There is no header.
package antigravity

import (
	"path/filepath"

	"acpfs/internal/base/jsonv"
	"acpfs/internal/store"
)

const (
	generated = "brain/{id}/.system_generated"
	fullLog   = "transcript_full.jsonl"
	shortLog  = "transcript.jsonl"
	// everyGenerated matches that directory of any conversation.
	everyGenerated = "brain/*/.system_generated"
)

// Kind is Antigravity.
var Kind = store.Kind{
	Name:   "antigravity",
	Places: places,
	Logs: store.Logs{
		Sessions: []store.Pattern{
			{Path: generated + "/logs/" + fullLog},
			{Path: generated + "/logs/" + shortLog, IsOlder: true},
		},
		Sidecars: []string{"{id}/.system_generated/logs/" + shortLog},
		Earlier:  stepsBeforeFullLog,
		ParentOf: parentOf,
	},
	Format:    formatOf,
	Describe:  describe,
	History:   []string{everyGenerated + "/logs", "conversations"},
	Known:     []string{everyGenerated + "/logs/chunks"},
	Twins:     []string{"conversations/{id}.db", "conversations/{id}.pb"},
	Marks:     []string{everyGenerated + "/"},
	Home:      ".gemini/antigravity-cli",
	IsOwnLine: isStep,
}

func places(getenv func(string) string) []string {
	home := getenv("HOME")
	if home == "" {
		return nil
	}
	var dirs []string
	for _, name := range []string{"antigravity-cli", "antigravity", "antigravity-ide"} {
		dirs = append(dirs, filepath.Join(home, ".gemini", name))
	}
	return dirs
}

func isStep(line jsonv.Value) bool {
	_, isNumbered := line.Get(stepKey).Number()
	return isNumbered && line.Get("source").IsString() && envelope.IsRecord(line)
}
