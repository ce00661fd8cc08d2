// Package cursor reads the agent transcripts of Cursor's editor and CLI.
//
// A session is one file below projects/<slug>/agent-transcripts/. It is a lossy export: prompts,
// answers and calls, with no results, ids or directory, and no time but the minute of a prompt.
package cursor

import (
	"path/filepath"
	"slices"

	"acpfs/internal/store"
)

// transcripts passes over the projects that start with "-", as Claude Code's do and no slug of Cursor's.
const transcripts = "projects/[^\\-]*/agent-transcripts"

const agentsDir = "subagents"

// Kind is Cursor.
var Kind = store.Kind{
	Name:   "cursor",
	Places: places,
	Logs: store.Logs{
		Sessions: []store.Pattern{
			{Path: transcripts + "/{id}/{id}.jsonl"},
			{Path: transcripts + "/{id}.jsonl", IsOlder: true},
			{Path: transcripts + "/{id}.txt", IsOlder: true, Convert: convertText, IsStart: startsWithUser},
		},
		Agents:       "{id}/" + agentsDir + "/*.jsonl",
		KeepsOrphans: true,
		Trailer:      trailer{},
	},
	Format:    formatOf,
	Describe:  describe,
	Linked:    "projects/*",
	History:   []string{transcripts, "chats"},
	Known:     []string{"chats/*/*/*.json"},
	Home:      homeDir,
	IsOwnLine: isMessage,
}

const homeDir = ".cursor"

// places always has the usual one, since the variables move only what the CLI writes.
func places(getenv func(string) string) []string {
	dirs := []string{getenv("CURSOR_DATA_DIR"), getenv("CURSOR_CONFIG_DIR")}
	if home := getenv("HOME"); home != "" {
		dirs = append(dirs, filepath.Join(home, homeDir))
	}
	return slices.DeleteFunc(dirs, func(dir string) bool { return dir == "" })
}

// isAgent goes by the path, since an agent's lines are like a session's, and --store may name its file.
func isAgent(file store.File) bool { return filepath.Base(filepath.Dir(file.Path())) == agentsDir }
