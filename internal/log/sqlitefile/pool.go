package sqlitefile

import (
	"runtime"
	"sync"
	"time"
)

const (
	mostConnections = 4
	// idleLife is how long a connection's memory is kept for the next read.
	idleLife = 2 * time.Second
)

// connection serves one read at a time. Its reader, and the pages that SQLite has cached, last
// while the database is in one state.
type connection struct {
	image  image
	reader *Reader // may be nil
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

// pool lends connections, so that several cores can read at once. Keeping them between reads
// is measured by tools/bench, in "acpfs cat index/sessions.tsv, opencode-2000".
type pool struct {
	lent chan struct{} // has an element for each connection in use

	mu     sync.Mutex // guards the rest
	idle   []*connection
	expiry *time.Timer
}

func newPool() *pool {
	return &pool{lent: make(chan struct{}, min(runtime.GOMAXPROCS(0), mostConnections))}
}

// take prefers the connection that was used last, whose cache is likeliest to have the pages wanted.
func (p *pool) take() *connection {
	p.lent <- struct{}{}
	p.mu.Lock()
	defer p.mu.Unlock()
	last := len(p.idle) - 1
	if last < 0 {
		return &connection{}
	}
	c := p.idle[last]
	p.idle = p.idle[:last]
	return c
}

func (p *pool) giveBack(c *connection) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.idle = append(p.idle, c)
	<-p.lent
	if p.expiry == nil {
		p.expiry = time.AfterFunc(idleLife, p.disconnectIdle)
		return
	}
	p.expiry.Reset(idleLife)
}

func (p *pool) disconnectIdle() {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, c := range p.idle {
		c.disconnect()
	}
}
