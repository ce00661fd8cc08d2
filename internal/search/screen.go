package search

import (
	"sync/atomic"

	"acpfs/internal/store"
	"acpfs/internal/transcript"
	"acpfs/trajectories"
)

// screen rules out small sessions or logs that cannot match, before dearer work on them.
type screen struct {
	// streak counts those that have passed since one was last ruled out.
	streak atomic.Int64
}

// While everything passes, as with a common word, screening only delays the first hit.
// So after a long streak it just takes samples.
const longStreak, sampleEvery = 4, 16

func (s *screen) passes(mayMatch func() bool) bool {
	streak := s.streak.Add(1)
	isSkipped := streak > longStreak && streak%sampleEvery != 0
	if isSkipped || mayMatch() {
		return true
	}
	s.streak.Store(0)
	return false
}

func (s *Search) sessionMayMatch(session store.Session) bool {
	t, err := session.Transcript()
	if err != nil || t.HasArchive() {
		return true
	}
	defer t.Hold()() // listing agents reads it too
	if s.mayMatchIn(t) {
		return true
	}
	agents, err := trajectories.All(session)
	for _, agent := range agents {
		if s.mayMatch(agent) {
			return true
		}
	}
	return err != nil
}

func (s *Search) mayMatch(log store.Log) bool {
	t, err := log.Transcript()
	if err != nil {
		return true
	}
	defer t.Hold()()
	return s.mayMatchIn(t)
}

func (s *Search) mayMatchIn(t *transcript.Transcript) bool {
	if !isSmall(t) {
		return true
	}
	found, err := s.Pattern.sieve(t).examineShort()
	return err != nil || !found.isEmpty()
}
