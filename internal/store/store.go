// Package store says what acpfs needs from a kind of agent store: where it lies, and
// which sessions and agents it holds. Package decode is the other half: what its lines mean.
//
// Only the packages below this one know a format. A kind that keeps each session in one file
// declares its Logs and its Header, and is given listing, finding and recognising.
package store

import (
	"acpfs/internal/base/jsonv"
	"acpfs/safeopen"
)

// Kind is one agent's way of storing history. Most need Name, Places, Logs, Header and Format, and little else.
type Kind struct {
	Name string
	// Places returns where the store lies, or would, given the environment. It reads
	// nothing: one component of a path may be "*", which stands for any name.
	Places func(getenv func(string) string) []string
	Logs   Logs
	Header Header
	// Format says what the lines of a log mean.
	Format func(file File) Format
	// Describe adds to what the log's header and its two ends give.
	Describe func(info *Info, file File, log *Snapshot) error

	// Linked matches the folders that people move elsewhere and link to, such as projects/*. A link
	// there, or on the way there, is followed. No other link is.
	Linked string

	// History matches the files and directories, below the store, in which its agent keeps history. acpfs
	// doctor names each file there that looks like history and is not read. Without it, that is the whole store.
	History []string
	// Known matches the files and directories in History that doctor must not name: those that are
	// read beside the logs, and those that hold no history.
	Known []string
	// Twins are files in History that hold the same conversation as the log of {id}, in a form that is
	// not read. Doctor names one only if there is no such log.
	Twins []string

	// Marks are patterns, any one of which shows that a directory is such a store. One that ends in "/"
	// is of a directory. Without them, the marks are the directories that Logs look in.
	Marks []string
	// Home is how the store's usual path ends, as in ".pi/agent". A directory of that name needs no mark.
	Home string
	// IsOwnLine shows, by any of its first lines, that a file is such a log. Without it, Header.Is does.
	IsOwnLine func(line jsonv.Value) bool

	// DescribeAgent adds what a session's log says of one of its Logs.Agents.
	DescribeAgent func(info *AgentInfo, id string, session *Snapshot) error
	// Inline finds the agents whose lines are among their session's.
	Inline FindInline
	// Embedded finds the agents that are logged whole in one line of their session's.
	Embedded *Embedding
	// Wraps is set if its sessions run other agents, whose own stores repeat them.
	Wraps bool

	// The rest is for a kind whose sessions are not one file each, as when they are rows of a
	// database. Each replaces what Recognises, Open or OpenFile would derive from the above.

	IsStore   func(root safeopen.Root) bool
	OpenStore func(root safeopen.Root, engine *Engine) Store
	OpenLone  func(file *LoneFile, engine *Engine) Store
	// IsOwnFile tells a file that has no lines of the kind's, such as its database. OpenLone is then given it.
	IsOwnFile func(file *LoneFile) bool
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
