package main

import (
	"fmt"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/term"
)

// progress keeps a line on a terminal's standard error up to date, once a search has
// run long enough to need one.
type progress struct {
	total int
	done  atomic.Int64

	mu      sync.Mutex // guards the terminal, and the fields below
	shown   bool
	stopped bool
}

func startProgress(total int) *progress {
	p := &progress{total: total}
	if term.IsTerminal(int(os.Stderr.Fd())) {
		time.AfterFunc(time.Second/2, p.draw)
	}
	return p
}

func (p *progress) step() { p.done.Add(1) }

func (p *progress) draw() {
	p.aside(func() {
		if !p.stopped {
			fmt.Fprintf(os.Stderr, "searched %d of %d sessions", p.done.Load(), p.total)
			p.shown = true
			time.AfterFunc(time.Second/5, p.draw)
		}
	})
}

// aside takes the line away before write uses the terminal.
func (p *progress) aside(write func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.shown {
		fmt.Fprint(os.Stderr, "\r\x1b[K")
		p.shown = false
	}
	write()
}

func (p *progress) stop() { p.aside(func() { p.stopped = true }) }
