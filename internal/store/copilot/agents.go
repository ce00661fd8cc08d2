package copilot

import (
	"cmp"
	"fmt"
	"hash/fnv"

	"acpfs/internal/base/jsonv"
	"acpfs/internal/store"
)

var parentCallKey = store.WordOf("parentToolCallId")

// agentOf returns the subagent whose line this is, or "" for the main agent's. Where a line has no
// agentId, the task call names the agent, as it does in the agentId of release 1.0.78.
func agentOf(l store.Line) jsonv.Text {
	switch {
	case l.Agent != "":
		return l.Agent
	case l.Type == "subagent.started", l.Type == "subagent.completed", l.Type == "subagent.failed":
		return callIDOf(l)
	case parentCallKey.In(string(l.Body)):
		return l.Body.Get("parentToolCallId").Text()
	}
	return ""
}

// sighting is a run of one subagent's lines. Its strings are its own.
type sighting struct {
	Agent, Parent jsonv.Text
	Span          store.Span
	Info          store.AgentInfo
}

var sightings = &store.Extractor[sighting]{
	Hints:   store.Hints("agentId", "parentToolCallId", "subagent."),
	Extract: extractSightings,
}

func extractSightings(seen []sighting, r *store.Record, _ store.Context) []sighting {
	l := envelope.Of(r)
	agent := agentOf(l)
	if agent == "" {
		return seen
	}
	isStart := l.Type == "subagent.started"
	if last := len(seen) - 1; !isStart && last >= 0 && seen[last].Agent == agent {
		seen[last].Span.To = r.Span.To
		seen[last].Info.UpdatedAt = l.Time()
		return seen
	}
	next := sighting{Agent: agent.Clone(), Span: r.Span}
	next.Info = store.AgentInfo{StartedAt: l.Time(), UpdatedAt: l.Time()}
	if isStart {
		next.Parent = l.Body.Get("parentId").Text().Clone()
		next.Info.Label = store.Title(l.Body.Get("agentDisplayName").Text())
		next.Info.Type = l.Body.Get("agentName").Copy()
		next.Info.CallID = l.Body.Get("toolCallId").Copy()
	}
	return append(seen, next)
}

// family is what a subagent's decoder knows of the others in its log.
type family struct {
	parents map[jsonv.Text]jsonv.Text
	// checksum stands for parents in the setting of each agent, which would otherwise grow with their number.
	checksum uint64
}

func familyOf(seen []sighting) family {
	parents := map[jsonv.Text]jsonv.Text{}
	for _, s := range seen {
		parents[s.Agent] = cmp.Or(parents[s.Agent], s.Parent)
	}
	sum := fnv.New64a()
	_, _ = fmt.Fprint(sum, parents)
	return family{parents, sum.Sum64()}
}

// findAgents returns a log's subagents in the order of their starts.
func findAgents(t *store.Snapshot) ([]store.Inline, error) {
	seen, err := store.Gather(t, sightings)
	var agents []store.Inline
	indexByID := map[jsonv.Text]int{}
	family := familyOf(seen)
	for _, s := range seen {
		if _, isKnown := indexByID[s.Agent]; !isKnown {
			indexByID[s.Agent] = len(agents)
			format := decoder{agent: s.Agent, family: family}.format()
			id := store.PathName(s.Agent.Plain())
			agents = append(agents, store.Inline{ID: id, Format: format, Describe: describeAgent})
		}
		if s.Parent != "" {
			s.Info.Parent = store.PathName(s.Parent.Plain())
		}
		agent := &agents[indexByID[s.Agent]]
		agent.Learn(s.Span, s.Info)
		agent.AddRun(s.Span)
		if parent, isKnown := indexByID[s.Parent]; isKnown {
			agents[parent].AddRun(s.Span) // its first line links the parent's call to the agent
		}
	}
	return agents, err
}

// describeAgent takes the state from the agent's last line, since one that is revived logs no second end.
func describeAgent(info *store.AgentInfo, own *store.Snapshot) error {
	ends, err := own.Ends(nil)
	info.Label = cmp.Or(info.Label, ends.Prompt)
	info.State = ends.State
	return err
}
