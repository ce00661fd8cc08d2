package pages

import (
	"slices"

	"acpfs/internal/cache"
	"acpfs/internal/event"
	"acpfs/internal/transcript"
)

// A listing is the latest page, then each section before it paged backward on its own.
// So sections are paged in parallel, and after an append only the newest is paged again.

// Section is a section of the log, less the records that are on the latest page.
type Section struct {
	Span  transcript.Span
	below event.Position
}

// Sections returns the latest page, whose range may be zero, and the sections before
// it, newest first.
func (b Book) Sections() (latest Page, sections []Section, err error) {
	latest, err = b.Resolve(Latest, 0)
	isEmpty := err == nil && latest.First == 0
	if isEmpty || err != nil && !transcript.IsUnreadable(err) {
		return latest, nil, err
	}
	spans, err := b.Transcript.Sections()
	for _, span := range slices.Backward(spans) {
		switch {
		case latest.First == 0 || !latest.oldest.From.Before(span.To):
			sections = append(sections, Section{span, transcript.Newest})
		case span.From.Before(latest.oldest.To):
			span.To = latest.oldest.To
			sections = append(sections, Section{span, latest.First})
		}
	}
	return latest, sections, err
}

// List returns every page, newest first.
func (b Book) List() ([]Page, error) { return b.ListOutlining(nil) }

// OutlineSink takes a page's entry in outline.md. It is called on all cores.
type OutlineSink func(page Range, entry []byte)

// ListOutlining is List for a book of Markdown. It outlines the pages that it has to cut, from
// the same scan.
func (b Book) ListOutlining(outlined OutlineSink) ([]Page, error) {
	type listKey struct{ options Options }
	if pages, found := cache.Peek[[]Page](b.Current(), listKey{b.Options}); found {
		return pages, nil
	}
	latest, sections, err := b.Sections()
	if err != nil {
		return nil, err
	}
	bySection, err := transcript.Pass(b.Engine(), sections, func(section Section) ([]Page, error) {
		return b.pagesOf(section, outlined)
	})
	if err != nil {
		return nil, err
	}
	pages := slices.Concat(bySection...)
	if latest.First != 0 {
		pages = slices.Insert(pages, 0, latest)
	}
	if slices.ContainsFunc(pages, Page.isGap) {
		return b.nameGaps(pages)
	}
	b.Current().Put(listKey{b.Options}, pages, pageCost*len(pages))
	return pages, nil
}

const pageCost = 96

// A gap stands for segments that cannot be read, until nameGaps gives it a range.
func (p Page) isGap() bool { return p.First == 0 }

// PagesOf returns a section's pages, newest first. An unreadable segment leaves a page
// with a zero range.
func (b Book) PagesOf(section Section) ([]Page, error) { return b.pagesOf(section, nil) }

func (b Book) pagesOf(section Section, outlined OutlineSink) ([]Page, error) {
	type sectionKey struct {
		section Section
		options Options
	}
	pages, err := cache.Load(b.Lasting(), sectionKey{section, b.Options}, func() ([]Page, int, error) {
		defer b.Admit(section.Span)()
		c := cutter{book: b, outlined: outlined}
		c.startPage()
		err := c.cut(section)
		return c.pages, pageCost * len(c.pages), err
	})
	if transcript.IsUnreadable(err) { // the pages are good, but not worth remembering
		return pages, nil
	}
	return pages, err
}

// cutter pages a section.
type cutter struct {
	book       Book
	filler     *filler
	pages      []Page
	unreadable error
	// outlined may be nil. If it is not, kept is the filler's draft.
	outlined OutlineSink
	kept     *markdownDraft
}

// cut goes on past a segment that cannot be read, and then returns that error.
func (c *cutter) cut(section Section) error {
	for {
		if err := c.scan(section); err != nil {
			return err
		}
		last, retreated := c.filler.page, c.filler.retreated
		c.turnPage()
		if !retreated {
			return c.unreadable
		}
		section.Span.To, section.below = last.oldest.To, last.First
	}
}

// scan stops early if a page gives up records, since they have to be read again.
func (c *cutter) scan(section Section) error {
	scan := newestFirst
	scan.Span = section.Span
	for record, err := range c.book.Records(scan) {
		if transcript.IsUnreadable(err) {
			c.turnPage()
			c.pages = append(c.pages, Page{})
			c.unreadable = err
			continue
		}
		if err != nil {
			return err
		}
		if record.Position >= section.below {
			continue
		}
		added := c.filler.add(record)
		if c.filler.retreated {
			return nil
		}
		if !added {
			c.turnPage()
			c.filler.add(record)
		}
	}
	return nil
}

func (c *cutter) turnPage() {
	if c.filler.page.First != 0 {
		c.pages = append(c.pages, c.filler.page)
		c.outline(c.filler.page.Range)
	}
	c.startPage()
}

func (c *cutter) startPage() {
	if c.outlined == nil {
		c.filler = c.book.newFiller(transcript.Backward)
		return
	}
	c.kept = newMarkdownDraft(c.book, transcript.Backward, true)
	c.filler = &filler{draft: c.kept}
}

// outline leaves a page that fails to Book.Outline, which says why.
func (c *cutter) outline(page Range) {
	if c.outlined == nil {
		return
	}
	c.kept.retract(page.First)
	if entry, err := c.kept.outline(page); err == nil {
		c.outlined(page, entry)
	}
}

// nameGaps gives each run of gaps the positions between its neighbours, so that the
// listing shows where reading fails.
func (b Book) nameGaps(pages []Page) ([]Page, error) {
	pages = slices.CompactFunc(pages, func(p, q Page) bool { return p.isGap() && q.isGap() })
	if len(pages) == 1 {
		_, err := b.Resolve(Latest, 0)
		return nil, err
	}
	for i := range pages {
		if !pages[i].isGap() {
			continue
		}
		gap := Range{First: 1, Last: transcript.Newest >> 1}
		if i+1 < len(pages) {
			gap.First = pages[i+1].Last + 1
		}
		if i > 0 {
			gap.Last = max(pages[i-1].First-1, gap.First)
		}
		pages[i].Range = gap
	}
	return pages, nil
}
