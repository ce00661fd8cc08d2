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

func (m *merged) Runs() ([]string, error) {
	var all []string
	var failure error
	for _, session := range m.all() {
		runs, err := store.AsParent(session).Runs()
		all = append(all, runs...)
		failure = cmp.Or(failure, err)
	}
	slices.Sort(all)
	return slices.Compact(all), failure
}

// Agents takes those whose lines are in the log itself from the longest copy, which has them all.
func (m *merged) Agents(run string) ([]store.Agent, error) {
	longest := m.longest()
	return m.gatherAgents(run, func(session store.Session) ([]store.Agent, error) {
		if session == longest {
			return store.AsParent(session).Agents(run)
		}
		return store.AgentsApartIn(store.AsParent(session), run)
	})
}

func (m *merged) AgentsApart() ([]store.Agent, error) {
	return m.gatherAgents("", func(session store.Session) ([]store.Agent, error) {
		return store.AgentsApartIn(store.AsParent(session), "")
	})
}

func (m *merged) UnlistedAgents() ([]store.Agent, error) {
	return m.gatherAgents("", func(session store.Session) ([]store.Agent, error) {
		if housekeeper, hasUnlisted := session.(store.Housekeeper); hasUnlisted {
			return housekeeper.UnlistedAgents()
		}
		return nil, nil
	})
}

// gatherAgents joins the agents that list finds in each copy.
func (m *merged) gatherAgents(run string, list func(store.Session) ([]store.Agent, error)) ([]store.Agent, error) {
	var ids []string
	var failure error
	byID := map[string][]store.Agent{}
	for _, session := range m.longestFirst() {
		agents, err := list(session)
		failure = cmp.Or(failure, err)
		for _, agent := range agents {
			if byID[agent.ID()] == nil {
				ids = append(ids, agent.ID())
			}
			byID[agent.ID()] = append(byID[agent.ID()], agent)
		}
	}
	var all []store.Agent
	for _, id := range ids {
		all = append(all, m.joinAgents(run, byID[id])...)
	}
	return all, failure
}

func (m *merged) Agent(run, id string) (store.Agent, error) {
	var found []store.Agent
	var failure error
	for _, session := range m.longestFirst() {
		agent, err := store.AsParent(session).Agent(run, id)
		switch {
		case err == nil && isWithinLog(agent):
			return agent, nil
		case err == nil:
			found = append(found, agent)
		case !safeopen.IsMissing(err):
			failure = cmp.Or(failure, err)
		}
	}
	switch {
	case found != nil:
		return m.joinAgents(run, found)[0], nil
	case strings.Contains(id, rivalMark):
		agents, err := m.Agents(run)
		return store.PickAgent(agents, id, err)
	}
	return nil, cmp.Or(failure, fs.ErrNotExist)
}

func isWithinLog(agent store.Agent) bool {
	t, err := agent.Transcript()
	return err == nil && t.IsWithin()
}

// rivalMark comes before the hash in the id of an agent whose own id another log has.
const rivalMark = "-copy-"

// joinAgents returns the agents that the logs of one id make. The first has the id.
func (m *merged) joinAgents(run string, agents []store.Agent) []store.Agent {
	_, wasMerged := m.agents.Load(mergedAgentKey{run, agents[0].ID()})
	if len(agents) == 1 && !wasMerged {
		return agents
	}
	var joined []store.Agent
	compareAgents := func(ours, theirs store.Agent) transcript.Relation { return compare(ours, theirs) }
	for i, set := range copySets(agents, compareAgents) {
		id := agents[0].ID()
		if i > 0 {
			id += rivalMark + pathHash(store.LocationOf(set.all[0]))
		}
		agent := &mergedAgent{mergedAgentKey: mergedAgentKey{run, id}}
		agent.set(set.all)
		known, _ := m.agents.LoadOrStore(agent.mergedAgentKey, agent)
		agent = known.(*mergedAgent)
		agent.set(set.all)
		joined = append(joined, agent)
	}
	return joined
}

type mergedAgentKey struct{ run, id string }

// mergedAgent is an agent that several copies of a session have.
type mergedAgent struct {
	mergedAgentKey
	copies[store.Agent]
}

func (a *mergedAgent) ID() string { return a.id }

func (a *mergedAgent) Info() (store.AgentInfo, error) { return a.longest().Info() }

func (a *mergedAgent) UpdatedAt() event.Time { return store.UpdatedAt(a.longest()) }

func (a *mergedAgent) SourcePaths() []string { return a.longest().SourcePaths() }

func (a *mergedAgent) Transcript() (*transcript.Transcript, error) {
	return a.follow(func(shape *transcript.Shape) {
		if a.id != a.all()[0].ID() {
			*shape = store.AgentShape(a.run, a.id, shape.Format)
		}
	})
}
