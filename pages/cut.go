package pages

import (
	"fmt"
	"iter"

	"acpfs/internal/event"
	"acpfs/internal/log/transcript"
)

// Cut is a page that is rendered or outlined from the records that were decoded to cut it.
type Cut struct {
	Page
	book Book
	// kept is nil if the records have to be read again.
	kept draft
}

// cut ends a backward filler's page.
func (b Book) cut(f *filler) Cut {
	cut := Cut{Page: f.page, book: b}
	cut.HasOlder = f.isFull
	if f.draft.retract(cut.First) {
		cut.kept = f.draft
	}
	return cut
}

// Render is Book.Render, but remembers nothing. It writes over buffer if that is large enough.
func (c Cut) Render(buffer []byte) (Rendered, error) {
	book, done := c.book.Open()
	defer done()
	c.book = book
	d, err := c.draft()
	if err != nil {
		return Rendered{}, err
	}
	page, err := d.render(c.Page, buffer)
	if err != nil {
		return Rendered{}, err
	}
	// Readers size their buffers by the cap, so a bound that was too low must not get out.
	if len(page.Bytes) > c.book.Options.Bytes {
		return Rendered{}, fmt.Errorf("internal error: page %s of %s is %d bytes, over its cap of %d",
			c.Range, c.book.Heading, len(page.Bytes), c.book.Options.Bytes)
	}
	return page, nil
}

// Outline returns the entry in outline.md of a page of Markdown.
func (c Cut) Outline() ([]byte, error) {
	d, err := c.draft()
	if err != nil {
		return nil, err
	}
	return d.(*markdownDraft).outline(c.Page)
}

func (c Cut) draft() (draft, error) {
	if c.kept != nil {
		return c.kept, nil
	}
	d := c.book.newDraft(transcript.Backward, true)
	return d, c.book.fill(d, c.Page)
}

// uncut returns the page of a range, with what a listing has learnt of it, if one is at hand.
func (b Book) uncut(r Range) Cut {
	page, _, _, _ := b.listed(r)
	page.Range = r
	return Cut{Page: page, book: b}
}

func (b Book) cutBefore(position event.Position, keep bool) (Cut, error) {
	f := b.newFiller(transcript.Backward, keep)
	if _, err := f.fill(b.Between(1, position, newestFirst)); err != nil {
		return Cut{}, err
	}
	return b.cut(f), nil
}

// cutsOf yields a section's pages, newest first, with its gaps among them.
func (b Book) cutsOf(section Section, keep bool) iter.Seq2[Cut, error] {
	return func(yield func(Cut, error) bool) {
		if section.isLatest {
			b.cutLatest(keep, yield)
			return
		}
		defer b.Admit(section.span)()
		c := cutter{book: b, keep: keep, yield: yield}
		c.startPage()
		c.cut(section)
	}
}

func (b Book) cutLatest(keep bool, yield func(Cut, error) bool) {
	cut, err := b.cutBefore(transcript.Newest, keep)
	switch {
	case transcript.IsUnreadable(err):
		yield(Cut{book: b}, nil)
	case err != nil, cut.First != 0:
		yield(cut, err)
	}
}

// cutter pages a section.
type cutter struct {
	book   Book
	keep   bool
	filler *filler
	yield  func(Cut, error) bool
}

func (c *cutter) cut(section Section) {
	for c.scan(section) {
		last := c.filler
		more := c.turnPage()
		if !more || !last.retreated {
			return
		}
		section.span.To = last.page.Oldest.To
		section.below = last.page.First
	}
}

// scan ends early if a page gives up records that have to be read again. It reports
// whether to go on.
func (c *cutter) scan(section Section) (more bool) {
	scan := newestFirst
	scan.Span = section.span
	scan.Retreat = new(transcript.Retreat)
	for record, err := range c.book.Records(scan) {
		if transcript.IsUnreadable(err) {
			if !c.turnPage() || !c.yield(Cut{book: c.book}, nil) {
				return false
			}
			continue
		}
		if err != nil {
			c.yield(Cut{}, err)
			return false
		}
		if record.Position >= section.below {
			continue
		}
		added := c.filler.add(record)
		if added {
			continue
		}
		retreated := c.filler.retreated
		if retreated && !scan.Retreat.Below(c.filler.page.First) {
			return true
		}
		if !c.turnPage() {
			return false
		}
		if !retreated {
			c.filler.add(record)
		}
	}
	return true
}

func (c *cutter) turnPage() (more bool) {
	full := c.filler
	c.startPage()
	return full.page.First == 0 || c.yield(c.book.cut(full), nil)
}

func (c *cutter) startPage() { c.filler = c.book.newFiller(transcript.Backward, c.keep) }
