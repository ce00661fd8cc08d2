package gemini

import (
	"acpfs/internal/decode"
	"acpfs/internal/store"
	"acpfs/internal/transcript"
)

// delegation is a call that has run an agent. The log names the agent only once it has ended.
type delegation struct{ agent, agentType, callID string }

var delegations = &decode.Extractor[delegation]{
	Hints: decode.Hints("agentId"),
	Extract: func(found []delegation, r *decode.Record, _ decode.Context) []delegation {
		l := lineOf(r.Members())
		for _, c := range callsOf(&l) {
			if c.agent == "" {
				continue
			}
			found = append(found, delegation{
				agent:     c.agent.Clone().Plain(),
				agentType: c.args.Get("agent_name").Copy(),
				callID:    c.id.Clone().Plain(),
			})
		}
		return found
	},
}

func describeAgent(info *store.AgentInfo, id string, session *transcript.Transcript) error {
	all, err := transcript.Gather(session, delegations)
	for _, d := range all {
		if d.agent == id {
			info.Type = d.agentType
			info.CallID = d.callID
		}
	}
	return err
}
