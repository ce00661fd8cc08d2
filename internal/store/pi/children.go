package pi

import (
	"cmp"
	"path"
	"strings"

	"acpfs/internal/base/jsonv"
	"acpfs/internal/store"
)

// The pi-subagents extension gives each agent a log of its own, which it calls a child. Beside the
// parent's NAME.jsonl lie
//
//	NAME/7a9bb1eb/run-0/session.jsonl                            the first child of the run 7a9bb1eb
//	NAME/7a9bb1eb/run-0/session/51c0ffee/run-0/session.jsonl     a child of that child
//	NAME/forks/2026-09-21T10-00-03-000Z_ID.jsonl                 one that starts with a copy of its parent

const (
	forksDir = "forks"
	// artifactsDir has, among other things, each child's replies again in another form.
	artifactsDir = "subagent-artifacts"
	childStem    = "session"
)

// childID names a child by its log's path below NAME, as in "7a9bb1eb-run-0". It returns "" for any other file.
func childID(name string) string {
	name, isLog := strings.CutSuffix(name, ".jsonl")
	if !isLog {
		return ""
	}
	var parts []string
	for part := range strings.SplitSeq(strings.TrimSuffix(name, "/"+childStem), "/") {
		if part == artifactsDir {
			return ""
		}
		id, isDated := store.IDIn(startTime+"{id}", part)
		if isDated {
			part = store.ShortID(id)
		}
		parts = append(parts, part)
	}
	return store.PathName(strings.Join(parts, "-"))
}

// childAt reads the absolute path by which a result names a child's log. It returns NAME and the child's
// id, or nothing if the extension was told to keep its logs elsewhere.
func childAt(sessionFile jsonv.Text) (folder, id string) {
	parts := strings.Split(strings.ReplaceAll(sessionFile.Clone().Plain(), `\`, "/"), "/")
	for i, part := range parts[:len(parts)-1] {
		if _, isDated := store.IDIn(startTime+"{id}", part); isDated {
			return part, childID(path.Join(parts[i+1:]...))
		}
	}
	return "", ""
}

func isForkedChild(file store.File) bool {
	return file.IsAgent && path.Base(path.Dir(file.Name)) == forksDir
}

// childRun is what a parent's log says of a child.
type childRun struct {
	ID   string
	Info store.AgentInfo
}

var childRuns = &store.Extractor[childRun]{
	Hints: store.Hints(`"sessionFile"`),
	Extract: func(found []childRun, r *store.Record, _ store.Context) []childRun {
		m := parseMessage(r.Member("message"))
		for run := range runsIn(&m) {
			if _, id := childAt(run.Get("sessionFile").Text()); id != "" {
				child := agent{id: id, callID: m.callID, run: run}
				found = append(found, childRun{id, child.info()})
			}
		}
		return found
	},
}

func describeChild(info *store.AgentInfo, id string, session *store.Snapshot) error {
	info.Label = strings.TrimPrefix(info.Label, "Task: ")
	if end := strings.LastIndex(id, "-"+childStem+"-"); end >= 0 {
		info.Parent = id[:end]
	}
	runs, err := store.Gather(session, childRuns)
	for _, run := range runs {
		if run.ID == id {
			info.Type = run.Info.Type
			info.CallID = cmp.Or(info.CallID, run.Info.CallID)
			info.State = cmp.Or(run.Info.State, info.State)
		}
	}
	return err
}
