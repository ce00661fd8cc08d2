// Package fs is the tree that acpfs shows, in plain Go. Package mount serves it to the
// kernel, and the ls and cat commands walk it directly.
//
// A directory holds only names, and asks the stores afresh on every call. A file or
// link is one version of its content: when that changes, a lookup gives a new node, as
// if the file had been replaced by rename. Only a file that appends changes in place.
package fs

import (
	"errors"
	"hash/maphash"
	iofs "io/fs"
	"slices"
	"strings"

	"acpfs/internal/event"
	"acpfs/internal/log/transcript"
	"acpfs/pages"
)

// The errors that mean something to a caller. Any other is a failure to read.
var (
	ErrNotExist = iofs.ErrNotExist
	// ErrNeverExists is ErrNotExist for a name that no change in a store can bring.
	ErrNeverExists = errors.Join(ErrNotExist)
	ErrTooLarge    = pages.ErrTooLarge
	// ErrStale means that the log behind a node has been rewritten.
	ErrStale = transcript.ErrStale
)

// Kind is a node's type.
type Kind uint8

// The kinds.
const (
	KindFile Kind = iota
	KindDir
	KindLink
)

// Attr is what stat says of a node.
type Attr struct {
	Kind     Kind
	Size     int64
	Modified event.Time
	// Version differs between two nodes of one name if their content does.
	Version uint64
	// Appends is set for a file whose size grows in place.
	Appends bool
}

// Node is a Dir, a File or a Link.
type Node interface {
	Stat() (Attr, error)
}

// Dir is a directory.
type Dir interface {
	Node
	// List returns the entries. A directory may also hold names that it does not list.
	List() ([]Entry, error)
	lookup(name string) (Node, error)
}

// Entry is a name in a directory.
type Entry struct {
	Name string
	Kind Kind
	// Node is set where it came at no cost, and saves a lookup.
	Node Node
}

// File is a regular file.
type File interface {
	Node
	Open() (Handle, error)
}

// Handle is an open file. It may be read concurrently.
type Handle interface {
	// Read returns size bytes from offset on, or fewer at the end of the file. The
	// caller must not change them.
	Read(offset int64, size int) ([]byte, error)
	Close()
}

// Bytes is the Handle of a file that is in memory. Reading it never waits, and never fails.
type Bytes []byte

// Read implements Handle.
func (b Bytes) Read(offset int64, size int) ([]byte, error) {
	rest := b[min(offset, int64(len(b))):]
	return rest[:min(size, len(rest))], nil
}

// Close implements Handle.
func (Bytes) Close() {}

// Link is a relative symbolic link.
type Link struct {
	Target   string
	modified event.Time
}

var versionSeed = maphash.MakeSeed()

// Stat implements Node.
func (l Link) Stat() (Attr, error) {
	version := maphash.String(versionSeed, l.Target)
	return Attr{Kind: KindLink, Size: int64(len(l.Target)), Modified: l.modified, Version: version}, nil
}

// IsProbe reports whether a name is one that git, rg and shell prompts look for in every directory,
// and that dir never has. It asks no store.
func IsProbe(dir Dir, name string) bool {
	if edited, isEdited := dir.(editedDir); isEdited && edited.mayHold(name) {
		return false
	}
	_, isRoot := dir.(*Tree)
	return !isRoot && (strings.HasPrefix(name, ".") || name == "HEAD")
}

// Lookup returns the node with a name in dir.
func Lookup(dir Dir, name string) (Node, error) {
	if IsProbe(dir, name) {
		return nil, ErrNeverExists
	}
	node, err := transcript.Retry(func() (Node, error) { return dir.lookup(name) })
	if isNotExist(err) {
		if link, found := shortcut(dir, name); found {
			return link, nil
		}
	}
	return node, err
}

// List returns the entries of dir.
func List(dir Dir) ([]Entry, error) { return transcript.Retry(dir.List) }

// NamesSessions reports whether the entries of dir come and go with sessions.
func NamesSessions(dir Dir) bool {
	switch dir.(type) {
	case sessionsDir, recentDir, liveDir, projectsDir, projectDir:
		return true
	}
	return false
}

// Identity returns what the names of one node in dir have in common: a page has one
// name with its rank and one without.
func Identity(dir Dir, name string) string {
	switch dir.(type) {
	case pagesDir, processesDir:
		return pages.WithoutRank(name)
	}
	return name
}

// child is an entry that every directory of some type has.
type child[D any] struct {
	name string
	kind Kind
	node func(D) (Node, error)
}

// subdir is a child that is a directory.
func subdir[D any](name string, dir func(D) Dir) child[D] {
	return child[D]{name, KindDir, func(parent D) (Node, error) { return dir(parent), nil }}
}

type children[D any] []child[D]

func (cs children[D]) lookup(dir D, name string) (Node, error) {
	for _, c := range cs {
		if c.name == name {
			return c.node(dir)
		}
	}
	return nil, ErrNeverExists
}

func (cs children[D]) has(name string) bool {
	return slices.ContainsFunc(cs, func(c child[D]) bool { return c.name == name })
}

func (cs children[D]) list(dir D) []Entry {
	entries := make([]Entry, len(cs))
	for i, c := range cs {
		entries[i] = Entry{Name: c.name, Kind: c.kind}
		if c.kind == KindDir {
			entries[i].Node, _ = c.node(dir)
		}
	}
	return entries
}
