// Package store says what acpfs needs from a kind of agent store: where it lies, and
// which sessions and agents it holds. Package decode is the other half: what its lines mean.
//
// Only the packages below this one know a format. Package onefile implements all of
// this for a store in which each session is one file.
package store

import (
	"acpfs/internal/event"
	"acpfs/internal/log/transcript"
	"acpfs/safeopen"
)

// Kind is one agent's way of storing history.
type Kind struct {
	Name string
	// Places returns where the store lies, or would, given the environment. It reads
	// nothing: one component of a path may be "*", which stands for any name.
	Places func(getenv func(string) string) []string
	// History matches the files and directories, below the store, in which its agent keeps history. acpfs
	// doctor names each file there that looks like history and is not read. Without it, that is the whole store.
	History []string
	// Known matches the files and directories in History that doctor must not name: those that are
	// read beside the logs, and those that hold no history.
	Known []string
	// Linked matches the folders that people move elsewhere and link to, such as projects/*. A link
	// there, or on the way there, is followed. No other link is.
	Linked string
	// Wraps is set if its sessions run other agents, whose own stores repeat them.
	Wraps bool
	// Recognises reports whether a directory has this kind's layout.
	Recognises func(root safeopen.Root) bool
	// Open returns the store at root, and reads nothing yet.
	Open func(root safeopen.Root, engine *transcript.Engine) Store
	// RecognisesFile, which may be nil, reports whether a file's content is a transcript of this kind.
	RecognisesFile func(file *LoneFile) bool
	// OpenFile returns the store whose one session is a file that it recognises, and reads nothing yet.
	OpenFile func(file *LoneFile, engine *transcript.Engine) Store
}

// Store is a directory of sessions. It returns the same Session for the same files.
type Store interface {
	// List returns every session, in a fixed order. It calls progress after each
	// read, which tells a slow store from a stalled one. Beside the sessions that it could
	// list, it returns the errors of the folders that it could not, joined.
	List(progress func()) ([]Session, error)
	// Find returns the sessions with this id, in List's order, without listing all.
	Find(id string, progress func()) ([]Session, error)
}

// Log is anything with a transcript.
type Log interface {
	// Transcript returns the log as it is now.
	Transcript() (*transcript.Transcript, error)
	// SourcePaths returns the files and directories that a backup must hold. People copy them
	// to other places, so there are none if one of them also holds credentials.
	SourcePaths() []string
}

// Session is one conversation. Every method answers for the present moment. A session
// that can start agents is also a Parent.
type Session interface {
	Log
	ID() string
	// Location tells apart the sessions that share an id.
	Location() string
	// Exists reports whether the session is still where it was found.
	Exists() bool
	// Modified returns the newest mtime of the files that date the session. It reads none of them.
	Modified() event.Time
	// Info costs sidecars and a bounded read of the log's two ends.
	Info() (Info, error)
}

// Info describes a session. What its store does not record is empty.
type Info struct {
	Title, Cwd, Branch, Status string
	CreatedAt, UpdatedAt       event.Time
	ForkOf                     string
	Resume                     []string // a command and its arguments, to run in Cwd
	Wraps                      []string // ids of other stores' sessions that this one repeats
	Totals                     *event.Usage
	// Repository is the directory that the store says Cwd is a worktree of.
	Repository string
	// HasPrompt is set if a prompt was met. It spares a look at whether the session is empty.
	HasPrompt bool
}

// Parent is a Session that can start agents.
type Parent interface {
	// Runs lists the ids of the session's workflow runs.
	Runs() ([]string, error)
	// Agents lists the agents of a run, or with "" those of no run.
	Agents(run string) ([]Agent, error)
	// Agent finds one agent. Both ids are plain names, or run is "".
	Agent(run, id string) (Agent, error)
}

// Host is a Parent some of whose agents have their lines in its own log.
type Host interface {
	// AgentsApart is Agents("") without those.
	AgentsApart() ([]Agent, error)
}

// Wrapper is a Session of a Kind that Wraps.
type Wrapper interface {
	// IsComplete reports that it started its agent's conversation, and that its log has lost none of it.
	IsComplete() bool
}

// TaskRunner is a Session whose store runs background tasks itself, and keeps their output.
type TaskRunner interface {
	// TaskOutput opens the output of one of the session's tasks. The id is as logged, so untrusted.
	TaskOutput(taskID string) (*safeopen.Pieces, error)
}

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
