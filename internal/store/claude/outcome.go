package claude

import (
	"cmp"
	"strings"

	"acpfs/internal/event"
	"acpfs/internal/store"
)

// outcome is what a session's log says of an agent's end. Some releases log an agent's last
// reply with no stop reason, so its own log does not show that no more will come.
type outcome struct {
	Agent, State string
	At           event.Time
}

// agentStates has the state of an agent for each status of a task that has ended.
var agentStates = map[string]string{
	"completed": "completed",
	"failed":    "failed",
	"killed":    "cancelled",
	"stopped":   "cancelled",
}

var outcomes = &store.Extractor[outcome]{
	Hints:   store.Hints("totalDurationMs", "retrieval_status", "-notification"),
	Extract: extractOutcomes,
}

func extractOutcomes(found []outcome, r *store.Record, _ store.Context) []outcome {
	l := owner{}.read(r)
	add := func(agent, status string) {
		if state := agentStates[status]; state != "" {
			found = append(found, outcome{Agent: strings.Clone(agent), State: state, At: r.At})
		}
	}
	for _, n := range parseNotifications(notificationsIn(r, &l)) {
		add(n.id, n.status)
	}
	if l.result.Get("retrieval_status") != "" { // the result of polling a task
		add(l.result.Get("task", "task_id").Str(), l.result.Get("task", "status").Str())
	}
	if l.result.Get("totalDurationMs") != "" { // the result of a call that waited for its agent
		for b := range l.blocks {
			agent := cmp.Or(l.result.Get("agentId").Str(), b.id.Plain()) // an inline agent has its call's id
			add(agent, cmp.Or(l.result.Get("status").Str(), "completed"))
		}
	}
	return found
}

// outcomeOf returns how an agent ended, or "". An end from before the agent's last record
// does not count, since a message may have revived it.
func (s *session) outcomeOf(agent string, lastRecord event.Time) string {
	t, err := s.current()
	if err != nil {
		return ""
	}
	last := lastOutcomes(t)[agent]
	if last.At < lastRecord {
		return ""
	}
	return last.State
}

// lastOutcomes returns each agent's last outcome, worked out once for all of them.
func lastOutcomes(t *store.Snapshot) map[string]outcome {
	type outcomesKey struct{}
	byAgent, _ := store.Remember(t, outcomesKey{}, func() (map[string]outcome, int, error) {
		const outcomeCost = 128
		all, err := store.Gather(t, outcomes)
		byAgent := map[string]outcome{}
		for _, o := range all {
			byAgent[o.Agent] = o
		}
		return byAgent, outcomeCost * len(byAgent), err
	})
	return byAgent
}
