package store

import (
	"cmp"
	"io/fs"
	"strings"

	"acpfs/internal/event"
	"acpfs/internal/log/decode"
	"acpfs/internal/log/transcript"
	"acpfs/safeopen"
)

// AsParent returns a session as a Parent, which has no agents if its store records none.
func AsParent(session Session) Parent {
	if parent, is := session.(Parent); is {
		return parent
	}
	return childless{}
}

type childless struct{}

func (childless) Runs() ([]string, error) { return nil, nil }

func (childless) Agents(string) ([]Agent, error) { return nil, nil }

func (childless) Agent(string, string) (Agent, error) { return nil, fs.ErrNotExist }

// Dated is an agent whose time costs far less than the rest of its Info.
type Dated interface {
	UpdatedAt() event.Time
}

// UpdatedAt returns the time of an agent's newest record, or 0.
func UpdatedAt(agent Agent) event.Time {
	if dated, is := agent.(Dated); is {
		return dated.UpdatedAt()
	}
	info, _ := agent.Info()
	return info.UpdatedAt
}

// Located is an agent that can say where it lies even if it has no SourcePaths.
type Located interface {
	Location() string
}

// LocationOf tells apart the agents that share an id.
func LocationOf(agent Agent) string {
	if located, is := agent.(Located); is {
		return located.Location()
	}
	return strings.Join(agent.SourcePaths(), "\n")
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

// SessionShape returns the shape of a session's transcript.
func SessionShape(id string, format decode.Format) transcript.Shape {
	return transcript.Shape{Format: format, Heading: "Session " + id}
}

// AgentShape returns the shape of an agent's transcript.
func AgentShape(run, id string, format decode.Format) transcript.Shape {
	return transcript.Shape{Format: format, Heading: "Agent " + id, Dir: AgentDir(run, id)}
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
