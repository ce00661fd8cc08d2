package pages

import (
	"acpfs/internal/event"
	"acpfs/internal/log/transcript"
)

// filler fills one page in one direction, and chooses where to cut it.
type filler struct {
	draft draft
	page  Page
	// message is the streamed message that the page may end inside, and whole is the
	// page as it was before that message.
	message event.Flow
	whole   Page
	// retreated is set if the cut went back to whole, giving up records.
	retreated bool
	// isFull is set once a record has not fitted.
	isFull bool
}

func (b Book) newFiller(direction transcript.Direction, keep bool) *filler {
	return &filler{draft: b.newDraft(direction, keep)}
}

// fill adds records until the page is full. An unreadable segment only ends the page,
// unless nothing is on it.
func (f *filler) fill(next records) (Page, error) {
	for record, err := range next {
		if transcript.IsUnreadable(err) && f.page.First != 0 {
			break
		}
		if err != nil {
			return Page{}, err
		}
		if added := f.add(record); !added {
			break
		}
	}
	return f.page, nil
}

// add takes the next record, or reports that the page is full without it.
func (f *filler) add(record *transcript.Record) bool {
	flow := record.Flow()
	if flow != event.Passes && flow != f.message {
		f.message = event.Passes
	}
	shown, partial := f.draft.add(record)
	if shown && f.page.First != 0 && !f.draft.fits() {
		if f.message != event.Passes && f.whole.First != 0 {
			f.page = f.whole
			f.retreated = true
		}
		f.isFull = true
		return false
	}
	if flow > event.Breaks && f.message == event.Passes {
		f.message = flow
		f.whole = f.page
	}
	if shown {
		f.page.include(record, partial)
		f.page.Size = f.draft.exactSize()
	}
	return true
}

func (p *Page) include(record *transcript.Record, partial bool) {
	if p.First == 0 || record.Position < p.First {
		p.First = record.Position
		p.Oldest = record.Span
		p.StartsAlone = record.Alone
	}
	if record.Position > p.Last {
		p.Last = record.Position
		p.End = record.Span.To
		p.EndsAlone = record.Alone
	}
	if partial {
		p.Partial = append(p.Partial, record.Position)
	}
}
