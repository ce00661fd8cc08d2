package gemini

import (
	"cmp"
	"slices"

	"acpfs/internal/event"
	"acpfs/internal/store"
)

// delegation is a call that has run an agent. The log names the agent only once it has ended, and
// before 0.39 not at all.
type delegation struct {
	Agent, AgentType, CallID string
	Start, End               event.Time
}

// agentResult starts the result of an old release's call, which is named after the agent's type.
const agentResult = "Subagent '"

var delegations = &store.Extractor[delegation]{
	Hints: store.Hints("agentId", agentResult),
	Extract: func(found []delegation, r *store.Record, _ store.Context) []delegation {
		l := lineOf(r.Members())
		for _, c := range callsOf(&l) {
			var result event.Event
			readResponse(&result, &c)
			if c.agent == "" && !result.Text.HasPrefix(agentResult) {
				continue
			}
			found = append(found, delegation{
				Agent:     c.agent.Clone().Plain(),
				AgentType: cmp.Or(c.args.Get("agent_name").Copy(), c.name.Clone().Plain()),
				CallID:    c.id.Clone().Plain(),
				Start:     l.at,
				End:       c.at,
			})
		}
		return found
	},
}

func describeAgent(info *store.AgentInfo, id string, session *store.Snapshot) error {
	all, err := store.Gather(session, delegations)
	if d, isKnown := delegationOf(id, info.StartedAt, all); isKnown {
		info.Type = d.AgentType
		info.CallID = d.CallID
	}
	return err
}

// delegationOf returns the call that names an agent, or else the only one that was running when it started.
func delegationOf(id string, start event.Time, all []delegation) (found delegation, isKnown bool) {
	var running []delegation
	for _, d := range slices.Backward(all) {
		if d.Agent == id {
			return d, true
		}
		if d.Agent == "" && d.Start <= start && start <= d.End && !slices.Contains(running, d) {
			running = append(running, d)
		}
	}
	if len(running) != 1 {
		return found, false
	}
	return running[0], true
}
