package store

import (
	"slices"
	"strings"

	"acpfs/internal/base/cache"
	"acpfs/internal/log/ndjson"
	"acpfs/internal/log/transcript"
	"acpfs/safeopen"
)

// Open returns the store at root, and reads nothing yet.
func (k Kind) Open(root safeopen.Root, engine *transcript.Engine) Store {
	if k.OpenStore != nil {
		return k.OpenStore(root, engine)
	}
	return &fileStore{kind: &k, root: root, engine: engine}
}

// fileStore is the store of a kind that declares its Logs.
type fileStore struct {
	kind     *Kind
	root     safeopen.Root
	engine   *transcript.Engine
	demand   demand
	listed   cache.Fresh[listing]
	matched  cache.Fresh[listing] // for as long as only one id has been asked for
	onDisk   cache.Registry[ndjson.File, *onDisk]
	sessions cache.Registry[sessionKey, *Session]
	shared   cache.FreshByKey[string, any]
	sideLogs cache.Registry[string, *SideLog]
}

// sessionKey has the id too, since that of a new log changes once its header is written.
type sessionKey struct {
	id   string
	file *onDisk
}

type listing struct {
	all    []*Session
	byID   map[string][]*Session
	lister *lister
	// nameless has the logs whose ids cannot be read, if the kind has Logs.IDStart.
	nameless []File
	// children has the logs of subagents by the id of their parents, if the kind has Logs.ParentOf.
	children map[string][]File
	// needsAll is set, alone, if a look at some logs cannot tell whether they are sessions or subagents.
	needsAll bool
}

func (s *fileStore) top() *folder { return s.kind.top(s.root) }

func (s *fileStore) hasIDsInPaths() bool {
	return !slices.ContainsFunc(s.kind.Logs.Sessions, func(p Pattern) bool { return !p.hasID() })
}

// look lists the sessions whose names contain a text.
func (s *fileStore) look(text string, progress func()) (listing, error) {
	found := listing{lister: &lister{store: s, wanted: text, progress: progress}}
	files, err := found.lister.list()
	if text != "" && slices.ContainsFunc(files, s.kind.Logs.namesParent) {
		return listing{needsAll: true}, nil
	}
	files, found.children = s.kind.Logs.splitOffChildren(files)
	found.byID = make(map[string][]*Session, len(files))
	for _, file := range files {
		if !IsListable(file.ID) {
			continue
		}
		file.related.Store(file.chosen)
		if s.kind.Logs.IDStart != nil && !file.IsAgent && file.ID == stem(file.Name) {
			found.nameless = append(found.nameless, file)
		}
		session := s.sessionIn(file)
		found.all = append(found.all, session)
		found.byID[file.ID] = append(found.byID[file.ID], session)
	}
	return found, err
}

func (s *fileStore) sessionIn(file File) *Session {
	return s.sessions.Get(sessionKey{file.ID, file.onDisk}, func() *Session { return newFileSession(file) })
}

func (s *fileStore) list(progress func()) (listing, error) {
	s.demand.addAll()
	return s.listed.Get(func(listing) (listing, error) {
		defer s.sessions.Sweep()
		defer s.onDisk.Sweep()
		return s.look("", progress)
	})
}

// listWith returns a listing that holds the sessions of an id. A command that reads one session need not
// look at the others. But once a second id is wanted, as by find or rg, one listing of all is cheaper.
func (s *fileStore) listWith(id string, progress func()) (listing, error) {
	isOnlyID := s.demand.add(id)
	if !isOnlyID || !s.hasIDsInPaths() || s.kind.Logs.KeepsOrphans {
		return s.list(progress)
	}
	found, err := s.matched.Get(func(listing) (listing, error) { return s.look(id, progress) })
	if found.needsAll {
		return s.list(progress)
	}
	return found, err
}

func (s *fileStore) List(progress func()) ([]*Session, error) {
	found, err := s.list(progress)
	return found.all, err
}

func (s *fileStore) Find(id string, progress func()) ([]*Session, error) {
	found, err := s.listWith(id, progress)
	if sessions := found.byID[id]; sessions != nil {
		return sessions, err
	}
	for _, file := range found.nameless {
		if start := s.kind.Logs.IDStart(file.ID); start != "" && strings.HasPrefix(id, start+"-") {
			file.ID = id
			return []*Session{s.sessionIn(file)}, err
		}
	}
	return nil, err
}

func (s *fileStore) holds(session *Session) bool {
	found, _ := s.Find(session.ID, func() {})
	return slices.Contains(found, session)
}

// mayHaveAgents is false if a listing has just shown that the folder of a session's agents is not there.
func (s *fileStore) mayHaveAgents(session File) bool {
	found, isFresh := s.listed.Peek()
	first, _, isInFolder := strings.Cut(s.kind.Logs.Agents, "/")
	return !isFresh || !isInFolder || found.lister.mayHold(session.home, withID(first, session.ID))
}
