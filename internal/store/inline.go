package store

import (
	"cmp"

	"acpfs/internal/log/decode"
	"acpfs/internal/log/transcript"
)

// Span is a range of a log's lines. A record has its own.
type Span = transcript.Span

// Inline is an agent whose lines are mixed in with its session's, as Copilot CLI writes them. It gets
// pages like any other agent. Copy its strings: those of a record are reused.
type Inline struct {
	ID   string // a plain name
	Span Span
	// runs are the parts of Span that hold its lines, if AddRun was told of them.
	runs []Span
	// Format gives events for the agent's lines, and none for the others in the span. It has
	// no Processes, since the session's format finds those.
	Format decode.Format
	Info   AgentInfo
	// Describe, if it is set, completes Info when that is asked for.
	Describe func(info *AgentInfo, own *Snapshot) error
	// Bytes is the memory that Format holds, if that is much.
	Bytes int
}

// Learn takes in what another span of the log says of the agent. Spans come in the order of their starts.
func (a *Inline) Learn(span Span, news AgentInfo) {
	if a.Span == (Span{}) {
		a.Span.From = span.From
		a.Info.StartedAt = news.StartedAt
	}
	if a.Span.To.Before(span.To) {
		a.Span.To = span.To
		a.Info.UpdatedAt = news.UpdatedAt
	}
	a.Info.Label = cmp.Or(news.Label, a.Info.Label)
	a.Info.Type = cmp.Or(news.Type, a.Info.Type)
	a.Info.State = cmp.Or(news.State, a.Info.State)
	a.Info.Parent = cmp.Or(news.Parent, a.Info.Parent)
	a.Info.CallID = cmp.Or(a.Info.CallID, news.CallID)
}

// AddRun is for agents that work side by side, each of whose Span holds the others' lines too. An agent
// that is told all the runs of its own lines, in order, reads only those.
func (a *Inline) AddRun(run Span) {
	if last := len(a.runs) - 1; last >= 0 && !a.runs[last].To.Before(run.From) {
		a.runs[last].To = run.To
		return
	}
	a.runs = append(a.runs, run)
}

// FindInline finds the agents in a session's log, usually with Gather.
type FindInline func(session *Snapshot) ([]Inline, error)

// InlineAgents returns the agents in a session's own log. It calls find once for each version of
// that log. sourcePaths is their Log.SourcePaths.
func InlineAgents(log *Snapshot, sourcePaths func() []string, find FindInline) ([]*Agent, error) {
	agents, err := rememberInline(log, sourcePaths, find)
	return agents.all, err
}

type inlineAgents struct {
	all  []*Agent
	byID map[string]*Agent
}

func rememberInline(log *Snapshot, sourcePaths func() []string, find FindInline) (inlineAgents, error) {
	type inlineAgentsKey struct{}
	return Remember(log, inlineAgentsKey{}, func() (inlineAgents, int, error) {
		const agentCost, runCost = 1024, 32
		found, err := find(log)
		agents := inlineAgents{byID: make(map[string]*Agent, len(found))}
		var cost int
		for _, inline := range found {
			shape := Owner{ID: inline.ID, IsAgent: true}.Shape(inline.Format)
			own := log.transcript().Within(inline.Span, shape, inline.runs...)
			agent := inline.agent((*Snapshot)(own), sourcePaths)
			agents.all = append(agents.all, agent)
			agents.byID[agent.ID] = agent
			cost += agentCost + runCost*cap(inline.runs) + inline.Bytes
		}
		return agents, cost, err
	})
}

func (a *Inline) agent(own *Snapshot, sourcePaths func() []string) *Agent {
	log := Log{
		Current:     func() (*Snapshot, error) { return own, nil },
		SourcePaths: sourcePaths,
	}
	describe := func() (AgentInfo, error) {
		info := a.Info
		if a.Describe == nil {
			return info, nil
		}
		err := a.Describe(&info, own)
		return info, err
	}
	return &Agent{ID: a.ID, Log: log, Info: describe}
}
