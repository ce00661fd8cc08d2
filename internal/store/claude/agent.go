package claude

import (
	"cmp"
	"path"

	"acpfs/internal/base/jsonv"
	"acpfs/internal/event"
	"acpfs/internal/log/decode"
	"acpfs/internal/log/ndjson"
	"acpfs/internal/log/transcript"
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

func (a *agent) Transcript() (*transcript.Transcript, error) {
	file := ndjson.File{Root: a.project.root, Name: agentFile(a.dir, a.id)}
	return a.session.followers().agent(file.Name).GetFile(a.project.engine, file, func() transcript.Shape {
		return store.AgentShape(a.run, a.id, a.project.format(owner{isAgent: true}))
	})
}

func (a *agent) Info() (store.AgentInfo, error) {
	t, err := a.Transcript()
	if err != nil {
		return store.AgentInfo{}, err
	}
	info, err := describeAgent(t)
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
	t, err := a.Transcript()
	if err != nil {
		return 0
	}
	info, _ := describeAgent(t)
	return info.UpdatedAt
}

// describeAgent takes an agent's label from its task, and its state from its last reply.
func describeAgent(t *transcript.Transcript) (store.AgentInfo, error) {
	ends, err := store.ReadEnds(t, func(last *decode.Record) bool {
		return last.Line.Get("message", "stop_reason") == `"end_turn"`
	})
	return ends.AgentInfo(), err
}

// journalled returns how the agent ended, as its workflow run recorded it.
func (a *agent) journalled() string {
	file := ndjson.File{Root: a.project.root, Name: a.dir + "/journal.jsonl"}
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
