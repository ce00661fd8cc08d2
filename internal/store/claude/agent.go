package claude

import (
	"cmp"
	"path"

	"acpfs/internal/cache"
	"acpfs/internal/event"
	"acpfs/internal/jsonv"
	"acpfs/internal/ndjson"
	"acpfs/internal/store"
)

// agent is a subagent or workflow agent with a log of its own.
type agent struct {
	project      *project
	dir, run, id string
	log          store.Follower
	ends         cache.Derived[uint64, store.AgentInfo]
	journal      *store.SideLog
}

var _ store.Agent = (*agent)(nil)

func (a *agent) ID() string { return a.id }

func (a *agent) SourcePaths() []string { return []string{a.project.root.Path(agentFile(a.dir, a.id))} }

func (a *agent) Transcript() (*store.Transcript, error) {
	return a.log.Get(func() ([]ndjson.Source, error) {
		return []ndjson.Source{{Root: a.project.root, Path: agentFile(a.dir, a.id), Sole: true, LooseEnd: true}}, nil
	}, func() store.Transcript {
		return store.Transcript{Decoder: &decoder{project: a.project}, Heading: "Agent " + a.id, Dir: store.AgentDir(a.run, a.id)}
	})
}

func (a *agent) Info() (store.AgentInfo, error) {
	t, err := a.Transcript()
	if err != nil {
		return store.AgentInfo{}, err
	}
	info, err := a.ends.Get(t.View.Version, func() (store.AgentInfo, error) { return describeAgent(t) })
	meta := store.Sidecar(a.project.root, path.Join(a.dir, agentPrefix+a.id+".meta.json"))
	info.Label = cmp.Or(store.Title(meta.Get("description").Text()), info.Label)
	info.Type, info.Phase = meta.Get("agentType").Copy(), meta.Get("workflowPhase").Copy()
	info.Parent, info.CallID = meta.Get("parentAgentId").Copy(), meta.Get("toolUseId").Copy()
	if meta.Get("finished").True() && info.State == "" {
		info.State = "completed"
	}
	if a.run != "" {
		info.State = cmp.Or(a.journalled(), info.State)
	}
	return info, err
}

// describeAgent takes an agent's label from its task, and its state from its last reply.
func describeAgent(t *store.Transcript) (store.AgentInfo, error) {
	return store.DescribeAgent(t, func(last *store.Record) string {
		switch {
		case last.Events[0].Topic == event.Error:
			return "failed"
		case last.Events[0].Topic == event.Interrupt:
			return "cancelled"
		case last.Line.Get("message", "stop_reason") == `"end_turn"`:
			return "completed"
		}
		return ""
	})
}

// journalled returns how the agent ended, as its workflow run recorded it.
func (a *agent) journalled() string {
	source := ndjson.Source{Root: a.project.root, Path: a.dir + "/journal.jsonl", Sole: true}
	return a.journal.Get(source, func(states map[string]string, entry jsonv.Value) {
		switch id := entry.Get("agentId").Copy(); entry.Get("type").Text() {
		case "result":
			states[id] = "completed"
		case "failed":
			states[id] = "failed"
		}
	})[a.id]
}
