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

	"acpfs/internal/cache"
	"acpfs/internal/store"
	"acpfs/internal/warn"
	"acpfs/safeopen"
)

// Kind is Claude Code.
var Kind = store.Kind{
	Name:     "claude",
	Env:      "CLAUDE_CONFIG_DIR",
	Defaults: []string{".claude"},
	Recognises: func(root safeopen.Root) bool {
		return safeopen.Root(root.Path("projects")).HasDir(".")
	},
	Open: func(root safeopen.Root) store.Store {
		return &claudeStore{root: root, folders: safeopen.Root(root.Path("projects"))}
	},
}

const logSuffix = ".jsonl"

type claudeStore struct {
	root     safeopen.Root
	folders  safeopen.Root
	listed   cache.Fresh[[]*project]
	projects cache.Registry[string, *project]
	sessions cache.Registry[sessionKey, *session]
}

type sessionKey struct {
	project *project
	id      string
}

// listProjects returns each project folder once, however many links lead to it.
func (s *claudeStore) listProjects() ([]*project, error) {
	return s.listed.Get(func([]*project) (projects []*project, _ error) {
		entries, err := s.folders.ReadDir(".")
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
	isNew := func(p *project) bool {
		identity, err := p.root.Identity()
		defer func() { seen[identity] = true }()
		return err == nil && !seen[identity]
	}
	for _, p := range projects {
		isNew(p)
	}
	for _, name := range links {
		if p := s.project(name); isNew(p) {
			projects = append(projects, p)
		}
	}
	return projects
}

func (s *claudeStore) project(name string) *project {
	return s.projects.Get(name, func() *project { return &project{root: safeopen.Root(s.folders.Path(name))} })
}

func (s *claudeStore) session(p *project, id string) *session {
	return s.sessions.Get(sessionKey{p, id}, func() *session { return newSession(s, p, strings.Clone(id)) })
}

func (s *claudeStore) List(progress func()) (sessions []store.Session, _ error) {
	projects, err := s.listProjects()
	for _, p := range projects {
		files, err := p.files()
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			warn.Once("a project folder is left out: " + err.Error())
		}
		for _, id := range files.sessions {
			sessions = append(sessions, s.session(p, id))
		}
		progress()
	}
	s.sessions.Sweep()
	return sessions, err
}

func (s *claudeStore) Find(id string, progress func()) (sessions []store.Session, _ error) {
	if !isSessionName(id) {
		return nil, nil
	}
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
