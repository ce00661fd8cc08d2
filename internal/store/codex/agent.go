package codex

import (
	"cmp"
	"io/fs"
	"slices"
	"strings"

	"acpfs/internal/base/jsonv"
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
		return &store.Agent{ID: t.id, Log: store.Log{Current: a.current, SourcePaths: t.ownPaths}, Info: a.Info}
	})
}

func (a agent) current() (*store.Snapshot, error) {
	t := a.thread
	sources := func() ([]store.Segment, error) { return t.sources(asAgent, allOfIt) }
	return t.agentLog.FollowSegments(t.store.engine, store.Owner{ID: t.id, IsAgent: true}, sources, t.format)
}

func (a agent) Info() (store.AgentInfo, error) {
	info, err := store.DescribeAgent(a.current, nil)
	h := a.thread.header()
	info.Label = labelOf(h, info.Label)
	info.Type = h.Role
	info.StartedAt = cmp.Or(h.Created, info.StartedAt)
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
	if err != nil {
		return nil, err
	}
	return store.Descendants(t.id, func(parent string) (children []*store.Agent, _ error) {
		for _, child := range family.children[parent] {
			children = append(children, t.store.thread(child).agentOf(t.id))
		}
		return children, nil
	})
}

// findAgent also finds the agents of a fork's source, which its inherited pages name.
func (t *thread) findAgent(_, id string) (*store.Agent, error) {
	if !isUUID(id) {
		return nil, fs.ErrNotExist
	}
	sourceOf := func(id string) string { return t.store.thread(threadKey{id: id}).header().ForkOf }
	lineage := slices.Collect(store.Lineage(t.id, sourceOf))
	child := t.store.thread(threadKey{id: strings.Clone(id)})
	ancestor := child.header().Parent
	for depth := 0; ancestor != "" && depth < store.MaxDepth; depth++ {
		if slices.Contains(lineage, ancestor) {
			return child.agentOf(ancestor), nil
		}
		ancestor = t.store.thread(threadKey{id: ancestor}).header().Parent
	}
	return nil, fs.ErrNotExist
}
