package fs

import (
	"sync"
	"time"

	"acpfs/pages"
)

// readAhead tells rg, which reads the pages that it lists, from find, which does not. For the first
// a listing also renders, which saves decoding each page again. For the second that would be waste.
type readAhead struct {
	// lastMiss has a time.Time for each pages.Format: when a page last had to be decoded for a lookup.
	lastMiss sync.Map
}

// readAheadTime is how long listings go on rendering. A reader that is still there then misses again.
const readAheadTime = time.Second

func (r *readAhead) noteMiss(book pages.Book) { r.lastMiss.Store(book.Options.Format, time.Now()) }

func (r *readAhead) list(book pages.Book) ([]pages.Page, error) {
	missed, hasMissed := r.lastMiss.Load(book.Options.Format)
	if hasMissed && time.Since(missed.(time.Time)) < readAheadTime {
		return book.ListForReading()
	}
	return book.List()
}
