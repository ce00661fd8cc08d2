// Package store says what acpfs needs from a kind of agent store: where it lies, and
// which sessions and agents it holds. Package decode is the other half: what its lines mean.
//
// Only the packages below this one know a format. Package onefile implements all of
// this for a store in which each session is one file.
package store

import (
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

// Store is a directory of sessions. It returns the same *Session for the same files.
type Store interface {
	// List returns every session, in a fixed order. It calls progress after each
	// read, which tells a slow store from a stalled one. Beside the sessions that it could
	// list, it returns the errors of the folders that it could not, joined.
	List(progress func()) ([]*Session, error)
	// Find returns the sessions with this id, in List's order, without listing all.
	Find(id string, progress func()) ([]*Session, error)
}
