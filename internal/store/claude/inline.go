package claude

import (
	"slices"
	"strconv"
	"strings"

	"acpfs/internal/cache"
	"acpfs/internal/event"
	"acpfs/internal/ndjson"
	"acpfs/internal/store"
)

// Release 1.0 wrote its agents' lines into the session's log, with no id. Each agent
// is one chain of sidechain lines, and is named after the Task call with its prompt.

type inlineAgent struct {
	session    *session
	id, label  string
	lines      map[event.Position]bool
	transcript *store.Transcript
}

var _ store.Agent = (*inlineAgent)(nil)

func (a *inlineAgent) ID() string { return a.id }

func (a *inlineAgent) SourcePaths() []string { return []string{a.session.Location()} }

func (a *inlineAgent) Transcript() (*store.Transcript, error) { return a.transcript, nil }

func (a *inlineAgent) Info() (store.AgentInfo, error) {
	info, err := describeAgent(a.transcript)
	if a.label != "" {
		info.Label, info.CallID = a.label, a.id
	}
	return info, err
}

// inlineFact is a Task call, or a sidechain line.
type inlineFact struct {
	call, label, prompt string
	uuid, parent        string
	position            event.Position
	span                ndjson.Span
}

func (s *session) inlineAgents() ([]store.Agent, error) {
	found, t, err := s.readEnds()
	if err != nil || !strings.HasPrefix(found.release, "1.") {
		return nil, err
	}
	type key struct{ version uint64 }
	return cache.Load(cache.Tables, key{t.View.Version}, func() ([]store.Agent, int, error) {
		facts, err := store.Gather(t, 0, "inline", 256, collectInline)
		return s.assembleInline(t, facts), 32 * len(facts), err
	})
}

func collectInline(facts []inlineFact, record *store.Record) []inlineFact {
	for i := range record.Events {
		if e := &record.Events[i]; e.Kind == event.Call && e.Trajectory.ID != "" {
			facts = append(facts, inlineFact{call: e.Trajectory.ID, label: store.Title(e.Subject), prompt: e.Input.Get("prompt").Copy()})
		}
	}
	var l line
	if l.parse(record.Line); !l.sidechain {
		return facts
	}
	fact := inlineFact{uuid: string(l.uuid.Clone()), parent: string(l.parent.Clone()), position: record.Position, span: record.Span}
	if l.parent == "" {
		fact.prompt = strings.Clone(said(l.message.Get("content")).Text.Plain())
	}
	return append(facts, fact)
}

func (s *session) assembleInline(t *store.Transcript, facts []inlineFact) (agents []store.Agent) {
	var calls []inlineFact
	byLine := map[string]*inlineAgent{}
	for _, fact := range facts {
		if fact.call != "" {
			calls = append(calls, fact)
			continue
		}
		owner := byLine[fact.parent]
		if owner == nil || fact.parent == "" {
			owner = &inlineAgent{session: s, id: "inline-" + strconv.FormatInt(int64(fact.position), 10), lines: map[event.Position]bool{}}
			if i := slices.IndexFunc(calls, func(call inlineFact) bool { return call.prompt == fact.prompt }); i >= 0 {
				owner.id, owner.label = calls[i].call, calls[i].label
				calls = slices.Delete(calls, i, i+1)
			}
			owner.transcript = &store.Transcript{View: t.View, Decoder: &decoder{project: s.project, only: owner.lines},
				Heading: "Agent " + owner.id, Dir: store.AgentDir("", owner.id), Within: new(fact.span)}
			agents = append(agents, owner)
		}
		byLine[fact.uuid], owner.lines[fact.position], owner.transcript.Within.To = owner, true, fact.span.To
	}
	return agents
}
