// Package claude reads Claude Code's store, from release 1.0 on.
//
// A session is one growing file, projects/<project>/<id>.jsonl, whose lines form a
// tree by parentUuid. File order is conversation order, so the tree is consulted only
// to mark rewinds. Agents, workflow runs and large outputs lie in <id>/ beside it.
package claude

import (
	"errors"
	"io/fs"
	"strings"
	"syscall"

	"acpfs/internal/cache"
	"acpfs/internal/ndjson"
	"acpfs/internal/parallel"
	"acpfs/internal/store"
	"acpfs/internal/store/cursor"
	"acpfs/internal/transcript"
	"acpfs/safeopen"
)

// Kind is Claude Code.
var Kind = store.Kind{
	Name:           "claude",
	Places:         store.UsualPlaces("CLAUDE_CONFIG_DIR", ".claude"),
	Recognises:     recognises,
	RecognisesFile: recognisesFile,
	OpenFile:       openFile,
	Open: func(root safeopen.Root, engine *transcript.Engine) store.Store {
		return &claudeStore{engine: engine, root: root, folders: safeopen.Root(root.Path("projects"))}
	},
}

// recognises takes any projects/ but Cursor's, since one of Claude Code's may be empty, or arranged by hand.
func recognises(root safeopen.Root) bool {
	return safeopen.Root(root.Path("projects")).HasDir(".") && !cursor.Kind.Recognises(root)
}

const logSuffix = ".jsonl"

type claudeStore struct {
	engine   *transcript.Engine
	root     safeopen.Root
	folders  safeopen.Root
	listed   cache.Fresh[[]*project]
	projects cache.Registry[string, *project]
	sessions cache.Registry[sessionKey, *session]
	movables cache.Registry[string, *movable]
	clients  store.Clients
	outputs  cache.Fresh[map[string][]string]
}

type sessionKey struct {
	project *project
	id      string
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

func (s *claudeStore) session(p *project, id string) *session {
	id = strings.Clone(id)
	moves := s.movables.Get(id, func() *movable { return &movable{home: p} })
	return s.sessions.Get(sessionKey{p, id}, func() *session {
		log := ndjson.File{Root: p.root, Name: id + logSuffix}
		return &session{store: s, project: p, id: id, log: log, movable: moves}
	})
}

func (s *claudeStore) List(progress func()) ([]store.Session, error) {
	projects, err := s.listProjects()
	sessions, unread := parallel.Gather(projects, func(p *project) ([]store.Session, error) {
		defer progress()
		files, err := store.Optional(p.files())
		sessions := make([]store.Session, len(files.sessions))
		for i, id := range files.sessions {
			sessions[i] = s.session(p, id)
		}
		return sessions, err
	})
	s.sessions.Sweep()
	s.movables.Sweep()
	return sessions, errors.Join(err, unread)
}

func (s *claudeStore) Find(id string, progress func()) ([]store.Session, error) {
	if !isSessionName(id) {
		return nil, nil
	}
	var sessions []store.Session
	projects, err := s.listProjects()
	for _, p := range projects {
		if p.holds(id) {
			sessions = append(sessions, s.session(p, id))
		}
		progress()
	}
	return sessions, err
}

// isSessionName takes more than UUIDs, since people copy and rename transcripts.
func isSessionName(id string) bool {
	return store.IsListable(id) && !strings.HasPrefix(id, agentPrefix)
}
