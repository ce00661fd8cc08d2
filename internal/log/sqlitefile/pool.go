package sqlitefile

import (
	"slices"
	"sync"
	"time"
)

const (
	mostConnections = 4 // of one database, in use at once
	// mostIdle is for all databases together. Cursor's CLI has one for each chat, and a listing reads them all.
	mostIdle = 2 * mostConnections
	// idleLife is how long a connection's memory is kept for the next read.
	idleLife = 2 * time.Second
)

// connection serves one read at a time. Its reader, and the pages that SQLite has cached, last
// while the database is in one state.
type connection struct {
	database *Database
	image    image
	reader   *Reader // may be nil
}

func (c *connection) run(v version, allowed allowlist, read func(*Reader) error) error {
	c.image = image{version: v, fromMain: c.image.fromMain[:0]}
	if c.reader != nil && c.reader.state != v.state() {
		c.disconnect()
	}
	if c.reader == nil {
		reader, err := connect(&c.image, allowed)
		if err != nil {
			return err
		}
		c.reader = reader
	}
	return read(c.reader)
}

func (c *connection) disconnect() {
	if c.reader != nil {
		c.reader.close()
		c.reader = nil
	}
}

// pool keeps connections between reads, which tools/bench measures in "acpfs cat index/sessions.tsv, opencode-2000".
type pool struct {
	mu     sync.Mutex    // guards the rest
	idle   []*connection // least recently used first
	expiry *time.Timer
}

var connections pool

// take prefers the connection that was used last, whose cache is likeliest to have the pages wanted.
func (p *pool) take(d *Database) *connection {
	d.lent <- struct{}{}
	p.mu.Lock()
	defer p.mu.Unlock()
	for i, c := range slices.Backward(p.idle) {
		if c.database == d {
			p.idle = slices.Delete(p.idle, i, i+1)
			return c
		}
	}
	return &connection{database: d}
}

func (p *pool) giveBack(c *connection) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.idle = append(p.idle, c)
	<-c.database.lent
	p.keepOnly(mostIdle)
	if p.expiry == nil {
		p.expiry = time.AfterFunc(idleLife, p.expire)
		return
	}
	p.expiry.Reset(idleLife)
}

func (p *pool) expire() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.keepOnly(0)
}

// keepOnly needs the lock.
func (p *pool) keepOnly(count int) {
	for len(p.idle) > count {
		p.idle[0].disconnect()
		p.idle = slices.Delete(p.idle, 0, 1)
	}
}
