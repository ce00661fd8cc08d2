package acpmux

import (
	"time"

	"acpfs/internal/base/alive"
	"acpfs/internal/event"
	"acpfs/internal/store"
)

// lockName is the file that the daemon keeps locked. One that is killed leaves the file, but not the lock.
const lockName = "daemon.lock"

// daemon is the program that runs all of a store's sessions.
type daemon struct {
	isAlive bool
	// startedAt is 0 if that is not known.
	startedAt event.Time
}

func (s *muxStore) liveDaemon() daemon {
	found, _ := s.daemon.Get(func(daemon) (daemon, error) {
		lock, err := s.root.Stat(lockName)
		if err != nil {
			return daemon{}, nil
		}
		pid, isLocked := alive.ReadLocks().Holder(lock)
		holder := daemon{isAlive: isLocked}
		if process, found := alive.Find(pid); found {
			holder.startedAt = process.StartedAt()
		}
		return holder, nil
	})
	return found
}

// Client goes by the status in session.json. That outlasts a daemon that is killed, so it counts
// only if the daemon that runs now has written it.
func (s *session) Client() store.Client {
	daemon := s.store.liveDaemon()
	if !daemon.isAlive {
		return store.Client{}
	}
	m := s.metadata()
	hasAgent := m.status == "ready" || m.status == "running" || m.status == "waiting" // an idle session has no process
	if !hasAgent || m.isWatching {
		return store.Client{}
	}
	saved, err := s.store.root.Stat(s.dir + "/session.json")
	if err != nil || time.Unix(0, saved.Modified).Before(daemon.startedAt.UTC()) {
		return store.Client{}
	}
	return store.Client{Status: m.status}
}
