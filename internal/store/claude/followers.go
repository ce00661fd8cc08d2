package claude

import (
	"sync"

	"acpfs/internal/base/cache"
	"acpfs/internal/log/transcript"
)

// followers keep up with the logs of one session.
type followers struct {
	log    transcript.Follower
	agents cache.Registry[string, *transcript.Follower] // by path in the project folder
}

func (f *followers) agent(path string) *transcript.Follower {
	return f.agents.Get(path, func() *transcript.Follower { return new(transcript.Follower) })
}

// movable is the followers that go with an id from one project folder to the next.
// The client moves a live session when it enters a worktree.
type movable struct {
	followers
	mu   sync.Mutex // guards home
	home *project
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
