package claude

import (
	"cmp"
	"slices"
	"strings"

	"acpfs/internal/store"
)

// inlineAgents returns the agents whose lines are in the session's own log: as sidechains in
// release 1.0, and later as progress lines.
func (s *session) inlineAgents(current store.Current) ([]*store.Agent, error) {
	found, t, err := readEnds(current)
	if err != nil {
		return nil, err
	}
	find := s.findInProgress
	if strings.HasPrefix(found.Release, "1.") {
		find = s.findChains
	} else if found.LacksProgress {
		return nil, nil
	}
	agents, err := store.InlineAgents(t, func() []string { return []string{s.Location()} }, find)
	if found.ForkOf == "" {
		return agents, err
	}
	// A fork has copied the progress lines of its source's agents, whose own logs are the better record.
	hasLog := func(agent *store.Agent) bool { return s.agentInLineage("", agent.ID) != nil }
	return slices.DeleteFunc(slices.Clone(agents), hasLog), err
}

// inlineDescriber completes what an agent's call has said of it.
func (s *session) inlineDescriber(id string) func(*store.AgentInfo, *store.Snapshot) error {
	return func(info *store.AgentInfo, own *store.Snapshot) error {
		ends, err := own.Ends(endsTurn)
		info.Label = cmp.Or(info.Label, ends.Prompt)
		info.StartedAt = cmp.Or(info.StartedAt, ends.StartedAt)
		info.UpdatedAt = cmp.Or(info.UpdatedAt, ends.UpdatedAt)
		info.State = ends.State
		if info.State == "" {
			info.State = s.outcomeOf(id, info.UpdatedAt)
		}
		return err
	}
}
