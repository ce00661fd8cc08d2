// Package copilot reads the store of GitHub Copilot CLI. One log holds a session and all its
// subagents. It only grows, until a rewind replaces it.
package copilot

import (
	"errors"
	"path"
	"slices"
	"strings"

	"acpfs/internal/base/jsonv"
	"acpfs/internal/base/parallel"
	"acpfs/internal/log/decode"
	"acpfs/internal/log/ndjson"
	"acpfs/internal/log/transcript"
	"acpfs/internal/store"
	"acpfs/internal/store/onefile"
	"acpfs/safeopen"
)

const sessionsDir = "session-state"

// Kind is Copilot CLI's store.
var Kind = store.Kind{
	Name:    "copilot",
	Places:  store.UsualPlaces("COPILOT_HOME", ".copilot"),
	History: []string{sessionsDir, "history-session-state"},
	Known: []string{
		sessionsDir + "/*.jsonl", sessionsDir + "/*/session.db", sessionsDir + "/*/vscode.metadata.json",
		sessionsDir + "/*/files", sessionsDir + "/*/rewind-snapshots",
	},
	Recognises:     func(root safeopen.Root) bool { return root.HasDir(sessionsDir) },
	Open:           layout.Open,
	RecognisesFile: func(file *store.LoneFile) bool { return slices.ContainsFunc(file.Head, isHeader) },
	OpenFile:       openFile,
}

var layout = &onefile.Layout{
	Sessions: listSessions,
	Matching: listMatching,
	Inline:   findAgents,
	Format:   func(safeopen.Root, onefile.File) decode.Format { return sessionFormat() },
	Describe: describe,
	Sidecars: sidecars,
}

func listSessions(root safeopen.Root, progress func()) ([]onefile.File, error) {
	return listMatching(root, "", progress)
}

// listMatching lists the sessions whose names hold a text. It also finds the flat logs of early
// releases. A session's directory supersedes its flat log.
func listMatching(root safeopen.Root, text string, progress func()) ([]onefile.File, error) {
	entries, err := store.Optional(root.ReadDir(sessionsDir))
	entries = slices.DeleteFunc(entries, func(entry safeopen.Entry) bool { return !strings.Contains(entry.Name, text) })
	files, panicErr := parallel.Gather(entries, func(entry safeopen.Entry) ([]onefile.File, error) {
		defer progress()
		return logOf(root, entry), nil
	})
	return files, errors.Join(err, panicErr)
}

// logOf returns the log that a name in the sessions' directory stands for, if there is one.
func logOf(root safeopen.Root, entry safeopen.Entry) []onefile.File {
	id, isFlat := strings.CutSuffix(entry.Name, ".jsonl")
	name := path.Join(sessionsDir, id, "events.jsonl")
	_, err := root.Modified(name)
	hasOwnDir := !safeopen.IsMissing(err) // a log that cannot be read is listed, and says why
	switch {
	case isFlat && !hasOwnDir:
		name = path.Join(sessionsDir, entry.Name)
	case isFlat || !hasOwnDir || entry.Type.IsRegular():
		return nil
	}
	return []onefile.File{{ID: id, Storage: ndjson.SessionLog(root, name)}}
}

func isHeader(object jsonv.Value) bool {
	l := envelope.Parse(object)
	return l.Type == "session.start" && l.Body.Get("producer").Text() == "copilot-agent"
}

func openFile(file *store.LoneFile, engine *transcript.Engine) store.Store {
	id := file.SessionID(store.First(file.Head, "data", "sessionId"))
	return layout.OpenLone(file, onefile.File{ID: id, Storage: file.Storage}, engine)
}
