package transcript

import (
	"sync"

	"acpfs/internal/event"
	"acpfs/internal/log/decode"
)

// bestTitle is the best title line that any scan of a log has passed. So a whole pass
// improves on a title that is far from both ends, at no cost of its own.
type bestTitle struct {
	mu       sync.Mutex // guards both
	title    decode.Title
	position event.Position
}

func (b *bestTitle) offer(title decode.Title, position event.Position) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if title.Rank > b.title.Rank || title.Rank == b.title.Rank && position > b.position {
		b.title, b.position = title, position
	}
}

func (b *bestTitle) get() placedTitle {
	b.mu.Lock()
	defer b.mu.Unlock()
	return placedTitle{Title: b.title, Position: b.position}
}

// Title returns the best title that a scan has passed, or the zero Title.
func (t *Transcript) Title() decode.Title { return t.title.get().Title }

// OfferTitle notes the title of the line at a position, unless it is empty. A scan that
// decodes does so itself.
func (t *Transcript) OfferTitle(title decode.Title, position event.Position) {
	if title.Text != "" {
		t.title.offer(title, position)
	}
}

// noteTitle looks for a title in the current record, which has no events. Its members are
// known, so the extractor rules it out sooner than a search for the hints would.
func (w *walker) noteTitle() {
	const longestTitleLine = 8 << 10
	r, titles := &w.record, w.transcript.Format.Titles
	if titles == nil || r.Size > longestTitleLine {
		return
	}
	for _, title := range titles.Extract(nil, r, &w.lookBack) {
		w.transcript.OfferTitle(title, r.Position)
	}
}
