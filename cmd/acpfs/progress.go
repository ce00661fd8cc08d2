package main

import (
	"fmt"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/dustin/go-humanize"
	"golang.org/x/term"
)

// progress keeps a line on a terminal's standard error up to date, while a command has long been silent.
type progress struct {
	// searched counts sessions, of which a search has total.
	searched, total atomic.Int64

	mu      sync.Mutex // guards the terminal, and the fields below
	shown   bool
	stopped bool
}

// statusLine is taken away before anything else is written.
var statusLine progress

// start is given how many bytes of logs have been read.
func (p *progress) start(bytesRead func() int64) {
	if term.IsTerminal(int(os.Stderr.Fd())) {
		time.AfterFunc(time.Second/2, func() { p.draw(bytesRead) })
	}
}

// count has the line tell of a search of so many sessions. step is for each of them.
func (p *progress) count(sessions int) (step func()) {
	p.searched.Store(0)
	p.total.Store(int64(sessions))
	return func() { p.searched.Add(1) }
}

func (p *progress) draw(bytesRead func() int64) {
	p.aside(func() {
		if p.stopped {
			return
		}
		var parts []string
		if total := p.total.Load(); total > 0 {
			parts = append(parts, fmt.Sprintf("searched %d of %d sessions", p.searched.Load(), total))
		}
		if read := bytesRead(); read > 0 {
			parts = append(parts, "read "+humanize.Bytes(uint64(read))+" of logs")
		}
		fmt.Fprint(os.Stderr, strings.Join(parts, ", "))
		p.shown = parts != nil
		time.AfterFunc(time.Second/5, func() { p.draw(bytesRead) })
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

// beforeOutput ends the line for any command but a search, whose hits are whole lines with waits between them.
func (p *progress) beforeOutput(write func()) {
	p.aside(func() {
		p.stopped = p.stopped || p.total.Load() == 0
		write()
	})
}

func (p *progress) stop() { p.aside(func() { p.stopped = true }) }
