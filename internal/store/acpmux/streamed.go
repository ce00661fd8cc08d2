package acpmux

import (
	"cmp"
	"strings"

	"acpfs/internal/cache"
	"acpfs/internal/event"
	"acpfs/internal/jsonv"
	"acpfs/internal/ndjson"
	"acpfs/internal/store"
)

// A subagent may stream into its parent's log, each update marked with its id. It is
// a trajectory like any other, read from the stretch of the log that its lines span.

// streamedName is a subagent's name in trajectories/: for Claude's, the tool call's id.
func streamedName(id string) string { return store.PathName(id[strings.LastIndexByte(id, '/')+1:]) }

// decodeAgents ties the calls that start subagents and workflows to their trajectories.
// Only the first change of each says which of the two it is.
func decodeAgents(r *store.Record, changes jsonv.Value, c *store.Context) {
	for change := range changes.Items() {
		id, call, state := change.Get("id").Str(), change.Get("toolCallId").Text(), change.Get("state").Text()
		label, run := cmp.Or(change.Get("name"), change.Get("task")).Text(), change.Get("runId").Str()
		name, isWorkflow := streamedName(id), change.Get("kind") == `"workflow"` || run != ""
		if c.Want == store.WantAgents && id != "" {
			r.Agents = append(r.Agents, event.AgentChange{ID: strings.Clone(id), Parent: change.Get("parent").Copy(), Workflow: isWorkflow,
				Label: store.Title(label), State: strings.Clone(state.Plain()), CallID: strings.Clone(call.Plain())})
		}
		news := event.Event{Kind: event.Notice, Topic: event.AgentNews, Title: "Agent", Subject: cmp.Or(label, jsonv.Text(name))}
		switch {
		case id == "":
		case r.Native.Kind == "subagent_state_update" && state != "" && state != "running":
			news.Verb, news.Detail, news.Text = "ended", state, change.Get("error").Text()
			r.Add(news)
		case store.IsRunID(run):
			r.Add(event.Event{Kind: event.Update, ID: cmp.Or(call, jsonv.Text(name)), Trajectory: event.RunTrajectory(run)})
		case isWorkflow:
		case call != "":
			r.Add(event.Event{Kind: event.Update, ID: call, Trajectory: event.AgentTrajectory(name)})
		case r.Native.Kind == "subagent_spawned":
			news.Verb, news.StartsAgent, news.Trajectory = "started", true, event.AgentTrajectory(name)
			r.Add(news)
		}
	}
}

// decodeTask makes the record that spawns an agent its first prompt.
func decodeTask(r *store.Record, id jsonv.Text, changes jsonv.Value) {
	for change := range changes.Items() {
		task := cmp.Or(change.Get("prompt").Text(), change.Get("task").Text())
		if change.Get("id").Text() == id && task != "" && (r.Native.Kind == "subagent_spawned" || r.Native.Kind == "tool_call") {
			r.Native = event.Native{}
			r.Add(event.Event{Kind: event.Prompt, Text: task})
		} else if change.Get("id").Text() == id && r.Native.Kind == "subagent_state_update" {
			r.Add(event.Event{Kind: event.TurnEnd})
		}
	}
}

// fact is a stretch of the log that concerns one subagent, or a record of a fork.
type fact struct {
	event.AgentChange
	span        ndjson.Span
	first, last event.Time
	fork        jsonv.Text // the record's kind
	message     string
}

func collectFacts(facts []fact, r *store.Record) []fact {
	if kind := r.Native.Kind; r.Native.Dir == "mux" && (kind == "forked" || kind == "fork_child") {
		return append(facts, fact{fork: kind.Clone(), message: strings.Clone(string(r.Line.Get("msg")))})
	}
	for _, change := range r.Agents {
		facts = append(facts, fact{AgentChange: change, span: r.Span, first: r.At, last: r.At})
	}
	owner := r.Native.Params.Get("_meta", "acpmux", "subagent").Str()
	if owner == "" || !r.Native.Shown {
		return facts
	}
	const interleaved = 16 // agents that work at once share one fact each
	for i := len(facts) - 1; i >= max(len(facts)-interleaved, 0); i-- {
		if facts[i].ID == owner && !facts[i].Workflow {
			facts[i].span.To, facts[i].last = r.Span.To, r.At
			return facts
		}
	}
	return append(facts, fact{AgentChange: event.AgentChange{ID: strings.Clone(owner)}, span: r.Span, first: r.At, last: r.At})
}

func (s *session) facts() ([]fact, *store.Transcript, error) {
	t, err := s.Transcript()
	if err != nil {
		return nil, nil, err
	}
	facts, err := store.Gather(t, store.WantAgents, "agents", 256, collectFacts)
	return facts, t, err
}

type streamedAgent struct {
	session    *session
	name       string
	info       store.AgentInfo
	transcript *store.Transcript
}

var _ store.Agent = (*streamedAgent)(nil)

func (a *streamedAgent) ID() string { return a.name }

func (a *streamedAgent) SourcePaths() []string { return a.session.SourcePaths() }

func (a *streamedAgent) Transcript() (*store.Transcript, error) { return a.transcript, nil }

func (a *streamedAgent) Info() (store.AgentInfo, error) { return a.info, nil }

func (s *session) streamedAgents() ([]store.Agent, error) {
	t, err := s.Transcript()
	if err != nil {
		return nil, err
	}
	type key struct{ version uint64 }
	return cache.Load(cache.Tables, key{t.View.Version}, func() (agents []store.Agent, _ int, _ error) {
		facts, t, err := s.facts()
		byID, names, workflows := map[string]*streamedAgent{}, map[string]bool{}, map[string]bool{}
		for _, f := range facts { // a workflow's agents never stream
			workflows[f.ID] = workflows[f.ID] || f.Workflow
		}
		for _, f := range facts {
			a := byID[f.ID]
			if f.fork != "" || workflows[f.ID] {
				continue
			} else if a == nil {
				a = &streamedAgent{session: s, name: streamedName(f.ID), info: store.AgentInfo{StartedAt: f.first}}
				if names[a.name] {
					a.name = store.PathName("/" + f.ID)
				}
				a.transcript = &store.Transcript{View: t.View, Decoder: decoder{only: jsonv.Escape(f.ID)},
					Heading: "Agent " + a.name, Dir: store.AgentDir("", a.name), Within: new(f.span), Repeats: true}
				agents, byID[f.ID], names[a.name] = append(agents, a), a, true
			}
			if a.transcript.Within.To.Before(f.span.To) {
				a.transcript.Within.To, a.info.UpdatedAt = f.span.To, f.last
			}
			a.info.Label, a.info.State, a.info.CallID = cmp.Or(f.Label, a.info.Label), cmp.Or(f.State, a.info.State), cmp.Or(a.info.CallID, f.CallID)
			if parent := byID[f.Parent]; parent != nil {
				a.info.Parent = parent.name
			}
		}
		return agents, 512 * len(agents), err
	})
}
