package store

import (
	"cmp"
	"maps"
)

// Housekeeper is a Parent whose client also runs agents for itself, which are not listed.
type Housekeeper interface {
	// UnlistedAgents returns those. They belong to no run.
	UnlistedAgents() ([]Agent, error)
}

// Spenders returns, by directory, every agent of a session whose tokens are in a log of its own.
func Spenders(session Session) (map[string]Agent, error) {
	byDir := map[string]Agent{}
	listed, err := AgentsApart(session)
	maps.Copy(byDir, listed)
	housekeeper, hasUnlisted := session.(Housekeeper)
	if !hasUnlisted {
		return byDir, err
	}
	unlisted, unlistedErr := housekeeper.UnlistedAgents()
	for _, agent := range unlisted {
		byDir[AgentDir("", agent.ID())] = agent
	}
	return byDir, cmp.Or(err, unlistedErr)
}
