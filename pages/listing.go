package pages

import (
	"cmp"
	"errors"
	"slices"

	"acpfs/internal/base/cache"
	"acpfs/internal/event"
	"acpfs/internal/log/transcript"
)

// A listing is the latest page, then each section before it paged backward on its own.
// So sections are paged in parallel, and after an append only the newest is paged again.

// Section is a part of the log that is paged on its own.
type Section struct {
	span transcript.Span
	// below leaves out the records that are on the latest page.
	below event.Position
	// isLatest is set if the section is the latest page alone. Its span is then the whole log.
	isLatest bool
}

// Sections returns the book's sections, newest first. Most logs have one.
func (b Book) Sections() ([]Section, error) {
	spans, err := b.Transcript.Sections()
	if err != nil {
		return nil, err
	}
	if len(spans) == 1 {
		return []Section{{span: spans[0], below: transcript.Newest}}, nil
	}
	whole := transcript.Span{From: spans[0].From, To: spans[len(spans)-1].To}
	sections := []Section{{span: whole, below: transcript.Newest, isLatest: true}}
	pages, err := b.pagesOf(sections[0])
	if err != nil || pages == nil {
		return nil, err
	}
	latest := pages[0]
	if latest.isGap() {
		sections = nil
	}
	for _, span := range slices.Backward(spans) {
		switch {
		case latest.isGap() || !latest.Oldest.From.Before(span.To):
			sections = append(sections, Section{span: span, below: transcript.Newest})
		case span.From.Before(latest.Oldest.To):
			span.To = latest.Oldest.To
			sections = append(sections, Section{span: span, below: latest.First})
		}
	}
	return sections, nil
}

// listing is a book's pages at one version of its log, newest first.
type listing struct {
	pages []Page
	// sections has the section of each page, and firstOf the index of each section's first page.
	sections []Section
	firstOf  map[Section]int
	// partial has the records that the pages show only in part.
	partial map[event.Position]bool
}

type listKey struct{ options Options }

// listed returns a page of the listing and its index in its section, if the book has been listed since the log changed.
func (b Book) listed(r Range) (page Page, section Section, index int, found bool) {
	l, isListed := cache.Peek[*listing](b.Current(), listKey{b.Options})
	if !isListed {
		return Page{}, Section{}, 0, false
	}
	i, found := slices.BinarySearchFunc(l.pages, r.First, func(page Page, first event.Position) int {
		return cmp.Compare(first, page.First)
	})
	if !found || l.pages[i].Range != r {
		return Page{}, Section{}, 0, false
	}
	return l.pages[i], l.sections[i], i - l.firstOf[l.sections[i]], true
}

// List returns every page, newest first. It renders none.
func (b Book) List() ([]Page, error) {
	if l, found := cache.Peek[*listing](b.Current(), listKey{b.Options}); found {
		return l.pages, nil
	}
	b, done := b.Open()
	defer done()
	sections, err := b.Sections()
	if err != nil {
		return nil, err
	}
	bySection, err := transcript.Pass(b.Engine(), sections, b.pagesOf)
	if err != nil {
		return nil, err
	}
	l := &listing{firstOf: make(map[Section]int, len(sections)), partial: map[event.Position]bool{}}
	for i, section := range sections {
		l.firstOf[section] = len(l.pages)
		l.pages = append(l.pages, bySection[i]...)
		l.sections = append(l.sections, slices.Repeat([]Section{section}, len(bySection[i]))...)
	}
	for _, page := range l.pages {
		for _, position := range page.Partial {
			l.partial[position] = true
		}
	}
	if slices.ContainsFunc(l.pages, Page.isGap) {
		return b.nameGaps(l.pages)
	}
	b.Current().Put(listKey{b.Options}, l, 2*pageCost*len(l.pages))
	return l.pages, nil
}

const pageCost = 112

// A gap stands for segments that cannot be read, until nameGaps gives it a range.
func (p Page) isGap() bool { return p.First == 0 }

// sectionKey names a section's pages in a transcript's lasting memo.
type sectionKey struct {
	section Section
	options Options
}

// errHasGap keeps pages that are good from being remembered, since the gap among them may close.
var errHasGap = errors.New("a segment cannot be read")

// pagesOf returns a section's pages, newest first. An unreadable segment leaves a gap.
func (b Book) pagesOf(section Section) ([]Page, error) {
	pages, err := cache.Load(b.Lasting(), sectionKey{section, b.Options}, func() ([]Page, int, error) {
		pages, err := transcript.Digest(b.Transcript, b.keyOf("pages", section), func() ([]Page, error) {
			return b.collect(section)
		})
		return pages, pageCost * len(pages), err
	})
	if errors.Is(err, errHasGap) {
		return pages, nil
	}
	return pages, err
}

// collect cuts a section. It goes on past a gap.
func (b Book) collect(section Section) (pages []Page, gap error) {
	for cut, err := range b.cutsOf(section, false) {
		if err != nil {
			return nil, err
		}
		pages = append(pages, cut.Page)
		if cut.isGap() {
			gap = errHasGap
		}
	}
	return pages, gap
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
