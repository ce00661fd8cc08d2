package cursor

import (
	"errors"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"acpfs/internal/log/ndjson"
	"acpfs/internal/store"
	"acpfs/internal/store/onefile"
	"acpfs/safeopen"
)

const (
	transcriptsDir = "agent-transcripts"
	agentsDir      = "subagents"
	logSuffix      = ".jsonl"
	textSuffix     = ".txt"
)

// sessionsOf lists a project's sessions. Of the files of one id it takes that of the newest generation:
// <id>/<id>.jsonl, then <id>.jsonl, then <id>.txt.
func sessionsOf(project safeopen.Root, progress func()) ([]onefile.File, error) {
	entries, err := store.Optional(project.ReadDir(transcriptsDir))
	unread := []error{err}
	logs := map[string]ndjson.Storage{}
	var folders []string
	for _, entry := range entries {
		name := path.Join(transcriptsDir, entry.Name)
		suffix := path.Ext(entry.Name)
		id := strings.TrimSuffix(entry.Name, suffix)
		switch {
		case entry.Type.IsDir():
			folders = append(folders, entry.Name)
		case suffix == logSuffix:
			logs[id] = sessionLog(project, name)
		case suffix == textSuffix && logs[id] == nil:
			logs[id] = ndjson.Converted(ndjson.SessionLog(project, name), textConverter{})
		}
	}
	var orphans []onefile.File
	for _, id := range folders {
		name := path.Join(transcriptsDir, id, id+logSuffix)
		_, err := project.Modified(name)
		progress()
		if !safeopen.IsMissing(err) { // one that cannot be read says so when it is opened
			logs[id] = sessionLog(project, name)
		}
		if logs[id] == nil {
			agents, err := agentsOf(project, id)
			for _, agent := range agents {
				orphans = append(orphans, onefile.File{ID: agent.id, Storage: ndjson.SessionLog(project, agent.name)})
			}
			unread = append(unread, err)
		}
	}
	var sessions []onefile.File
	for _, id := range slices.Sorted(maps.Keys(logs)) {
		sessions = append(sessions, onefile.File{ID: id, Storage: logs[id]})
	}
	return append(sessions, orphans...), errors.Join(unread...)
}

func sessionLog(root safeopen.Root, name string) ndjson.File {
	return ndjson.File{Root: root, Name: name, IsSessionLog: true, Trailer: trailer{}}
}

// listAgents keeps the last line of an agent's log, which is all that tells its state.
func listAgents(_ safeopen.Root, session onefile.File) ([]onefile.File, error) {
	project := projectOf(session)
	agents, err := agentsOf(project, session.ID)
	var files []onefile.File
	for _, agent := range agents {
		files = append(files, onefile.File{ID: agent.id, Storage: ndjson.File{Root: project, Name: agent.name}})
	}
	return files, err
}

// agentFile is an agent's log, by its name below the project's folder.
type agentFile struct{ id, name string }

func agentsOf(project safeopen.Root, sessionID string) ([]agentFile, error) {
	dir := path.Join(transcriptsDir, sessionID, agentsDir)
	entries, err := store.Optional(project.ReadDir(dir))
	var agents []agentFile
	for _, entry := range entries {
		if id, isLog := strings.CutSuffix(entry.Name, logSuffix); isLog {
			agents = append(agents, agentFile{id, path.Join(dir, entry.Name)})
		}
	}
	return agents, err
}

// projectOf returns the folder of the project that a listed file is in.
func projectOf(file onefile.File) safeopen.Root {
	location := file.Storage.Path()
	return safeopen.Root(location[:strings.LastIndex(location, "/"+transcriptsDir+"/")])
}

// isAgent goes by the path, since an agent's lines are like a session's.
func isAgent(file onefile.File) bool {
	return filepath.Base(filepath.Dir(file.Storage.Path())) == agentsDir
}
