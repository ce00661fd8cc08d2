package store

import (
	"cmp"

	"acpfs/internal/base/cache"
	"acpfs/internal/log/decode"
	"acpfs/internal/log/transcript"
)

// Inline is an agent whose lines are among its session's. It is a trajectory like any other,
// read from the span of the session's log that its lines lie in. Its strings are its own.
type Inline struct {
	ID   string // a plain name
	Span transcript.Span
	// Format gives events for the agent's lines, and none for the others in the span. It has
	// no Processes, since the session's format finds those.
	Format decode.Format
	Info   AgentInfo
	// Describe, if it is set, completes Info when that is asked for.
	Describe func(info *AgentInfo, own *transcript.Transcript) error
	// Bytes is the memory that Format holds, if that is much.
	Bytes int
}

// Learn takes in what another span of the log says of the agent. Spans come in the order of their starts.
func (a *Inline) Learn(span transcript.Span, news AgentInfo) {
	if a.Span == (transcript.Span{}) {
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

// FindInline finds the agents in a session's transcript, which takes a pass over it.
type FindInline func(session *transcript.Transcript) ([]Inline, error)

// InlineAgents returns the agents in a session's own log. It calls find once for each version of
// that log. sourcePaths is their Log.SourcePaths.
func InlineAgents(t *transcript.Transcript, sourcePaths func() []string, find FindInline) ([]*Agent, error) {
	type inlineAgentsKey struct{}
	return cache.Load(t.Current(), inlineAgentsKey{}, func() ([]*Agent, int, error) {
		const agentCost = 1024
		found, err := find(t)
		var agents []*Agent
		var cost int
		for _, inline := range found {
			own := t.Within(inline.Span, AgentShape("", inline.ID, inline.Format))
			agents = append(agents, inline.agent(own, sourcePaths))
			cost += agentCost + inline.Bytes
		}
		return agents, cost, err
	})
}

func (a *Inline) agent(own *transcript.Transcript, sourcePaths func() []string) *Agent {
	log := Log{
		Current:     func() (*transcript.Transcript, error) { return own, nil },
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
