package acpmux

import (
	"cmp"
	"fmt"
	"slices"

	"acpfs/internal/base/jsonv"
	"acpfs/internal/event"
	"acpfs/internal/store"
)

// A subagent may stream into its parent's log, each update marked with its id.

// streamedFormat reads one subagent's part of a log.
func (d *decoder) streamedFormat(id jsonv.Text) store.Format {
	format := d.format()
	format.Decode = func(r *store.Record, _ store.Context) { d.decodeStreamed(r, id) }
	format.Setting = func() string { return fmt.Sprint(*d, id) }
	format.Processes = nil // the session's transcript has them
	format.Usage = nil
	return format
}

func (d *decoder) decodeStreamed(r *store.Record, id jsonv.Text) {
	msg := readEnvelope(r)
	if isDaemonEvent(r) {
		opensTurn := r.Native.Kind == "user_message" && !isSteer(msg) || r.Native.Kind == "turn_started"
		if opensTurn {
			r.Add(event.Event{Kind: event.TurnStart, Resets: true})
		}
		return
	}
	n, isUpdate := readNotification(r, msg)
	if !isUpdate {
		return
	}
	if n.owner() == id {
		d.decodeNotification(r, n)
		return
	}
	for change := range n.agentChanges().Items() {
		if change.Get("id").Text() == id {
			decodeOwnChange(r, change)
		}
	}
}

// decodeOwnChange makes the record that spawns an agent its first message.
func decodeOwnChange(r *store.Record, change jsonv.Value) {
	switch r.Native.Kind {
	case "subagent_spawned", "tool_call":
		if task := cmp.Or(change.Get("prompt").Text(), change.Get("task").Text()); task != "" {
			r.Native = event.Native{}
			r.Add(event.Event{Kind: event.Message, Title: "parent", Text: task})
		}
	case "subagent_state_update":
		r.Add(event.Event{Kind: event.TurnEnd})
	}
}

func (s *session) streamedAgents() ([]*store.Agent, error) {
	t, err := s.current()
	if err != nil {
		return nil, err
	}
	return store.InlineAgents(t, s.SourcePaths, s.findStreamed)
}

// findStreamed returns the agents that stream into the session's log, in the order of their starts.
func (s *session) findStreamed(t *store.Snapshot) ([]store.Inline, error) {
	facts, err := store.Gather(t, &agentFacts)
	d := s.decoder()
	facts = slices.DeleteFunc(facts, func(fact agentFact) bool { return d.isOwnThread(fact.ID) })
	isWorkflow := map[string]bool{} // a workflow's agents never stream
	for _, fact := range facts {
		if fact.IsWorkflow {
			isWorkflow[fact.ID] = true
		}
	}
	var agents []store.Inline
	indexOf := map[string]int{}
	isTaken := map[string]bool{}
	for _, fact := range facts {
		if isWorkflow[fact.ID] {
			continue
		}
		if _, isKnown := indexOf[fact.ID]; !isKnown {
			name := lastPart(fact.ID)
			if isTaken[name] {
				name = store.PathName("/" + fact.ID)
			}
			isTaken[name] = true
			indexOf[fact.ID] = len(agents)
			agents = append(agents, store.Inline{ID: name, Format: d.streamedFormat(jsonv.Escape(fact.ID))})
		}
		news := store.AgentInfo{
			Label: fact.Label, State: fact.State, CallID: fact.CallID, StartedAt: fact.First, UpdatedAt: fact.Last,
		}
		if parent, isKnown := indexOf[fact.Parent]; isKnown {
			news.Parent = agents[parent].ID
		}
		agents[indexOf[fact.ID]].Learn(fact.Span, news)
	}
	return agents, err
}
