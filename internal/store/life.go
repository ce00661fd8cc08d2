package store

import (
	"acpfs/internal/base/cache"
	"acpfs/internal/event"
)

// StatusRunning is the status of a session whose client is alive, and says no more.
const StatusRunning = "running"

// Client is a live program that has a session open. The zero value is none.
type Client struct {
	Status string
	// Since is when it opened the session, or 0 if that is not known.
	Since event.Time
}

// Started reports whether this client started a process, and not one that had the session open before.
func (c Client) Started(p event.Process) bool { return c.Since != 0 && p.StartedAt >= c.Since }

// Clients is the live clients of one store. All its sessions share one look.
type Clients struct {
	bySession cache.Fresh[map[string]Client]
}

// Of returns a session's client. look returns those of the whole store, by session id. A pid file or
// a lock file outlasts a client that is killed, so look must check each with package alive.
func (c *Clients) Of(id string, look func() map[string]Client) Client {
	bySession, _ := c.bySession.Get(func(map[string]Client) (map[string]Client, error) { return look(), nil })
	return bySession[id]
}
