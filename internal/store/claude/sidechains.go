package claude

import (
	"slices"
	"strconv"
	"strings"

	"acpfs/internal/event"
	"acpfs/internal/store"
)

// Release 1.0 wrote its agents' lines into the session's log, with no id. Each agent
// is one chain of sidechain lines, and is named after the Task call with its prompt.

func (s *session) findChains(t *store.Snapshot) ([]store.Inline, error) {
	const lineCost = 32
	facts, err := store.Gather(t, inlineFacts)
	var agents []store.Inline
	for _, c := range chainsOf(facts) {
		agents = append(agents, store.Inline{
			ID:       c.id,
			Span:     c.span,
			Format:   s.project.format(owner{isAgent: true, only: c.lines}),
			Info:     c.info,
			Describe: s.inlineDescriber(c.id),
			Bytes:    lineCost * len(c.lines),
		})
	}
	return agents, err
}

// inlineFact is a Task call, or a sidechain line.
type inlineFact struct {
	Call, Label, Prompt string
	UUID, Parent        string
	Position            event.Position
	Span                store.Span
}

var inlineFacts = &store.Extractor[inlineFact]{Extract: extractInline}

func extractInline(facts []inlineFact, r *store.Record, c store.Context) []inlineFact {
	l := lineOf(r.Members())
	if l.sidechain {
		return append(facts, sidechainFact(r, &l))
	}
	if l.kind != "assistant" {
		return facts
	}
	owner{}.decode(r, c)
	for i := range r.Events {
		if e := &r.Events[i]; e.Kind == event.Call && e.Trajectory.ID != "" {
			prompt := e.Input.Get("prompt").Copy()
			facts = append(facts, inlineFact{Call: e.Trajectory.ID, Label: store.Title(e.Subject), Prompt: prompt})
		}
	}
	return facts
}

func sidechainFact(r *store.Record, l *line) inlineFact {
	fact := inlineFact{
		UUID:     string(l.uuid.Clone()),
		Parent:   string(l.parent.Clone()),
		Position: r.Position,
		Span:     r.Span,
	}
	if l.parent == "" {
		fact.Prompt = strings.Clone(said(l.message.Get("content")).Text.Plain())
	}
	return fact
}

// chain is the lines of one inline agent.
type chain struct {
	id    string
	info  store.AgentInfo
	lines map[event.Position]bool
	span  store.Span
}

func chainsOf(facts []inlineFact) []*chain {
	var chains []*chain
	var unmatchedCalls []inlineFact
	byUUID := map[string]*chain{}
	for _, fact := range facts {
		if fact.Call != "" {
			unmatchedCalls = append(unmatchedCalls, fact)
			continue
		}
		c := byUUID[fact.Parent]
		if c == nil || fact.Parent == "" {
			c, unmatchedCalls = startChain(fact, unmatchedCalls)
			chains = append(chains, c)
		}
		byUUID[fact.UUID] = c
		c.lines[fact.Position] = true
		c.span.To = fact.Span.To
	}
	return chains
}

// startChain returns the chain that starts with a line, and the calls other than its own.
func startChain(first inlineFact, calls []inlineFact) (*chain, []inlineFact) {
	c := &chain{lines: map[event.Position]bool{}, span: first.Span}
	i := slices.IndexFunc(calls, func(call inlineFact) bool { return call.Prompt == first.Prompt })
	if i < 0 {
		c.id = "inline-" + strconv.FormatInt(int64(first.Position), 10)
		return c, calls
	}
	c.id = calls[i].Call
	c.info = store.AgentInfo{Label: calls[i].Label, CallID: c.id}
	return c, slices.Delete(calls, i, i+1)
}
