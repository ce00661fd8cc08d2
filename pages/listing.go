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
func (b Book) Sections() (latest Cut, sections []Section, err error) {
	defer b.Hold()()
	latest, err = b.cutBefore(transcript.Newest, true)
	sections, err = b.sectionsBefore(latest.Page, err)
	return latest, sections, err
}

// sectionsBefore takes the latest page, or why it could not be cut.
func (b Book) sectionsBefore(latest Page, err error) ([]Section, error) {
	isEmpty := err == nil && latest.First == 0
	if isEmpty || err != nil && !transcript.IsUnreadable(err) {
		return nil, err
	}
	var sections []Section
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
	return sections, err
}

// List returns every page, newest first.
func (b Book) List() ([]Page, error) { return b.list(nil) }

// ListForReading is List for whoever is about to read the pages. Those of a short log fit in
// memory, so it renders them from the scan that cuts them, and may outline them too.
func (b Book) ListForReading(outlines bool) ([]Page, error) {
	if !b.IsShort() {
		return b.List()
	}
	return b.list(func(cut Cut) {
		_, _ = b.remember(cut) // the read meets any error again
		if outlines {
			cut.rememberOutline()
		}
	})
}

// ListOutlining is List for a book of Markdown. It outlines the pages that it has to cut, from
// the same scan.
func (b Book) ListOutlining() ([]Page, error) { return b.list(Cut.rememberOutline) }

// cutUser is given pages as they are cut, while their records are at hand. It may be nil.
type cutUser func(Cut)

type listKey struct{ options Options }

func (b Book) list(use cutUser) ([]Page, error) {
	if pages, found := cache.Peek[[]Page](b.Current(), listKey{b.Options}); found {
		return pages, nil
	}
	if b.IsShort() {
		pages, err := b.listInOneScan(use)
		if !transcript.IsUnreadable(err) {
			return pages, err
		}
	}
	return b.listBySections(use)
}

// listInOneScan is for a log of one section, where the latest page needs no scan of its own.
func (b Book) listInOneScan(use cutUser) ([]Page, error) {
	return cache.Load(b.Current(), listKey{b.Options}, func() ([]Page, int, error) {
		defer b.Hold()()
		return b.collect(Section{b.All(), transcript.Newest}, use)
	})
}

func (b Book) listBySections(use cutUser) ([]Page, error) {
	latest, err := b.resolve(Before, transcript.Newest, false)
	sections, err := b.sectionsBefore(latest, err)
	if err != nil {
		return nil, err
	}
	bySection, err := transcript.Pass(b.Engine(), sections, func(section Section) ([]Page, error) {
		return b.pagesOf(section, use)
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

const pageCost = 112

// A gap stands for segments that cannot be read, until nameGaps gives it a range.
func (p Page) isGap() bool { return p.First == 0 }

// pagesOf returns a section's pages, newest first. An unreadable segment leaves a gap.
func (b Book) pagesOf(section Section, use cutUser) ([]Page, error) {
	type sectionKey struct {
		section Section
		options Options
	}
	pages, err := cache.Load(b.Lasting(), sectionKey{section, b.Options}, func() ([]Page, int, error) {
		return b.collect(section, use)
	})
	if transcript.IsUnreadable(err) { // the pages are good, but not worth remembering
		return pages, nil
	}
	return pages, err
}

// collect cuts a section. It goes on past a gap, and then returns its cause.
func (b Book) collect(section Section, use cutUser) (pages []Page, cost int, unreadable error) {
	for cut, err := range b.cutsOf(section, use != nil) {
		if err != nil {
			return nil, 0, err
		}
		pages = append(pages, cut.Page)
		if cut.Unreadable != nil {
			unreadable = cut.Unreadable
		} else if use != nil {
			use(cut)
		}
	}
	return pages, pageCost * len(pages), unreadable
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
