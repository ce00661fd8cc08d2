package store

import (
	"acpfs/internal/event"
	"acpfs/internal/log/transcript"
	"acpfs/safeopen"
)

// Current returns a log as it is now.
type Current = func() (*Snapshot, error)

// Log is what a session and an agent have in common.
type Log struct {
	Current Current
	// SourcePaths returns the files and directories that a backup must hold. People copy them
	// to other places, so there are none if one of them also holds credentials.
	SourcePaths func() []string
	// TaskOutput is nil unless the store itself runs background tasks and keeps their output, as
	// acpmux does. The id is as logged, so untrusted.
	TaskOutput func(taskID string) (*safeopen.Pieces, error)
}

// Transcript is Current for the layers above, which use all of the engine.
func (l *Log) Transcript() (*transcript.Transcript, error) {
	log, err := l.Current()
	return log.transcript(), err
}

// Session is one conversation. Every function answers for the present moment.
type Session struct {
	Log
	ID string
	// Location tells apart the sessions that share an id, such as one in a backup.
	Location func() string
	// Exists reports whether the session is still where it was found.
	Exists func() bool
	// Modified returns the newest mtime of the session's files. It reads none of them.
	Modified func() event.Time
	// Info may read small files beside the log and the log's two ends, but never all of it.
	Info func() (Info, error)

	// The rest may be nil. Callers reach the first four through Runs, Agents and Agent.

	// ListRuns returns the ids of the session's workflow runs.
	ListRuns func() ([]string, error)
	// ListAgents returns the agents that have logs of their own: a run's, or with "" those of no run.
	ListAgents func(run string) ([]*Agent, error)
	// ListInline returns the agents whose lines are in the session's own log. It may read all of that.
	ListInline func() ([]*Agent, error)
	// FindAgent finds an agent without listing all, or one that no list has: a fork's pages name
	// the agents of its source. Both ids are plain names, or run is "".
	FindAgent func(run, id string) (*Agent, error)
	// Client returns the live program that has the session open, if any does.
	Client func() Client
	// Observe is given a process that is unknown or lost. If something outside the log, such as a
	// lock, shows that it still runs, it returns it in that state. Otherwise it returns it as it is.
	Observe func(event.Process) event.Process
	// IsComplete is for a Kind that Wraps. It reports that this session began the conversation
	// with the agent that it runs, and has lost none of it.
	IsComplete func() bool
	// Absorb is for a session that its agent also exports, in a poorer form and perhaps to another store, as
	// Cursor does. It is given the copies of the export, the longest first: the sessions of its kind and id
	// that have no Absorb. It returns the one session that shows all of both, or nil if it cannot be read.
	Absorb func(exports []*Session) *Session
	// ReadFrom is for Open. It makes the functions of a copy of the session take its log from current.
	ReadFrom func(session *Session, current Current)
}

// Open returns the session for one request, which reads its log through one reader until done is called.
// So to describe a small log, count its tokens and look for agents in it takes one read, not three.
func (s *Session) Open() (opened *Session, done func()) {
	if s.ReadFrom == nil {
		return s, func() {}
	}
	first, err := s.Current()
	if err != nil {
		return s, func() {} // whoever reads it is told why
	}
	openLog, done := first.open()
	opened = new(*s)
	s.ReadFrom(opened, func() (*Snapshot, error) {
		log, err := s.Current()
		if log == first {
			return openLog, err
		}
		return log, err
	})
	return opened, done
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
