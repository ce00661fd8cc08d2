package pages

import (
	"encoding/binary"
	"errors"
	"slices"
	"strconv"
	"sync"

	"acpfs/internal/base/cache"
	"acpfs/internal/base/grams"
	"acpfs/internal/log/transcript"
)

// One pass over a section cuts its pages of Markdown, and renders and outlines each while its records
// are at hand. It leaves two digests in the cache:
//
//	"pages"    the pages' ranges and sizes. Its texts are the pages, and then the section's outline.
//	"filters"  a filter of each page's text, which is all that most searches read.
//
// A listing needs no text, so it only cuts. Its "pages" has no sizes, and a later pass replaces it.

func (b Book) keyOf(digest string, section Section) transcript.Key {
	name := digest + string(b.Options.Format) + b.Options.Suffix + " " + strconv.Itoa(b.Options.Bytes)
	if section.isLatest {
		name += " latest"
	}
	return transcript.Key{Name: name, Span: section.span, Detail: strconv.FormatInt(int64(section.below), 10)}
}

// pageBuffers hold a page while it is searched or compressed.
// Benchmark, together with the buffers of package diskcache: acpfs grep, all hits, on real.
var pageBuffers = sync.Pool{New: func() any { return new([]byte) }}

// Visitor is given a page and its text, which it must not keep, or else why the page cannot be read.
type Visitor func(page Page, text []byte, err error)

// ErrGap stands for the pages of a segment that cannot be read.
var ErrGap = errors.New("part of the log cannot be read; `acpfs doctor` says why")

// digested is what a pass leaves in memory.
type digested struct {
	pages   []Page
	outline []byte
}

// digest makes the pass over a section. It goes on past a page that cannot be read, and then keeps nothing.
func (b Book) digest(section Section, visit Visitor) (digested, error) {
	b, done := b.Open()
	defer done()
	buffer := pageBuffers.Get().(*[]byte)
	defer pageBuffers.Put(buffer)
	key := b.keyOf("pages", section)
	texts := b.NewTextWriter(key)
	var made digested
	var filters []byte
	isWhole := true
	for cut, err := range b.cutsOf(section, true) {
		if err != nil {
			return digested{}, err
		}
		rendered, outline, err := cut.renderAndOutline(*buffer)
		cut.Size = rendered.Size()
		visit(cut.Page, rendered.Bytes, err)
		made.pages = append(made.pages, cut.Page)
		if err != nil {
			isWhole = false
			continue
		}
		*buffer = rendered.Bytes
		made.outline = append(made.outline, outline...)
		if texts != nil {
			texts.Add(rendered.Bytes)
			filters = appendFilter(filters, grams.Of(rendered.Bytes), cut.Partial != nil)
		}
	}
	if !isWhole {
		return made, errHasGap
	}
	texts.Add(made.outline)
	b.Keep(transcript.Value(key, made.pages, texts), transcript.Bytes(b.keyOf("filters", section), filters))
	return made, nil
}

func (c Cut) renderAndOutline(buffer []byte) (rendered Rendered, outline []byte, err error) {
	if c.isGap() {
		return Rendered{}, nil, ErrGap
	}
	rendered, err = c.Render(buffer)
	if err == nil && !c.book.Options.Chat {
		outline, err = c.Outline()
	}
	return rendered, outline, err
}

// appendFilter writes a filter after its size, whose lowest bit tells a page that shows records only in part.
func appendFilter(filters []byte, filter grams.Filter, hasPartial bool) []byte {
	size := uint64(len(filter)) << 1
	if hasPartial {
		size |= 1
	}
	return append(binary.AppendUvarint(filters, size), filter...)
}

// Query reports whether a text with a filter may hold what is looked for.
type Query func(grams.Filter) bool

// lead is a page that a search cannot pass over.
type lead struct {
	index int
	// mayMatch is unset if only the records that it shows in part may.
	mayMatch bool
}

// leads reports false if the section has not been digested.
func (b Book) leads(section Section, query Query) (leads []lead, isKnown bool) {
	isKnown = b.RecallBytes(b.keyOf("filters", section), func(filters []byte) {
		for index := 0; len(filters) > 0; index++ {
			size, start := binary.Uvarint(filters)
			end := start + int(size>>1)
			if mayMatch := query(filters[start:end]); mayMatch || size&1 == 1 {
				leads = append(leads, lead{index, mayMatch})
			}
			filters = filters[end:]
		}
	})
	return leads, isKnown
}

// RulesOut reports whether the cache shows that nothing in the book can match. It makes no pass.
func (b Book) RulesOut(query Query) bool {
	if !b.HasDigests() || b.awaitsArchives() {
		return false
	}
	sections, err := b.Sections()
	return err == nil && !slices.ContainsFunc(sections, func(section Section) bool {
		leads, isKnown := b.leads(section, query)
		return leads != nil || !isKnown
	})
}

