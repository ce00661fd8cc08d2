// Package pi reads the store of the pi coding agent.
//
// A session is one file, whose entries form a tree: each names its parent. A fork is a file
// that starts with copies of another's entries. A subagent has no file: see agents.go.
package pi

import (
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"
	"time"

	"acpfs/internal/base/parallel"
	"acpfs/internal/log/decode"
	"acpfs/internal/log/ndjson"
	"acpfs/internal/log/transcript"
	"acpfs/internal/store"
	"acpfs/internal/store/onefile"
	"acpfs/safeopen"
)

// Kind is pi.
var Kind = store.Kind{
	Name:           "pi",
	Places:         places,
	History:        []string{sessionsDir, "--*--"},
	Recognises:     recognises,
	Open:           open,
	RecognisesFile: recognisesFile,
	OpenFile:       openFile,
}

func open(root safeopen.Root, engine *transcript.Engine) store.Store {
	return layoutFor(engine).Open(root, engine)
}

func layoutFor(engine *transcript.Engine) *onefile.Layout {
	return &onefile.Layout{
		Sessions: listSessions,
		Matching: listMatching,
		Format:   func(_ safeopen.Root, file onefile.File) decode.Format { return formatOf(engine, file) },
		Describe: describe,
		Embedded: listAgents,
	}
}

const (
	sessionsDir = "sessions"
	logSuffix   = ".jsonl"
)

func places(getenv func(string) string) []string {
	found := store.UsualPlaces("PI_CODING_AGENT_DIR", ".pi/agent")(getenv)
	if dir := getenv("PI_CODING_AGENT_SESSION_DIR"); dir != "" {
		found = append(found, dir)
	}
	return found
}

// recognises takes pi's own directory, and one that stands in for its sessions/.
func recognises(root safeopen.Root) bool {
	if strings.HasSuffix(string(root), "/.pi/agent") {
		return root.HasDir(".")
	}
	inSessions := root.Sample(sessionsDir)
	if slices.ContainsFunc(inSessions, isProject) || slices.ContainsFunc(inSessions, isDatedLog) {
		return true
	}
	return slices.ContainsFunc(root.Sample("."), func(entry safeopen.Entry) bool {
		return isDatedLog(entry) || isProject(entry) && slices.ContainsFunc(root.Sample(entry.Name), isDatedLog)
	})
}

func isProject(entry safeopen.Entry) bool {
	return !entry.Type.IsRegular() && isProjectName(entry.Name)
}

func isProjectName(name string) bool {
	return strings.HasPrefix(name, "--") && strings.HasSuffix(name, "--")
}

func isDatedLog(entry safeopen.Entry) bool {
	_, isDated := idOf(entry.Name)
	return isDated && strings.HasSuffix(entry.Name, logSuffix)
}

// idOf returns the id in a log's name: <start time>_<id>.jsonl, unless the user has chosen another.
func idOf(name string) (id string, isDated bool) {
	const seconds = "2006-01-02T15-04-05"
	stem := strings.TrimSuffix(name, logSuffix)
	start, id, _ := strings.Cut(stem, "Z_")
	if len(start) != len(seconds+"-000") {
		return stem, false
	}
	if _, err := time.Parse(seconds, start[:len(seconds)]); err != nil {
		return stem, false
	}
	return id, true
}

func listSessions(root safeopen.Root, progress func()) ([]onefile.File, error) {
	return listMatching(root, "", progress)
}

// listMatching leaves out those logs of a project whose names do not hold a text.
func listMatching(root safeopen.Root, text string, progress func()) ([]onefile.File, error) {
	dir := sessionsDir
	entries, err := root.ReadDir(dir)
	if errors.Is(err, fs.ErrNotExist) {
		dir = "."
		entries, err = store.Optional(root.ReadDir(dir))
	}
	logs, unread := parallel.Gather(entries, func(entry safeopen.Entry) ([]onefile.File, error) {
		defer progress()
		switch {
		case isDatedLog(entry):
			return []onefile.File{logAt(root, dir, entry.Name)}, nil
		case isProject(entry):
			return logsIn(root, path.Join(dir, entry.Name), text)
		}
		return nil, nil
	})
	return logs, errors.Join(err, unread)
}

func logsIn(root safeopen.Root, project, text string) ([]onefile.File, error) {
	entries, err := store.Optional(root.ReadDir(project))
	var logs []onefile.File
	for _, entry := range entries {
		isLog := !entry.Type.IsDir() && strings.HasSuffix(entry.Name, logSuffix)
		if isLog && strings.Contains(entry.Name, text) {
			logs = append(logs, logAt(root, project, entry.Name))
		}
	}
	return logs, err
}

func logAt(root safeopen.Root, dir, name string) onefile.File {
	id, _ := idOf(name)
	return onefile.File{ID: id, Storage: ndjson.SessionLog(root, path.Join(dir, name))}
}

func recognisesFile(file *store.LoneFile) bool {
	return len(file.Head) > 0 && isHeader(file.Head[0])
}

func openFile(file *store.LoneFile, engine *transcript.Engine) store.Store {
	session := onefile.File{ID: file.SessionID(file.Head[0].Get("id").Copy()), Storage: file.Storage}
	return layoutFor(engine).OpenLone(file, session, engine)
}
