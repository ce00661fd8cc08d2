package onefile

import (
	"acpfs/internal/store"
)

// Embedded is an agent whose whole log is derived from a record of its session's.
type Embedded struct {
	File File
	// Info spares a listing of agents the making of their logs.
	Info store.AgentInfo
}

type embeddedAgent struct {
	*agent
	info store.AgentInfo
}

func (a embeddedAgent) Info() (store.AgentInfo, error) { return a.info, nil }

func (s *session) embeddedAgents() ([]store.Agent, error) {
	found, err := s.store.layout.Embedded(s.file, s)
	var agents []store.Agent
	for _, embedded := range found {
		agents = append(agents, embeddedAgent{s.agentIn(embedded.File), embedded.Info})
	}
	s.agents.Sweep()
	return agents, err
}
