package acpmux

import (
	"cmp"
	"slices"

	"acpfs/internal/cache"
	"acpfs/internal/decode"
	"acpfs/internal/event"
	"acpfs/internal/jsonv"
	"acpfs/internal/store"
	"acpfs/internal/transcript"
)

// A subagent may stream into its parent's log, each update marked with its id. It is
// a trajectory like any other, read from the span of the log that its lines lie in.

// streamedFormat reads one subagent's part of a log.
func (d *decoder) streamedFormat(id jsonv.Text) decode.Format {
	format := d.format()
	format.Decode = func(r *decode.Record, _ decode.Context) { d.decodeStreamed(r, id) }
	format.Processes = nil // the session's transcript has them
	format.Usage = nil
	return format
}

func (d *decoder) decodeStreamed(r *decode.Record, id jsonv.Text) {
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
func decodeOwnChange(r *decode.Record, change jsonv.Value) {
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

type streamedAgent struct {
	session    *session
	id         string // as logged
	name       string // in trajectories/
	span       transcript.Span
	info       store.AgentInfo
	transcript *transcript.Transcript
}

var _ store.Agent = (*streamedAgent)(nil)

func (a *streamedAgent) ID() string { return a.name }

func (a *streamedAgent) SourcePaths() []string { return a.session.SourcePaths() }

func (a *streamedAgent) Transcript() (*transcript.Transcript, error) { return a.transcript, nil }

func (a *streamedAgent) Info() (store.AgentInfo, error) { return a.info, nil }

func (a *streamedAgent) learn(fact agentFact) {
	if a.span.To.Before(fact.span.To) {
		a.span.To = fact.span.To
		a.info.UpdatedAt = fact.last
	}
	a.info.Label = cmp.Or(fact.label, a.info.Label)
	a.info.State = cmp.Or(fact.state, a.info.State)
	a.info.CallID = cmp.Or(a.info.CallID, fact.callID)
}

func (s *session) streamedAgents() ([]*streamedAgent, error) {
	t, err := s.Transcript()
	if err != nil || t.LacksAgents() {
		return nil, err
	}
	type agentsKey struct{}
	const agentCost = 512
	return cache.Load(t.Current(), agentsKey{}, func() ([]*streamedAgent, int, error) {
		facts, err := transcript.Gather(t, &agentFacts)
		d := s.decoder()
		facts = slices.DeleteFunc(facts, func(fact agentFact) bool { return d.isOwnThread(fact.id) })
		agents := agentsIn(facts)
		for _, a := range agents {
			a.session = s
			a.transcript = t.Within(a.span, store.AgentShape("", a.name, d.streamedFormat(jsonv.Escape(a.id))))
		}
		return agents, agentCost * len(agents), err
	})
}

// agentsIn returns the agents that facts tell of, in the order of their starts.
func agentsIn(facts []agentFact) []*streamedAgent {
	isWorkflow := map[string]bool{} // a workflow's agents never stream
	for _, fact := range facts {
		if fact.isWorkflow {
			isWorkflow[fact.id] = true
		}
	}
	var agents []*streamedAgent
	byID := map[string]*streamedAgent{}
	isTaken := map[string]bool{}
	for _, fact := range facts {
		if isWorkflow[fact.id] {
			continue
		}
		a := byID[fact.id]
		if a == nil {
			name := lastPart(fact.id)
			if isTaken[name] {
				name = store.PathName("/" + fact.id)
			}
			isTaken[name] = true
			a = &streamedAgent{id: fact.id, name: name, span: fact.span, info: store.AgentInfo{StartedAt: fact.first}}
			byID[fact.id] = a
			agents = append(agents, a)
		}
		a.learn(fact)
		if parent := byID[fact.parent]; parent != nil {
			a.info.Parent = parent.name
		}
	}
	return agents
}
