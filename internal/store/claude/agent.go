package claude

import (
	"cmp"
	"path"

	"acpfs/internal/base/jsonv"
	"acpfs/internal/event"
	"acpfs/internal/store"
)

// agent is a subagent or workflow agent with a log of its own.
type agent struct {
	session      *session
	project      *project
	dir, run, id string
	journal      *store.SideLog
}

func (a *agent) SourcePaths() []string { return []string{a.project.root.Path(agentFile(a.dir, a.id))} }

func (a *agent) current() (*store.Snapshot, error) {
	file := store.LogFile{Root: a.project.root, Name: agentFile(a.dir, a.id)}
	whose := store.Owner{ID: a.id, IsAgent: true, Run: a.run}
	format := func() store.Format { return a.project.format(owner{isAgent: true}) }
	return a.session.followers().agent(file.Name).Follow(a.project.engine, whose, file, format)
}

func (a *agent) Info() (store.AgentInfo, error) {
	info, err := store.DescribeAgent(a.current, endsTurn)
	meta := store.Sidecar(a.project.root, path.Join(a.dir, agentPrefix+a.id+".meta.json"))
	info.Label = cmp.Or(store.Title(meta.Get("description").Text()), info.Label)
	info.Type = meta.Get("agentType").Copy()
	info.Phase = meta.Get("workflowPhase").Copy()
	info.Parent = meta.Get("parentAgentId").Copy()
	info.CallID = meta.Get("toolUseId").Copy()
	if meta.Get("finished").True() && info.State == "" {
		info.State = "completed"
	}
	if a.run != "" {
		info.State = cmp.Or(a.journalled(), info.State)
	} else if info.State == "" {
		info.State = a.session.outcomeOf(a.id, info.UpdatedAt)
	}
	return info, err
}

// lastTime avoids Info, which may read the whole of the session's log to learn the agent's state.
func (a *agent) lastTime() event.Time {
	info, _ := store.DescribeAgent(a.current, endsTurn)
	return info.UpdatedAt
}

func endsTurn(last *store.Record) bool {
	return last.Line.Get("message", "stop_reason") == `"end_turn"`
}

// journalled returns how the agent ended, as its workflow run recorded it.
func (a *agent) journalled() string {
	file := store.LogFile{Root: a.project.root, Name: a.dir + "/journal.jsonl"}
	byAgent := a.journal.Get(a.project.engine, file, func(byAgent map[string]string, entry jsonv.Value) {
		id := entry.Get("agentId").Copy()
		switch entry.Get("type").Text() {
		case "result":
			byAgent[id] = "completed"
		case "failed":
			byAgent[id] = "failed"
		}
	})
	return byAgent[a.id]
}
