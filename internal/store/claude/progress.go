package claude

import (
	"slices"

	"acpfs/internal/base/jsonv"
	"acpfs/internal/event"
	"acpfs/internal/store"
)

// Early releases of 2.1 repeat an agent's task, calls and results in the session's log:
//
//	{"type":"progress","parentToolUseID":"toolu_1","data":{"type":"agent_progress","agentId":"a1","message":LINE}}
//
// In a transcript that was copied without its folder, that is all there is of the agent. What the
// agent wrote between its calls is not repeated, and its answer is the result of the session's call.

const progressType = "agent_progress"

// step returns the line that a progress line repeats, and whose it is. For any other line the agent is "".
func (l *line) step() (step line, agent jsonv.Text) {
	if l.kind != "progress" {
		return line{}, ""
	}
	var kind jsonv.Text
	var repeated jsonv.Value
	for key, value := range l.data.Members() {
		switch key {
		case "type":
			kind = value.Text()
		case "agentId":
			agent = value.Text()
		case "message":
			repeated = value
		}
	}
	if kind != progressType {
		return line{}, ""
	}
	step = parseLine(repeated)
	if step.kind != "user" && step.kind != "assistant" {
		return line{}, ""
	}
	step.sidechain = true
	step.timestamp = l.timestamp
	step.session, step.forkedFrom, step.requestSession = l.session, l.forkedFrom, l.requestSession
	return step, agent
}

// unwrapped returns the line that a progress line repeats, or else the line itself.
func (l *line) unwrapped() line {
	if step, agent := l.step(); agent != "" {
		return step
	}
	return *l
}

// progressFact is what one section of a log has of an agent.
type progressFact struct {
	Agent string
	Span  store.Span
	Info  store.AgentInfo
}

var progressFacts = &store.Extractor[progressFact]{Hints: store.Hints(progressType), Extract: extractProgress}

func extractProgress(facts []progressFact, r *store.Record, c store.Context) []progressFact {
	l := lineOf(r.Members())
	_, agent := l.step()
	id := plainName(agent.Plain())
	if id == "" || isClientsOwn(id) {
		return facts
	}
	at := l.time()
	for i := range slices.Backward(facts) {
		if facts[i].Agent == id {
			facts[i].Span.To = r.Span.To
			facts[i].Info.UpdatedAt = max(facts[i].Info.UpdatedAt, at)
			return facts
		}
	}
	info := startedBy(r.Member("parentToolUseID").Text(), at, c)
	return append(facts, progressFact{Agent: id, Span: r.Span, Info: info})
}

// startedBy describes an agent by the call that started it.
func startedBy(callID jsonv.Text, at event.Time, c store.Context) store.AgentInfo {
	input := findCall(callID, c).input
	return store.AgentInfo{
		Label:     store.Title(input.Get("description").Text()),
		Type:      input.Get("subagent_type").Copy(),
		CallID:    callID.Clone().Plain(),
		StartedAt: at,
		UpdatedAt: at,
	}
}

// findInProgress returns the agents that a log's progress lines tell of.
func (s *session) findInProgress(t *store.Snapshot) ([]store.Inline, error) {
	facts, err := store.Gather(t, progressFacts)
	var agents []store.Inline
	indexOf := map[string]int{}
	for _, fact := range facts {
		if i, isKnown := indexOf[fact.Agent]; isKnown {
			agents[i].Span.To = fact.Span.To
			agents[i].Info.UpdatedAt = max(agents[i].Info.UpdatedAt, fact.Info.UpdatedAt)
			continue
		}
		indexOf[fact.Agent] = len(agents)
		agents = append(agents, store.Inline{
			ID:       fact.Agent,
			Span:     fact.Span,
			Format:   s.project.format(owner{isAgent: true, inProgress: jsonv.Text(fact.Agent)}),
			Info:     fact.Info,
			Describe: s.inlineDescriber(fact.Agent),
		})
	}
	return agents, err
}
