package store

import (
	"cmp"
	"io/fs"
	"strings"

	"acpfs/internal/event"
	"acpfs/internal/ndjson"
	"acpfs/safeopen"
)

// Agent is a subagent or a workflow's agent.
type Agent interface {
	Log
	ID() string
	Info() (AgentInfo, error)
}

// AgentInfo describes an agent. What its store does not record is empty.
type AgentInfo struct {
	Label, Type, State, Phase string
	Parent                    string // the id of the agent that started this one, if any did
	CallID                    string // of the tool call that did
	StartedAt, UpdatedAt      event.Time
}

// IsRunID reports whether name can be a workflow run's id.
func IsRunID(name string) bool {
	id, ok := strings.CutPrefix(name, "wf_")
	return ok && safeopen.IsPlainName(id)
}

// AgentDir returns a trajectory's directory, relative to its session's.
func AgentDir(run, id string) string {
	if run != "" {
		id = run + "/" + id
	}
	return "trajectories/" + id + "/"
}

// PickAgent returns the agent with this id from a listing that may have failed with err.
func PickAgent(agents []Agent, id string, err error) (Agent, error) {
	for _, agent := range agents {
		if agent.ID() == id {
			return agent, nil
		}
	}
	return nil, cmp.Or(err, fs.ErrNotExist)
}

// DescribeAgent reads what the two ends of an agent's log say: its task as a label,
// its times, and what stateOf makes of its last record that has events.
func DescribeAgent(t *Transcript, stateOf func(last *Record) string) (info AgentInfo, _ error) {
	defer t.View.Hold()()
	for record, err := range t.End(ndjson.Forward) {
		if err != nil {
			return info, err
		}
		if info.StartedAt, info.Label = cmp.Or(info.StartedAt, record.At), PromptTitle(record); info.Label != "" {
			break
		}
	}
	for record, err := range t.End(ndjson.Backward) {
		if err != nil {
			return info, err
		}
		if info.UpdatedAt = max(info.UpdatedAt, record.At); len(record.Events) > 0 {
			info.State = stateOf(record)
			break
		}
	}
	return info, nil
}
