package store

import (
	"cmp"
	"io/fs"
	"maps"
	"slices"
	"strings"

	"acpfs/internal/event"
	"acpfs/safeopen"
)

// Agent is a subagent or a workflow's agent.
type Agent struct {
	Log
	ID   string
	Info func() (AgentInfo, error)

	// The rest may be left out.

	// IsUnlisted marks an agent that the client runs for itself, for instance to guess the next
	// prompt. Its tokens count, but trajectories/ does not list it.
	IsUnlisted bool
	// Location tells apart the agents that share an id, where SourcePaths may be empty.
	Location string
	// LastTime returns Info's UpdatedAt, where the rest of Info costs far more.
	LastTime func() event.Time
}

// AgentInfo describes an agent. What its store does not record is empty.
type AgentInfo struct {
	Label, Type, State, Phase string
	Parent                    string // the id of the agent that started this one, if any did
	CallID                    string // of the tool call that did
	StartedAt, UpdatedAt      event.Time
}

// UpdatedAt returns the time of the agent's newest record, or 0.
func (a *Agent) UpdatedAt() event.Time {
	if a.LastTime != nil {
		return a.LastTime()
	}
	info, _ := a.Info()
	return info.UpdatedAt
}

// Runs returns the ids of the session's workflow runs.
func (s *Session) Runs() ([]string, error) {
	if s.ListRuns == nil {
		return nil, nil
	}
	return s.ListRuns()
}

// Agents returns the agents that trajectories/ lists: a run's, or with "" those of no run.
func (s *Session) Agents(run string) ([]*Agent, error) {
	withLogs, err := s.AgentsWithLogs(run)
	agents := slices.DeleteFunc(withLogs, func(agent *Agent) bool { return agent.IsUnlisted })
	if run != "" || s.ListInline == nil {
		return agents, err
	}
	inline, inlineErr := s.ListInline()
	hasLog := map[string]bool{}
	for _, agent := range agents {
		hasLog[agent.ID] = true
	}
	for _, agent := range inline {
		if !hasLog[agent.ID] {
			agents = append(agents, agent)
		}
	}
	return agents, cmp.Or(err, inlineErr)
}

// AgentsWithLogs is ListAgents for any session. The caller owns the slice.
func (s *Session) AgentsWithLogs(run string) ([]*Agent, error) {
	if s.ListAgents == nil || run != "" && s.ListRuns == nil {
		return nil, nil
	}
	return s.ListAgents(run)
}

// Agent finds one agent of a run, or with "" one of no run.
func (s *Session) Agent(run, id string) (*Agent, error) {
	if run != "" && s.ListRuns == nil {
		return nil, fs.ErrNotExist
	}
	if s.FindAgent != nil {
		return s.FindAgent(run, id)
	}
	agents, err := s.Agents(run)
	return PickAgent(agents, id, err)
}

// AgentsByDir returns the agents of all runs that have logs of their own, unlisted ones too, by
// their AgentDir. It does not read the session's log. Beside an error it returns what it found.
func (s *Session) AgentsByDir() (map[string]*Agent, error) {
	runs, failure := s.Runs()
	byDir := map[string]*Agent{}
	for _, run := range slices.Insert(runs, 0, "") {
		agents, err := s.AgentsWithLogs(run)
		failure = cmp.Or(failure, err)
		for _, agent := range agents {
			byDir[AgentDir(run, agent.ID)] = agent
		}
	}
	return byDir, failure
}

// ListedByDir is AgentsByDir without the unlisted agents.
func (s *Session) ListedByDir() (map[string]*Agent, error) {
	byDir, err := s.AgentsByDir()
	maps.DeleteFunc(byDir, func(_ string, agent *Agent) bool { return agent.IsUnlisted })
	return byDir, err
}

// IsRunID reports whether name can be a workflow run's id.
func IsRunID(name string) bool {
	id, ok := strings.CutPrefix(name, "wf_")
	return ok && safeopen.IsPlainName(id)
}

// AgentDir returns a trajectory's directory, relative to its session's.
func AgentDir(run, id string) string {
	if run != "" {
		id = run + "/" + id
	}
	return "trajectories/" + id + "/"
}

// PickAgent returns the agent with this id from a listing that may have failed with err.
func PickAgent(agents []*Agent, id string, err error) (*Agent, error) {
	for _, agent := range agents {
		if agent.ID == id {
			return agent, nil
		}
	}
	return nil, cmp.Or(err, fs.ErrNotExist)
}
