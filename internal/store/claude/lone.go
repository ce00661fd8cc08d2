package claude

import (
	"cmp"

	"acpfs/internal/base/jsonv"
	"acpfs/internal/store"
)

// isOfTranscript is false for the lines of a workflow's journal, which also name a session.
func isOfTranscript(object jsonv.Value) bool {
	l := parseLine(object)
	return isRecord(object) && (l.isInChain() || l.kind == "summary" || l.kind == "file-history-snapshot")
}

func openFile(file *store.LoneFile, engine *store.Engine) store.Store {
	empty := &claudeStore{engine: engine, root: store.Nowhere, folders: store.Nowhere}
	folder := empty.project("")
	if id := loneAgentID(file); id != "" {
		return openAgentFile(file, id, folder)
	}
	// A resumed session's log may start with lines that have an earlier session's id.
	id := cmp.Or(store.First(file.Tail, "sessionId"), store.First(file.Head, "sessionId"))
	s := empty.session(folder, file.SessionID(id))
	s.log = file.Storage
	s.isLone = true
	return file.Only(&s.exported)
}

// loneAgentID returns "" unless the file is a subagent's.
func loneAgentID(file *store.LoneFile) string {
	for _, record := range file.Head {
		l := parseLine(record)
		if l.isInChain() && l.sidechain {
			return record.Get("agentId").Copy()
		}
		if l.isInChain() {
			break
		}
	}
	return ""
}

// openAgentFile shows a subagent as a session. Its lines have its parent's session id, which it must not take.
func openAgentFile(file *store.LoneFile, id string, folder *project) store.Store {
	alone := store.Kind{
		Format: func(store.File) store.Format { return folder.format(owner{isAgent: true}) },
		Describe: func(info *store.Info, _ store.File, _ *store.Snapshot) error {
			info.Cwd = store.First(file.Head, "cwd")
			info.Branch = store.First(file.Head, "gitBranch")
			return nil
		},
	}
	return file.OpenAs(alone, folder.engine, agentPrefix+id)
}
