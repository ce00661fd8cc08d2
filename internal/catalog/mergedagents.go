package catalog

import (
	"cmp"
	"io/fs"
	"slices"
	"strings"

	"acpfs/internal/event"
	"acpfs/internal/log/transcript"
	"acpfs/internal/store"
	"acpfs/safeopen"
)

func (m *merged) listRuns() ([]string, error) { return store.RunsOf(slices.Values(m.all())) }

// listInline asks only the longest copy, whose log has every line of the others.
func (m *merged) listInline() ([]*store.Agent, error) {
	if list := m.longest().ListInline; list != nil {
		return list()
	}
	return nil, nil
}

func (m *merged) listAgents(run string) ([]*store.Agent, error) {
	var ids []string
	var failure error
	byID := map[string][]*store.Agent{}
	for _, session := range m.longestFirst() {
		agents, err := session.AgentsWithLogs(run)
		failure = cmp.Or(failure, err)
		for _, agent := range agents {
			if byID[agent.ID] == nil {
				ids = append(ids, agent.ID)
			}
			byID[agent.ID] = append(byID[agent.ID], agent)
		}
	}
	var all []*store.Agent
	for _, id := range ids {
		all = append(all, m.joinAgents(run, byID[id])...)
	}
	return all, failure
}

func (m *merged) findAgent(run, id string) (*store.Agent, error) {
	var found []*store.Agent
	var inline *store.Agent // as in a listing, it stands only if no copy has a log of the agent's own
	var failure error
	for _, session := range m.longestFirst() {
		agent, err := session.Agent(run, id)
		switch {
		case err == nil && isWithinLog(agent):
			inline = cmp.Or(inline, agent)
		case err == nil:
			found = append(found, agent)
		case !safeopen.IsMissing(err):
			failure = cmp.Or(failure, err)
		}
	}
	switch {
	case found != nil:
		return m.joinAgents(run, found)[0], nil
	case inline != nil:
		return inline, nil
	case strings.Contains(id, rivalMark):
		agents, err := m.listAgents(run)
		return store.PickAgent(agents, id, err)
	}
	return nil, cmp.Or(failure, fs.ErrNotExist)
}

func isWithinLog(agent *store.Agent) bool {
	t, err := agent.Transcript()
	return err == nil && t.IsWithin()
}

// Two copies of a session may each have an agent a1, with logs that differ. The second is then
// named a1-copy-<hash>, with rivalMark in the middle.
const rivalMark = "-copy-"

// joinAgents returns the agents that the logs of one id make. The first has the id.
func (m *merged) joinAgents(run string, agents []*store.Agent) []*store.Agent {
	_, wasMerged := m.agents.Load(mergedAgentKey{run, agents[0].ID})
	if len(agents) == 1 && !wasMerged {
		return agents
	}
	var joined []*store.Agent
	for i, set := range copySets(agents, compare[*store.Agent]) {
		id := agents[0].ID
		if i > 0 {
			id += rivalMark + pathHash(locationOf(set.all[0]))
		}
		key := mergedAgentKey{run, id}
		known, _ := m.agents.LoadOrStore(key, mergeAgents(key, set.all))
		merged := known.(*mergedAgent)
		merged.set(set.all)
		joined = append(joined, &merged.agent)
	}
	return joined
}

type mergedAgentKey struct{ run, id string }

// mergedAgent is an agent that several copies of a session have.
type mergedAgent struct {
	copies[*store.Agent]
	agent store.Agent
}

func mergeAgents(key mergedAgentKey, agents []*store.Agent) *mergedAgent {
	a := new(mergedAgent)
	a.set(agents)
	rename := func(shape *transcript.Shape) {
		if key.id != agents[0].ID {
			*shape = store.Owner{ID: key.id, IsAgent: true, Run: key.run}.Shape(shape.Format)
		}
	}
	a.agent = store.Agent{
		ID: key.id,
		Log: store.Log{
			Current:     func() (*store.Snapshot, error) { return a.follow(rename) },
			SourcePaths: func() []string { return a.longest().SourcePaths() },
		},
		Info:       func() (store.AgentInfo, error) { return a.longest().Info() },
		LastTime:   func() event.Time { return a.longest().UpdatedAt() },
		IsUnlisted: agents[0].IsUnlisted,
	}
	return a
}

func locationOf(agent *store.Agent) string {
	return cmp.Or(agent.Location, strings.Join(agent.SourcePaths(), "\n"))
}