// Search visits the pages of a section that may match, newest first, and those that show records only in
// part. The text is nil if it cannot match. It digests the section if the cache lacks any of them.
func (b Book) Search(section Section, query Query, visit Visitor) error {
	visited, isDone := b.searchDigest(section, query, visit)
	if isDone {
		return nil
	}
	index := 0
	_, err := b.digest(section, func(page Page, text []byte, err error) {
		if index >= visited {
			visit(page, text, err)
		}
		index++
	})
	if errors.Is(err, errHasGap) {
		return nil
	}
	return err
}

// searchDigest returns how many pages it has dealt with, if it meets one that the cache lacks.
func (b Book) searchDigest(section Section, query Query, visit Visitor) (visited int, isDone bool) {
	leads, isKnown := b.leads(section, query)
	if leads == nil {
		return 0, isKnown
	}
	key := b.keyOf("pages", section)
	pages, _ := transcript.Recall[[]Page](b.Transcript, key)
	texts := b.RecallTexts(key)
	defer texts.Close()
	buffer := pageBuffers.Get().(*[]byte)
	defer pageBuffers.Put(buffer)
	for _, lead := range leads {
		var text []byte
		isKept := lead.index < len(pages)
		if isKept && lead.mayMatch {
			text, isKept = texts.Read(lead.index, buffer)
		}
		if !isKept {
			return lead.index, false
		}
		visit(pages[lead.index], text, nil)
	}
	return len(pages), true
}

// digestKey names a section's digested in a transcript's lasting memo.
type digestKey sectionKey

// digestForReading is for whoever goes through a listing, and so is about to want the other pages too.
// It leaves them in memory.
func (b Book) digestForReading(section Section) (digested, error) {
	made, err := cache.Load(b.Lasting(), digestKey{section, b.Options}, func() (digested, int, error) {
		key := b.keyOf("pages", section)
		if pages, isKept := transcript.Recall[[]Page](b.Transcript, key); isKept {
			if outline, isKept := b.RecallText(key, len(pages)); isKept {
				return digested{pages, outline}, pageCost*len(pages) + cap(outline), nil
			}
		}
		made, err := b.digest(section, func(page Page, text []byte, err error) {
			if err == nil {
				b.Rendered().Put(pageKey{b.Options, page.Range}, Rendered{slices.Clone(text), page.Size.Modified}, len(text))
			}
		})
		return made, pageCost*len(made.pages) + cap(made.outline), err
	})
	return made, err
}

// ListedSize returns the size of a page, for whoever has its name from a listing. It digests the page's
// section if need be, which costs far less than rendering each of its pages alone.
func (b Book) ListedSize(r Range) (Size, error) {
	page, section, index, isListed := b.listed(r)
	if isListed && page.Size == (Size{}) && b.Options.Format == Markdown {
		if made, err := b.digestForReading(section); err == nil {
			page = made.pages[index]
		}
	}
	if page.Size != (Size{}) {
		return page.Size, nil
	}
	return b.Size(r)
}

// recallPage returns a listed page from the cache.
func (b Book) recallPage(r Range) (rendered Rendered, isKept bool) {
	page, section, index, isListed := b.listed(r)
	if !isListed || b.Options.Format != Markdown {
		return Rendered{}, false
	}
	if made, isDigested := cache.Peek[digested](b.Lasting(), digestKey{section, b.Options}); isDigested {
		page = made.pages[index]
	}
	if page.Size == (Size{}) {
		return Rendered{}, false
	}
	text, isKept := b.RecallText(b.keyOf("pages", section), index)
	return Rendered{text, page.Size.Modified}, isKept
}

// Outline returns the entries of outline.md, newest page first.
func (b Book) Outline() ([]byte, error) {
	sections, err := b.Sections()
	if err != nil {
		return nil, err
	}
	outlines, err := transcript.Pass(b.Engine(), sections, func(section Section) ([]byte, error) {
		made, err := b.digestForReading(section)
		return made.outline, err
	})
	if errors.Is(err, errHasGap) {
		return b.outlineAroundGaps()
	}
	return slices.Concat(outlines...), err
}

// outlineAroundGaps goes page by page, since it takes a whole listing to name a gap.
func (b Book) outlineAroundGaps() ([]byte, error) {
	listed, err := b.List()
	if err != nil {
		return nil, err
	}
	entries, err := transcript.Pass(b.Engine(), listed, func(page Page) ([]byte, error) {
		entry, err := Cut{Page: page, book: b}.Outline()
		if transcript.IsUnreadable(err) {
			return []byte("\n## `" + b.Dir + "pages/" + b.Options.FileName(page.Range) + "` cannot be read\n"), nil
		}
		return entry, err
	})
	return slices.Concat(entries...), err
}
