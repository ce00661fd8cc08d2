package codex

import (
	"cmp"
	"strings"
	"time"

	"acpfs/internal/base/alive"
	"acpfs/internal/event"
	"acpfs/internal/store"
)

// locksDir has a file for each thread that a client has loaded, which the client keeps
// locked. A client that is killed leaves the file, but not the lock.
const locksDir = "thread-writer-locks"

// Observe goes by the client: a command is its child and ends with it, and until then the
// client would log the command's end.
func (t *thread) Observe(p event.Process) event.Process {
	if t.store.clientOf(cmp.Or(p.Subagent, t.id)).Started(p) {
		p.State = event.ProcessRunning
	}
	return p
}

func (s *codexStore) clientOf(id string) store.Client { return s.clients.Of(id, s.liveClients) }

func (s *codexStore) liveClients() map[string]store.Client {
	entries, _ := s.root.ReadDir(locksDir)
	if len(entries) == 0 {
		return nil
	}
	locks := alive.ReadLocks()
	clients := map[string]store.Client{}
	for _, entry := range entries {
		if id, isLock := strings.CutSuffix(entry.Name, ".lock"); isLock {
			clients[id] = s.holderOf(entry.Name, locks)
		}
	}
	return clients
}

// holderOf returns the zero Client for a file that is not locked.
func (s *codexStore) holderOf(name string, locks alive.Locks) store.Client {
	lock, err := s.root.Stat(locksDir + "/" + name)
	if err != nil {
		return store.Client{}
	}
	pid, locked := locks.Holder(lock)
	if !locked {
		return store.Client{}
	}
	client := store.Client{Status: store.StatusRunning}
	if holder, found := alive.Find(pid); found {
		// A client may load a thread long after it starts, or take over an earlier one's file.
		created := event.Time(time.Unix(0, lock.Modified).UnixMilli())
		client.Since = max(holder.StartedAt(), created)
	}
	return client
}

func (t *thread) Client() store.Client { return t.store.clientOf(t.id) }
