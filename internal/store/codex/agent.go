package codex

import (
	"cmp"
	"io/fs"
	"slices"
	"strings"

	"acpfs/internal/base/jsonv"
	"acpfs/internal/log/ndjson"
	"acpfs/internal/log/transcript"
	"acpfs/internal/store"
)

// agent is a thread seen as a sub-agent of a session.
type agent struct {
	thread  *thread
	session string
}

func (t *thread) agentOf(session string) *store.Agent {
	return t.asAgent.Get(session, func() *store.Agent {
		a := agent{thread: t, session: session}
		return &store.Agent{ID: t.id, Log: store.Log{Current: a.Transcript, SourcePaths: t.ownPaths}, Info: a.Info}
	})
}

func (a agent) Transcript() (*transcript.Transcript, error) {
	t := a.thread
	sources := func() ([]ndjson.Source, error) { return t.sources(asAgent, allOfIt) }
	return t.agentLog.Get(t.store.engine, sources, func() transcript.Shape {
		return store.AgentShape("", t.id, t.format())
	})
}

func (a agent) Info() (store.AgentInfo, error) {
	log, err := a.Transcript()
	if err != nil {
		return store.AgentInfo{}, err
	}
	ends, err := store.ReadEnds(log, nil)
	h := a.thread.header()
	info := ends.AgentInfo()
	info.Label = labelOf(h, ends.Prompt)
	info.Type = h.Role
	info.StartedAt = cmp.Or(h.Created, ends.StartedAt)
	if h.Parent != a.session {
		info.Parent = h.Parent
	}
	return info, err
}

// labelOf prefers the name that the parent chose, since the task may be ciphertext.
func labelOf(h header, task string) string {
	label := cmp.Or(agentName(h.AgentPath), task)
	if h.Nickname != "" {
		label = h.Nickname + ": " + label
	}
	return store.Title(jsonv.Escape(label))
}

// listAgents returns the thread's sub-agents, at any depth.
func (t *thread) listAgents(string) ([]*store.Agent, error) {
	files, err := t.store.filesWith(t.id, noProgress)
	if err != nil {
		return nil, err
	}
	family, err := t.store.familyIn(files, noProgress)
	var agents []*store.Agent
	queue := slices.Clone(family.children[t.id])
	for len(queue) > 0 {
		child := queue[0]
		agents = append(agents, t.store.thread(child).agentOf(t.id))
		queue = append(queue[1:], family.children[child.id]...)
	}
	return agents, err
}

// findAgent also finds the agents of a fork's source, which its inherited pages name.
func (t *thread) findAgent(_, id string) (*store.Agent, error) {
	if !isUUID(id) {
		return nil, fs.ErrNotExist
	}
	lineage := t.lineage()
	child := t.store.thread(threadKey{id: strings.Clone(id)})
	ancestor := child.header().Parent
	for depth := 0; ancestor != "" && depth < MaxDepth; depth++ {
		if slices.Contains(lineage, ancestor) {
			return child.agentOf(ancestor), nil
		}
		ancestor = t.store.thread(threadKey{id: ancestor}).header().Parent
	}
	return nil, fs.ErrNotExist
}

// lineage returns the thread's id, then that of the thread it was forked from, and so on.
func (t *thread) lineage() []string {
	var ids []string
	id := t.id
	for id != "" && len(ids) <= MaxDepth {
		ids = append(ids, id)
		id = t.store.thread(threadKey{id: id}).header().ForkOf
	}
	return ids
}
