package fs

import (
	"sync"
	"time"

	"acpfs/internal/cache"
	"acpfs/pages"
)

// readAhead tells rg, which reads the pages that it lists, from find, which does not. For the first
// a listing also renders, which saves decoding each page again. For the second that would be waste.
type readAhead struct {
	// lastMiss has a time.Time for each pages.Format: when a page last had to be decoded for a lookup.
	lastMiss sync.Map

	mu sync.Mutex // guards the rest
	// lastOutline is when an outline.md was last looked up, as du does in each session.
	lastOutline time.Time
	// unread counts the misses in one log since any page was read.
	unread   int
	unreadIn cache.Memo
}

// readAheadTime is how long listings go on rendering. A reader that is still there then misses again.
const readAheadTime = time.Second

// sizingMisses is how many pages in a row tell that only their sizes are wanted. It is more than a
// reader's threads look up at once.
const sizingMisses = 32

func (r *readAhead) noteMiss(book pages.Book) {
	r.lastMiss.Store(book.Options.Format, time.Now())
	if r.countUnread(book.Lasting()) == sizingMisses {
		book.SizeListed()
	}
}

func (r *readAhead) countUnread(log cache.Memo) int {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.unreadIn != log {
		r.unreadIn = log
		r.unread = 0
	}
	r.unread++
	return r.unread
}

func (r *readAhead) noteRead() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.unread = 0
}

func (r *readAhead) noteOutline() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.lastOutline = time.Now()
}

func (r *readAhead) expectsOutline() bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return time.Since(r.lastOutline) < readAheadTime
}

func (r *readAhead) list(book pages.Book) ([]pages.Page, error) {
	missed, hasMissed := r.lastMiss.Load(book.Options.Format)
	if hasMissed && time.Since(missed.(time.Time)) < readAheadTime {
		return book.ListForReading(r.expectsOutline())
	}
	return book.List()
}
