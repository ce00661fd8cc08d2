package acpmux

import (
	"cmp"
	"strings"

	"acpfs/internal/base/jsonv"
	"acpfs/internal/event"
	"acpfs/internal/store"
)

// agentChange is what one record says of a subagent or a workflow. Only the first change
// of each says which of the two it is.
type agentChange struct {
	id, parent, run             string
	call, state, label, failure jsonv.Text
	isWorkflow                  bool
}

func parseAgentChange(change jsonv.Value) agentChange {
	run := change.Get("runId").Str()
	return agentChange{
		id:         change.Get("id").Str(),
		parent:     change.Get("parent").Str(),
		run:        run,
		call:       change.Get("toolCallId").Text(),
		state:      change.Get("state").Text(),
		label:      cmp.Or(change.Get("name"), change.Get("task")).Text(),
		failure:    change.Get("error").Text(),
		isWorkflow: change.Get("kind") == `"workflow"` || run != "",
	}
}

// decodeAgentChange ties the call that starts a subagent or a workflow to its trajectory.
func decodeAgentChange(r *store.Record, change agentChange) {
	if change.id == "" {
		return
	}
	name := lastPart(change.id)
	subject := cmp.Or(change.label, jsonv.Text(name))
	news := event.Event{Kind: event.Notice, Topic: event.AgentNews, Title: "Agent", Subject: subject}
	hasEnded := change.state != "" && change.state != "running"
	switch {
	case r.Native.Kind == "subagent_state_update" && hasEnded:
		news.Verb = "ended"
		news.Detail = change.state
		news.Text = change.failure
		r.Add(news)
	case store.IsRunID(change.run):
		call := cmp.Or(change.call, jsonv.Text(name))
		r.Add(event.Event{Kind: event.Update, ID: call, Trajectory: event.RunTrajectory(change.run)})
	case change.isWorkflow: // it has no trajectory until it has a run
	case change.call != "":
		r.Add(event.Event{Kind: event.Update, ID: change.call, Trajectory: event.AgentTrajectory(name)})
	case r.Native.Kind == "subagent_spawned":
		news.Verb = "started"
		news.StartsAgent = true
		news.Trajectory = event.AgentTrajectory(name)
		r.Add(news)
	}
}

// lastPart names a subagent or a process by its id without the session's. For Claude's
// subagents that is the tool call's id.
func lastPart(id string) string { return store.PathName(id[strings.LastIndexByte(id, '/')+1:]) }

// agentFact is a span of the log that concerns one subagent. Its strings are its own.
type agentFact struct {
	ID, Parent, Label, State, CallID string
	IsWorkflow                       bool
	Span                             store.Span
	First, Last                      event.Time
}

var agentFacts = store.Extractor[agentFact]{Hints: store.Hints("subagent"), Extract: extractAgentFacts}

func extractAgentFacts(facts []agentFact, r *store.Record, _ store.Context) []agentFact {
	n, isUpdate := readNotification(r, readEnvelope(r))
	if !isUpdate {
		return facts
	}
	for item := range n.agentChanges().Items() {
		change := parseAgentChange(item)
		if change.id == "" {
			continue
		}
		fact := newAgentFact(change.id, r)
		fact.Parent = strings.Clone(change.parent)
		fact.Label = store.Title(change.label)
		fact.State = strings.Clone(change.state.Plain())
		fact.CallID = strings.Clone(change.call.Plain())
		fact.IsWorkflow = change.isWorkflow
		facts = append(facts, fact)
	}
	owner := n.owner().Plain()
	if owner == "" {
		return facts
	}
	const interleaved = 16 // agents that work at once share one fact each
	for i := len(facts) - 1; i >= max(len(facts)-interleaved, 0); i-- {
		if fact := &facts[i]; fact.ID == owner && !fact.IsWorkflow {
			fact.Span.To = r.Span.To
			fact.Last = r.At
			return facts
		}
	}
	return append(facts, newAgentFact(owner, r))
}

func newAgentFact(id string, r *store.Record) agentFact {
	return agentFact{ID: strings.Clone(id), Span: r.Span, First: r.At, Last: r.At}
}
