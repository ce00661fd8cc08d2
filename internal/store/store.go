// Package store says what acpfs needs from a kind of agent store, and does the work
// that is the same for all kinds: framing lines into records, finding positions,
// and cutting a log into spans.
//
// Only the packages below this one know a format. Each gives a Kind, and decodes
// lines into the model of package event.
package store

import (
	"errors"
	"hash/fnv"
	"io/fs"
	"strconv"
	"strings"

	"acpfs/internal/event"
	"acpfs/internal/plaintext"
	"acpfs/safeopen"
)

// Kind is one agent's way of storing history.
type Kind struct {
	Name string
	// Env names the variable that moves the agent's store away from its Defaults,
	// which are patterns below the home directory.
	Env      string
	Defaults []string
	// Wraps is set if its sessions run other agents, whose own stores repeat them.
	Wraps bool
	// Recognises reports whether a directory has this kind's layout.
	Recognises func(root safeopen.Root) bool
	// Open returns the store at root, and reads nothing yet.
	Open func(root safeopen.Root) Store
}

// Store is a directory of sessions. It returns the same Session for the same files.
type Store interface {
	// List returns every session, in a fixed order. It calls progress after each
	// read, which tells a slow store from a stalled one.
	List(progress func()) ([]Session, error)
	// Find returns the sessions with this id, in List's order, without listing all.
	Find(id string, progress func()) ([]Session, error)
}

// Log is anything with a transcript.
type Log interface {
	// Transcript returns the log as it is now.
	Transcript() (*Transcript, error)
	// SourcePaths returns the files and directories that a backup must hold.
	SourcePaths() []string
}

// Session is one conversation. Every method answers for the present moment.
type Session interface {
	Log
	ID() string
	// Location tells apart the sessions that share an id.
	Location() string
	// Exists reports whether the session is still where it was found.
	Exists() bool
	// Info costs sidecars and a bounded read of the log's two ends.
	Info() (Info, error)

	// Runs lists the ids of the session's workflow runs.
	Runs() ([]string, error)
	// Agents lists the agents of a run, or with "" those of no run.
	Agents(run string) ([]Agent, error)
	// Agent finds one agent. Both ids are plain names, or run is "".
	Agent(run, id string) (Agent, error)
}

// Solitary is a Session that can sometimes tell at no cost that its log is all there is.
type Solitary interface {
	// IsSolitary reports that the session has no agent with a log of its own.
	IsSolitary() bool
}

// Info describes a session. What its store does not record is empty.
type Info struct {
	Title, Cwd, Branch, Status string
	CreatedAt, UpdatedAt       event.Time
	ForkOf                     string
	Resume                     []string // a command and its arguments, to run in Cwd
	Wraps                      []string // ids of other stores' sessions that this one repeats
	Totals                     *event.Usage
}

// TitleSize bounds a title, in bytes.
const TitleSize = 200

// SidecarLimit bounds the JSON files that describe a session or an agent.
const SidecarLimit = 16 << 20

// Optional turns "it is not there" into no error.
func Optional[V any](value V, err error) (V, error) {
	if errors.Is(err, fs.ErrNotExist) {
		err = nil
	}
	return value, err
}

// ShortID returns the end of an id, which is the random part of every kind of UUID.
func ShortID(id string) string {
	letters := []rune(id)
	return string(letters[max(len(letters)-8, 0):])
}

// IsListable reports whether the name of a file in a store can name a session: one
// that ls prints safely and that no tool takes for hidden or for an option.
func IsListable(name string) bool {
	return name != "" && len(name) <= 240 && name[0] != '.' && name[0] != '-' &&
		!strings.ContainsAny(name, "/\n\t") && plaintext.Clean(name) == name
}

// PathName returns a recorded id as a plain name: itself, or else its hash.
func PathName(id string) string {
	if safeopen.IsPlainName(id) {
		return strings.Clone(id)
	}
	hash := fnv.New64a()
	_, _ = hash.Write([]byte(id))
	return strconv.FormatUint(hash.Sum64(), 10)
}
