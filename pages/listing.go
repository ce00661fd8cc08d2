package pages

import (
	"slices"

	"acpfs/internal/cache"
	"acpfs/internal/event"
	"acpfs/internal/ndjson"
	"acpfs/internal/store"
)

// A listing is the latest page, then each span before it paged backward on its own.
// So spans are paged in parallel, and after an append only the newest is paged again.

// Section is a span, less the records that are on the latest page.
type Section struct {
	Span  ndjson.Span
	below event.Position
}

// Sections returns the latest page, whose range may be zero, and the sections before
// it, newest first.
func (b Book) Sections() (latest Page, sections []Section, err error) {
	latest, err = b.Resolve(Latest, 0)
	if err == nil && latest.First == 0 || err != nil && !ndjson.IsUnreadable(err) {
		return latest, nil, err
	}
	spans, err := b.Spans()
	for _, span := range slices.Backward(spans) {
		switch {
		case latest.First == 0 || !latest.oldest.From.Before(span.To):
			sections = append(sections, Section{span, store.Newest})
		case span.From.Before(latest.oldest.To):
			sections = append(sections, Section{ndjson.Span{From: span.From, To: latest.oldest.To}, latest.First})
		}
	}
	return latest, sections, err
}

// List returns every page, newest first.
func (b Book) List() ([]Page, error) {
	type key struct {
		transcript store.Key
		version    uint64
		options    Options
	}
	if pages, found := cache.Peek[[]Page](cache.Tables, key{b.Key(), b.View.Version, b.Options}); found {
		return pages, nil
	}
	latest, sections, err := b.Sections()
	if err != nil {
		return nil, err
	}
	cut, err := store.Pass(sections, b.PagesOf)
	if err != nil {
		return nil, err
	}
	pages := slices.Concat(cut...)
	if latest.First != 0 {
		pages = slices.Insert(pages, 0, latest)
	}
	if slices.ContainsFunc(pages, Page.isGap) {
		return b.nameGaps(pages)
	}
	cache.Tables.Put(key{b.Key(), b.View.Version, b.Options}, pages, pageCost*len(pages))
	return pages, nil
}

const pageCost = 96

// A gap stands for segments that cannot be read, until nameGaps gives it a range.
func (p Page) isGap() bool { return p.First == 0 }

// PagesOf returns a section's pages, newest first. An unreadable segment leaves a page
// with a zero range.
func (b Book) PagesOf(section Section) ([]Page, error) {
	type key struct {
		transcript store.Key
		section    Section
		options    Options
	}
	pages, err := cache.Load(cache.Tables, key{b.Key(), section, b.Options}, func() ([]Page, int, error) {
		pages, err := b.cut(section)
		return pages, pageCost * len(pages), err
	})
	if ndjson.IsUnreadable(err) { // the pages are good, but not worth remembering
		return pages, nil
	}
	return pages, err
}

// cut pages a section. If a segment is unreadable, it returns that error with the pages.
func (b Book) cut(section Section) (pages []Page, unreadable error) {
	f := b.newFiller(ndjson.Backward)
	turn := func() {
		if f.page.First != 0 {
			pages = append(pages, f.page)
		}
		f = b.newFiller(ndjson.Backward)
	}
	for again := true; again; {
		again = false
		for record, err := range b.Records(store.Scan{Span: section.Span, Direction: ndjson.Backward}) {
			switch {
			case ndjson.IsUnreadable(err):
				turn()
				pages, unreadable = append(pages, Page{}), err
			case err != nil:
				return nil, err
			case record.Position >= section.below || f.add(record):
			case f.retreated:
				section.Span.To, section.below, again = f.page.oldest.To, f.page.First, true
			default:
				turn()
				f.add(record)
			}
			if again {
				break
			}
		}
		turn()
	}
	return pages, unreadable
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
		gap := Range{First: 1}
		if i+1 < len(pages) {
			gap.First = pages[i+1].Last + 1
		}
		if gap.Last = store.Newest >> 1; i > 0 {
			gap.Last = max(pages[i-1].First-1, gap.First)
		}
		pages[i].Range = gap
	}
	return pages, nil
}
