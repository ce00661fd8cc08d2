// Package trajectories finds a session's agents: its subagents, and the agents of its
// workflow runs. An agent's transcript is paged by the same code as a session's.
//
// Names come from the user, so they are checked here before any store makes a path of
// them. Finding an agent by id lists nothing.
package trajectories

import (
	"io/fs"
	"slices"

	"acpfs/internal/store"
	"acpfs/safeopen"
)

// Trajectory is an agent, and the run that it belongs to, if any.
type Trajectory struct {
	*store.Agent
	Run string
}

// Dir returns the trajectory's directory, relative to its session's.
func (t Trajectory) Dir() string { return store.AgentDir(t.Run, t.ID) }

// Find returns an agent of a run, or with "" one of no run.
func Find(session *store.Session, run, id string) (Trajectory, error) {
	if !safeopen.IsPlainName(id) || run != "" && !store.IsRunID(run) {
		return Trajectory{}, fs.ErrNotExist
	}
	agent, err := session.Agent(run, id)
	return Trajectory{agent, run}, err
}

// HasRun reports whether the session has a workflow run.
func HasRun(session *store.Session, run string) (bool, error) {
	if !store.IsRunID(run) {
		return false, nil
	}
	runs, err := session.Runs()
	return slices.Contains(runs, run), err
}

// All returns every agent of a session, those of no run first.
func All(session *store.Session) ([]Trajectory, error) {
	runs, err := session.Runs()
	if err != nil {
		return nil, err
	}
	var all []Trajectory
	for _, run := range slices.Insert(runs, 0, "") {
		agents, err := session.Agents(run)
		if err != nil {
			return nil, err
		}
		for _, agent := range agents {
			all = append(all, Trajectory{agent, run})
		}
	}
	return all, nil
}
