package claude

import (
	"slices"
	"strconv"
	"strings"

	"acpfs/internal/decode"
	"acpfs/internal/event"
	"acpfs/internal/store"
	"acpfs/internal/transcript"
)

// Release 1.0 wrote its agents' lines into the session's log, with no id. Each agent
// is one chain of sidechain lines, and is named after the Task call with its prompt.

func (s *session) inlineAgents() ([]store.Agent, error) {
	t, err := s.Transcript()
	if err != nil {
		return nil, err
	}
	release, err := firstRelease(t)
	if !strings.HasPrefix(release, "1.") {
		return nil, err
	}
	return store.InlineAgents(t, func() []string { return []string{s.Location()} }, s.findInline)
}

func (s *session) findInline(t *transcript.Transcript) ([]store.Inline, error) {
	const lineCost = 32
	facts, err := transcript.Gather(t, inlineFacts)
	var agents []store.Inline
	for _, c := range chainsOf(facts) {
		agents = append(agents, store.Inline{
			ID:       c.id,
			Span:     c.span,
			Format:   s.project.format(owner{isAgent: true, only: c.lines}),
			Describe: s.chainDescriber(c),
			Bytes:    lineCost * len(c.lines),
		})
	}
	return agents, err
}

func (s *session) chainDescriber(c *chain) func(*store.AgentInfo, *transcript.Transcript) error {
	return func(info *store.AgentInfo, own *transcript.Transcript) error {
		var err error
		*info, err = describeAgent(own)
		if c.label != "" {
			info.Label = c.label
			info.CallID = c.id
		}
		if info.State == "" {
			info.State = s.outcomeOf(c.id, info.UpdatedAt)
		}
		return err
	}
}

// firstRelease returns the release of Claude Code that began a log. It costs far less than
// the session's description.
func firstRelease(t *transcript.Transcript) (string, error) {
	for record, err := range t.End(transcript.Scan{Direction: transcript.Forward, Undecoded: true}) {
		if err != nil {
			return "", err
		}
		if release := memberOf(record, "version").Copy(); release != "" {
			return release, nil
		}
	}
	return "", nil
}

// inlineFact is a Task call, or a sidechain line.
type inlineFact struct {
	call, label, prompt string
	uuid, parent        string
	position            event.Position
	span                transcript.Span
}

var inlineFacts = &decode.Extractor[inlineFact]{Extract: extractInline}

func extractInline(facts []inlineFact, r *decode.Record, c decode.Context) []inlineFact {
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
			facts = append(facts, inlineFact{call: e.Trajectory.ID, label: store.Title(e.Subject), prompt: prompt})
		}
	}
	return facts
}

func sidechainFact(r *decode.Record, l *line) inlineFact {
	fact := inlineFact{
		uuid:     string(l.uuid.Clone()),
		parent:   string(l.parent.Clone()),
		position: r.Position,
		span:     r.Span,
	}
	if l.parent == "" {
		fact.prompt = strings.Clone(said(l.message.Get("content")).Text.Plain())
	}
	return fact
}

// chain is the lines of one inline agent.
type chain struct {
	id, label string
	lines     map[event.Position]bool
	span      transcript.Span
}

func chainsOf(facts []inlineFact) []*chain {
	var chains []*chain
	var unmatchedCalls []inlineFact
	byUUID := map[string]*chain{}
	for _, fact := range facts {
		if fact.call != "" {
			unmatchedCalls = append(unmatchedCalls, fact)
			continue
		}
		c := byUUID[fact.parent]
		if c == nil || fact.parent == "" {
			c, unmatchedCalls = startChain(fact, unmatchedCalls)
			chains = append(chains, c)
		}
		byUUID[fact.uuid] = c
		c.lines[fact.position] = true
		c.span.To = fact.span.To
	}
	return chains
}

// startChain returns the chain that starts with a line, and the calls other than its own.
func startChain(first inlineFact, calls []inlineFact) (*chain, []inlineFact) {
	c := &chain{lines: map[event.Position]bool{}, span: first.span}
	i := slices.IndexFunc(calls, func(call inlineFact) bool { return call.prompt == first.prompt })
	if i < 0 {
		c.id = "inline-" + strconv.FormatInt(int64(first.position), 10)
		return c, calls
	}
	c.id = calls[i].call
	c.label = calls[i].label
	return c, slices.Delete(calls, i, i+1)
}
