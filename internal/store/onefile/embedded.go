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

func (s *session) embeddedAgents() ([]*store.Agent, error) {
	found, err := s.store.layout.Embedded(s.file, &s.exported.Log)
	var agents []*store.Agent
	for _, embedded := range found {
		agent := *s.agentIn(embedded.File)
		agent.Info = func() (store.AgentInfo, error) { return embedded.Info, nil }
		agents = append(agents, &agent)
	}
	s.agents.Sweep()
	return agents, err
}
