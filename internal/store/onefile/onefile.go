// Package onefile is a whole store.Store for an agent that keeps each session in one file.
// Such a kind of store needs only a Layout, a decode.Format and a tool.Table.
package onefile

import (
	"slices"

	"acpfs/internal/base/cache"
	"acpfs/internal/event"
	"acpfs/internal/log/decode"
	"acpfs/internal/log/ndjson"
	"acpfs/internal/log/transcript"
	"acpfs/internal/store"
	"acpfs/safeopen"
)

// File is the log of a session or of an agent. Its storage need not be JSON Lines: see
// ndjson.Converted and ndjson.Derived.
type File struct {
	ID      string
	Storage ndjson.Storage
	// Preface, if it is set, is lines that stand before the file's.
	Preface ndjson.Storage
}

// Modified returns the file's mtime, as store.Modified does.
func (f File) Modified() event.Time {
	if file, isPlain := f.Storage.(ndjson.File); isPlain {
		return store.Modified(file.Root, file.Name)
	}
	return store.Modified("/", f.Storage.Path())
}

// Layout says where a store's files are. Only Sessions and Format are required.
type Layout struct {
	// Sessions lists the sessions in a fixed order, and calls progress after each read.
	Sessions func(root safeopen.Root, progress func()) ([]File, error)
	// Matching is Sessions for a caller that wants one id. It may leave out any other.
	Matching func(root safeopen.Root, id string, progress func()) ([]File, error)
	// Inline finds the agents whose lines are in a session's own log.
	Inline store.FindInline
	// Agents lists the agents of a session that have logs of their own.
	Agents func(root safeopen.Root, session File) ([]File, error)
	// Embedded stands in for Agents where a record holds all that an agent did.
	Embedded func(file File, session *store.Log) ([]Embedded, error)
	Format   func(root safeopen.Root, file File) decode.Format
	// Sidecars names the files below the root that Describe reads, which a backup must hold too.
	Sidecars func(session File) []string
	// Describe adds to the title and times that the log's ends give.
	Describe func(info *store.Info, root safeopen.Root, session File, t *transcript.Transcript) error
	// DescribeAgent adds what a session's log says of one of its Agents.
	DescribeAgent func(info *store.AgentInfo, id string, session *transcript.Transcript) error
}

// Open is the layout's store.Kind.Open.
func (l *Layout) Open(root safeopen.Root, engine *transcript.Engine) store.Store {
	return &fileStore{layout: l, root: root, engine: engine}
}

type fileStore struct {
	layout   *Layout
	root     safeopen.Root
	engine   *transcript.Engine
	demand   demand
	listed   cache.Fresh[listing]
	matched  cache.Fresh[listing] // for as long as the demand is for one id
	sessions cache.Registry[File, *session]
}

type listing struct {
	all  []*store.Session
	byID map[string][]*store.Session
}

func (s *fileStore) listingOf(files []File) listing {
	found := listing{byID: make(map[string][]*store.Session, len(files))}
	for _, file := range files {
		if !store.IsListable(file.ID) {
			continue
		}
		one := &s.sessions.Get(file, func() *session { return newSession(s, file) }).exported
		found.all = append(found.all, one)
		found.byID[file.ID] = append(found.byID[file.ID], one)
	}
	return found
}

func (s *fileStore) list(progress func()) (listing, error) {
	s.demand.addAll()
	return s.listed.Get(func(listing) (listing, error) {
		files, err := s.layout.Sessions(s.root, progress)
		found := s.listingOf(files)
		s.sessions.Sweep()
		return found, err
	})
}

// listWith returns a listing that holds the sessions of an id. Once a second id is wanted
// more are likely to be, and they share a listing of all.
func (s *fileStore) listWith(id string, progress func()) (listing, error) {
	isOnlyID := s.demand.add(id)
	if !isOnlyID || s.layout.Matching == nil {
		return s.list(progress)
	}
	return s.matched.Get(func(listing) (listing, error) {
		files, err := s.layout.Matching(s.root, id, progress)
		return s.listingOf(files), err
	})
}

func (s *fileStore) List(progress func()) ([]*store.Session, error) {
	found, err := s.list(progress)
	return found.all, err
}

func (s *fileStore) Find(id string, progress func()) ([]*store.Session, error) {
	found, err := s.listWith(id, progress)
	return found.byID[id], err
}

func (s *fileStore) holds(one *session) bool {
	found, _ := s.Find(one.file.ID, func() {})
	return slices.Contains(found, &one.exported)
}
