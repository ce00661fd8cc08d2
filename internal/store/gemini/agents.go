package gemini

import (
	"acpfs/internal/store"
)

// delegation is a call that has run an agent. The log names the agent only once it has ended.
type delegation struct{ Agent, AgentType, CallID string }

var delegations = &store.Extractor[delegation]{
	Hints: store.Hints("agentId"),
	Extract: func(found []delegation, r *store.Record, _ store.Context) []delegation {
		l := lineOf(r.Members())
		for _, c := range callsOf(&l) {
			if c.agent == "" {
				continue
			}
			found = append(found, delegation{
				Agent:     c.agent.Clone().Plain(),
				AgentType: c.args.Get("agent_name").Copy(),
				CallID:    c.id.Clone().Plain(),
			})
		}
		return found
	},
}

func describeAgent(info *store.AgentInfo, id string, session *store.Snapshot) error {
	all, err := store.Gather(session, delegations)
	for _, d := range all {
		if d.Agent == id {
			info.Type = d.AgentType
			info.CallID = d.CallID
		}
	}
	return err
}
