// Package claude reads Claude Code's store, from release 1.0 on.
//
// A session is one growing file, projects/<project>/<id>.jsonl, whose lines form a
// tree by parentUuid. File order is conversation order, so the tree is consulted only
// to mark rewinds. Agents, workflow runs and large outputs lie in <id>/ beside it.
package claude

import (
	"errors"
	"io/fs"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"

	"acpfs/internal/store"
	"acpfs/internal/store/cursor"
	"acpfs/safeopen"
)

// Kind is Claude Code.
var Kind = store.Kind{
	Name:    "claude",
	Places:  store.UsualPlaces("CLAUDE_CONFIG_DIR", ".claude"),
	History: []string{"projects"},
	Known: []string{
		"projects/*/sessions-index.json", "projects/*/memory",
		"projects/*/*/custom-title.json", "projects/*/*/tool-results", "projects/*/*/workflows",
		"projects/*/*/subagents/agent-*.*.json", // such as agent-ID.meta.json
		"projects/*/*/subagents/workflows/*/agent-*.*.json", "projects/*/*/subagents/workflows/*/journal.jsonl",
	},
	Linked:    "projects/*",
	IsStore:   recognises,
	IsOwnLine: isOfTranscript,
	OpenLone:  openFile,
	OpenStore: func(root safeopen.Root, engine *store.Engine) store.Store {
		return &claudeStore{engine: engine, root: root, folders: safeopen.Root(root.Path("projects"))}
	},
}

// recognises takes any projects/ but Cursor's, since one of Claude Code's may be empty, or arranged by hand.
func recognises(root safeopen.Root) bool {
	return safeopen.Root(root.Path("projects")).HasDir(".") && !cursor.Kind.Recognises(root)
}

const logSuffix = ".jsonl"

type claudeStore struct {
	engine   *store.Engine
	root     safeopen.Root
	folders  safeopen.Root
	listed   store.Fresh[[]*project]
	tries    store.Fresh[*atomic.Int64] // see isBeingWalked
	projects store.Registry[string, *project]
	movables store.Registry[string, *movable] // by session id
	clients  store.Clients
	outputs  store.Fresh[map[string][]string]
}

// listProjects returns each project folder once, however many links lead to it.
func (s *claudeStore) listProjects() ([]*project, error) {
	return s.listed.Get(func([]*project) ([]*project, error) {
		entries, err := s.folders.ReadDir(".")
		var projects []*project
		var links []string
		for _, entry := range entries {
			if entry.Type.IsDir() {
				projects = append(projects, s.project(entry.Name))
			} else if entry.Type&fs.ModeSymlink != 0 {
				links = append(links, entry.Name)
			}
		}
		if links != nil {
			projects = s.addLinked(projects, links)
		}
		s.projects.Sweep()
		return projects, err
	})
}

func (s *claudeStore) addLinked(projects []*project, links []string) []*project {
	seen := map[safeopen.Identity]bool{}
	for _, p := range projects {
		if identity, err := p.root.Identity(); err == nil {
			seen[identity] = true
		}
	}
	for _, name := range links {
		p := s.project(name)
		identity, err := p.root.Identity()
		if seen[identity] || errors.Is(err, syscall.ENOTDIR) || errors.Is(err, syscall.ELOOP) {
			continue
		}
		seen[identity] = err == nil // a link that cannot be followed stays, for List to report
		projects = append(projects, p)
	}
	return projects
}

func (s *claudeStore) project(name string) *project {
	return s.projects.Get(name, func() *project {
		return &project{root: safeopen.Root(s.folders.Path(name)), engine: s.engine}
	})
}

// session holds on to id, so that must not be memory that the caller reuses.
func (s *claudeStore) session(p *project, id string) *session {
	m := s.movables.Get(id, func() *movable { return &movable{home: p} })
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, known := range m.sessions {
		if known.project == p {
			return known
		}
	}
	created := &session{store: s, project: p, id: id, log: store.SessionLog(p.root, id+logSuffix), movable: m}
	created.export()
	m.sessions = append(m.sessions, created)
	return created
}

func (s *claudeStore) List(progress func()) ([]*store.Session, error) {
	projects, err := s.listProjects()
	sessions, unread := store.ListEach(projects, func(p *project) ([]*store.Session, error) {
		defer progress()
		files, err := store.Optional(p.files())
		sessions := make([]*store.Session, len(files.sessions))
		for i, id := range files.sessions {
			sessions[i] = &s.session(p, id).exported
		}
		return sessions, err
	})
	s.movables.Sweep()
	return sessions, errors.Join(err, unread)
}

func (s *claudeStore) Find(id string, progress func()) ([]*store.Session, error) {
	if !isSessionName(id) {
		return nil, nil
	}
	projects, err := s.listProjects()
	if s.isBeingWalked(len(projects)) {
		likely := projectsListing(projects, id, progress)
		sessions := s.findIn(likely, id, progress)
		if sessions != nil { // otherwise it may be newer than the listings
			return sessions, err
		}
	}
	return s.findIn(projects, id, progress), err
}

func (s *claudeStore) findIn(projects []*project, id string, progress func()) []*store.Session {
	var sessions []*store.Session
	for _, p := range projects {
		if p.holds(id) {
			sessions = append(sessions, &s.session(p, strings.Clone(id)).exported)
		}
		progress()
	}
	return sessions
}

// manyTries at opening a log take about as long as listing a few thousand.
const manyTries = 256

// isBeingWalked counts a Find's tries, one for each project. It reports whether there have just been
// so many that it is cheaper to list the projects, as when find or rg visits every session.
func (s *claudeStore) isBeingWalked(tries int) bool {
	recent, _ := s.tries.Get(func(*atomic.Int64) (*atomic.Int64, error) { return new(atomic.Int64), nil })
	before := recent.Add(int64(tries)) - int64(tries)
	return before >= manyTries
}

// projectsListing returns the projects that list a session, or cannot be listed.
func projectsListing(projects []*project, id string, progress func()) []*project {
	var listing []*project
	for _, p := range projects {
		files, err := p.files()
		if err != nil || slices.Contains(files.sessions, id) {
			listing = append(listing, p)
		}
		progress()
	}
	return listing
}

// isSessionName takes more than UUIDs, since people copy and rename transcripts.
func isSessionName(id string) bool {
	return store.IsListable(id) && !strings.HasPrefix(id, agentPrefix)
}
