// Package cursor reads the agent transcripts of Cursor's editor and CLI.
//
// A session is one file below projects/<slug>/agent-transcripts/. It is a lossy export: prompts,
// answers and calls, with no results, ids or directory, and no time but the minute of a prompt.
package cursor

import (
	"errors"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"acpfs/internal/base/parallel"
	"acpfs/internal/log/decode"
	"acpfs/internal/log/transcript"
	"acpfs/internal/store"
	"acpfs/internal/store/onefile"
	"acpfs/safeopen"
)

// Kind is Cursor.
var Kind = store.Kind{
	Name:           "cursor",
	Places:         places,
	History:        []string{"projects/*/" + transcriptsDir, "chats"},
	Known:          []string{"projects/*/" + transcriptsDir + "/*.jsonl", "chats/*/*/*.json"},
	Linked:         "projects/*",
	Recognises:     recognises,
	RecognisesFile: recognisesFile,
	OpenFile:       openFile,
	Open:           open,
}

func open(root safeopen.Root, engine *transcript.Engine) store.Store {
	layout := onefile.Layout{
		Sessions: listSessions,
		Agents:   listAgents,
		Format:   formatIn,
		Describe: new(describer).describe,
	}
	return layout.Open(root, engine)
}

func formatIn(_ safeopen.Root, file onefile.File) decode.Format { return formatOf(file) }

const homeDir = ".cursor"

// places always has the usual one, since the variables move only what the CLI writes.
func places(getenv func(string) string) []string {
	dirs := []string{getenv("CURSOR_DATA_DIR"), getenv("CURSOR_CONFIG_DIR")}
	if home := getenv("HOME"); home != "" {
		dirs = append(dirs, filepath.Join(home, homeDir))
	}
	return slices.DeleteFunc(dirs, func(dir string) bool { return dir == "" })
}

func recognises(root safeopen.Root) bool {
	if filepath.Base(string(root)) == homeDir && root.HasDir(".") {
		return true
	}
	projects, _ := listProjects(root)
	return slices.ContainsFunc(projects, func(project safeopen.Root) bool { return project.HasDir(transcriptsDir) })
}

// listProjects passes over the names that start with "-", as Claude Code's do and no slug of Cursor's.
func listProjects(root safeopen.Root) ([]safeopen.Root, error) {
	folders := safeopen.Root(root.Path("projects"))
	entries, err := store.Optional(folders.ReadDir("."))
	var projects []safeopen.Root
	for _, entry := range entries {
		mayBeFolder := entry.Type.IsDir() || entry.Type&fs.ModeSymlink != 0
		if mayBeFolder && !strings.HasPrefix(entry.Name, "-") {
			projects = append(projects, safeopen.Root(folders.Path(entry.Name)))
		}
	}
	return projects, err
}

func listSessions(root safeopen.Root, progress func()) ([]onefile.File, error) {
	projects, err := listProjects(root)
	sessions, unread := parallel.Gather(projects, func(project safeopen.Root) ([]onefile.File, error) {
		defer progress()
		return sessionsOf(project, progress)
	})
	return sessions, errors.Join(err, unread)
}
