package claude

import (
	"sync"

	"acpfs/internal/store"
)

// followers keep up with the logs of one session.
type followers struct {
	log    store.Follower
	agents store.Registry[string, *store.Follower] // by path in the project folder
}

func (f *followers) agent(path string) *store.Follower {
	return f.agents.Get(path, func() *store.Follower { return new(store.Follower) })
}

// When a live session enters a worktree, the client moves its log to another project folder.
// So that an open page goes on reading, movable keeps the followers by id, not by folder.
type movable struct {
	followers
	mu       sync.Mutex // guards the rest
	home     *project   // the folder whose session has the followers
	sessions []*session // one for each folder that has had the id
}

// followers returns those of the session's id, unless a session in another folder has them.
func (s *session) followers() *followers {
	m := s.movable
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.home.root != s.project.root && m.home.holds(s.id) {
		return &s.own
	}
	m.home = s.project
	return &m.followers
}
