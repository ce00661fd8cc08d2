package pi

import (
	"cmp"
	"iter"
	"slices"
	"strconv"
	"strings"

	"acpfs/internal/base/jsonv"
	"acpfs/internal/event"
	"acpfs/internal/store"
)

// The example subagent extension logs all the messages of its agents inside its call's result. They have
// no ids, so each is named by that entry and its number in it. Its log is derived from the entry.

const agentTool = "subagent"

var agentHints = store.Hints(`"` + agentTool + `"`)

// agent is one run of a subagent, as logged.
type agent struct {
	id, parent string
	callID     jsonv.Text
	run        jsonv.Value
}

// runsIn yields what a message says of each agent that has ended, if it is the result of their call.
func runsIn(m *message) iter.Seq[jsonv.Value] {
	var runs jsonv.Value
	if m.role == "toolResult" && m.toolName == agentTool {
		runs = m.details.Get("results")
	}
	return runs.Items()
}

// agentsIn returns the agents whose messages are in the entry with this name.
func agentsIn(entryName string, m message) []agent {
	var agents []agent
	for run := range runsIn(&m) {
		if run.Get("messages").IsArray() {
			id := store.PathName(numbered(entryName, len(agents)))
			agents = append(agents, agent{id: id, callID: m.callID, run: run})
		}
	}
	return agents
}

// childrenIn returns the other agents of a message, if their logs are among those of this session.
// A fork's copied results name its source's.
func (d decoder) childrenIn(m message) []agent {
	var children []agent
	for run := range runsIn(&m) {
		folder, id := childAt(run.Get("sessionFile").Text())
		if id != "" && strings.Contains(d.logName, folder) && !run.Get("messages").IsArray() {
			children = append(children, agent{id: id, callID: m.callID, run: run})
		}
	}
	return children
}

func numbered(name string, index int) string { return name + "-" + strconv.Itoa(index+1) }

func (a *agent) messages() []jsonv.Value { return slices.Collect(a.run.Get("messages").Items()) }

// allAgentsIn returns the agents of a record, and those that they started in turn.
func allAgentsIn(r *store.Record) []agent {
	l := envelope.Of(r)
	m := parseMessage(r.Member("message"))
	agents := agentsIn(nameOf(r, l), m)
	for next := 0; next < len(agents); next++ {
		parent := agents[next]
		for i, logged := range parent.messages() {
			m := parseMessage(logged)
			for _, child := range agentsIn(numbered(parent.id, i), m) {
				child.parent = parent.id
				agents = append(agents, child)
			}
		}
	}
	return agents
}

// state is in the words of store.AgentInfo.
func (a *agent) state() string {
	stopReason := a.run.Get("stopReason").Text()
	exit := event.ExitOf(a.run.Get("exitCode"))
	switch {
	case stopReason == "aborted":
		return "cancelled"
	case stopReason == "error", exit.Code != 0:
		return "failed"
	case exit.Known:
		return "completed"
	}
	return ""
}

func (a *agent) info() store.AgentInfo {
	info := store.AgentInfo{
		Label:  store.Title(a.run.Get("task").Text()),
		Type:   store.Title(a.run.Get("agent").Text()),
		State:  a.state(),
		Parent: a.parent,
		CallID: a.callID.Clone().Plain(),
	}
	for _, logged := range a.messages() {
		at := event.TimeOf(logged.Get("timestamp"))
		info.StartedAt = cmp.Or(info.StartedAt, at)
		info.UpdatedAt = max(info.UpdatedAt, at)
	}
	return info
}

// linkAgents points from a result to its one agent. Several, or one that says why it failed, get a notice each.
func linkAgents(r *store.Record, result *event.Event, agents []agent) {
	if len(agents) == 1 {
		result.Trajectory = event.AgentTrajectory(agents[0].id)
	}
	for _, a := range agents {
		problem := jsonv.Join(a.run.Get("errorMessage").Text(), a.run.Get("stderr").Text())
		if len(agents) > 1 || problem != "" {
			r.Add(event.Event{
				Kind: event.Notice, Topic: event.AgentNews, Title: "Agent", Subject: a.run.Get("agent").Text(),
				Verb: "ended", Detail: jsonv.Text(a.state()), Text: problem,
				Trajectory: event.AgentTrajectory(a.id), StartsAgent: len(agents) > 1,
			})
		}
	}
}
