package pages

import (
	"cmp"
	"fmt"
	"iter"
	"slices"

	"acpfs/internal/cache"
	"acpfs/internal/event"
	"acpfs/internal/transcript"
)

// Cut is a page that is rendered or outlined from the records that were decoded to cut it.
type Cut struct {
	Page
	// Unreadable is set on a gap, which stands for a segment that cannot be read.
	Unreadable error
	book       Book
	// kept is nil if the records have to be read again.
	kept draft
}

// cut ends a backward filler's page.
func (b Book) cut(f *filler) Cut {
	cut := Cut{Page: f.page, book: b}
	cut.hasOlder = f.isFull
	if cut.size != (Size{}) {
		b.Lasting().Put(pageKey{b.Options, cut.Range}, cut.size, 0)
	}
	if f.draft.retract(cut.First) {
		cut.kept = f.draft
	}
	return cut
}

// Render is Book.Render, but remembers nothing. It writes over buffer if that is large enough.
func (c Cut) Render(buffer []byte) (Rendered, error) {
	defer c.book.Hold()()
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

// OutlineKey names a page's entry in outline.md, in a transcript's lasting memo.
type OutlineKey struct {
	Options Options
	Range   Range
}

// rememberOutline leaves a page that it cannot outline to Book.Outline, which says why.
func (c Cut) rememberOutline() {
	if c.book.Options.Format != Markdown {
		return
	}
	if entry, err := c.Outline(); err == nil {
		c.book.Lasting().Put(OutlineKey{c.book.Options, c.Range}, entry, cap(entry))
	}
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
	listed, _ := cache.Peek[[]Page](b.Current(), listKey{b.Options})
	i, found := slices.BinarySearchFunc(listed, r.First, func(page Page, first event.Position) int {
		return cmp.Compare(first, page.First)
	})
	if found && listed[i].Range == r {
		return Cut{Page: listed[i], book: b}
	}
	return Cut{Page: Page{Range: r}, book: b}
}

func (b Book) cutBefore(position event.Position, keep bool) (Cut, error) {
	f := b.newFiller(transcript.Backward, keep)
	if _, err := f.fill(b.Between(1, position, newestFirst)); err != nil {
		return Cut{}, err
	}
	return b.cut(f), nil
}

// CutsOfShortLog yields the pages of List one by one, for a book of Markdown whose log is one section.
// The latest page then needs no scan of its own.
func (b Book) CutsOfShortLog() iter.Seq2[Cut, error] {
	return func(yield func(Cut, error) bool) {
		done := 0
		for cut, err := range b.CutsOf(Section{b.All(), transcript.Newest}) {
			if cut.Unreadable != nil {
				b.yieldListed(done, yield)
				return
			}
			if !yield(cut, err) {
				return
			}
			done++
		}
	}
}

// yieldListed goes on from a gap, since it takes a whole listing to name one.
func (b Book) yieldListed(done int, yield func(Cut, error) bool) {
	listed, err := b.List()
	if err != nil {
		yield(Cut{}, err)
		return
	}
	for _, page := range listed[min(done, len(listed)):] {
		if !yield(Cut{Page: page, book: b}, nil) {
			return
		}
	}
}

// CutsOf yields a section's pages, newest first, with its gaps among them. Whoever stops
// early spares the older ones their cutting.
func (b Book) CutsOf(section Section) iter.Seq2[Cut, error] { return b.cutsOf(section, true) }

func (b Book) cutsOf(section Section, keep bool) iter.Seq2[Cut, error] {
	return func(yield func(Cut, error) bool) {
		defer b.Admit(section.Span)()
		c := cutter{book: b, keep: keep, yield: yield}
		c.startPage()
		c.cut(section)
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
		section.Span.To = last.page.oldest.To
		section.below = last.page.First
	}
}

// scan ends early if a page gives up records that have to be read again. It reports
// whether to go on.
func (c *cutter) scan(section Section) (more bool) {
	scan := newestFirst
	scan.Span = section.Span
	scan.Retreat = new(transcript.Retreat)
	for record, err := range c.book.Records(scan) {
		if transcript.IsUnreadable(err) {
			if !c.turnPage() || !c.yield(Cut{Unreadable: err}, nil) {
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
