// Package pages cuts a transcript into pages of at most a given size.
//
// A page is a range of positions. Its bytes depend only on the records in the range,
// a bounded look-back, and its options, so a name keeps its bytes while the log grows.
//
// One mechanism cuts and renders every page: records are added to a draft, which keeps
// a bound on its size as it goes. A cursor adds until the bound passes the cap; a
// listing does so again and again; rendering adds a range and asks for the bytes.
package pages

import (
	"errors"
	"fmt"
	"io/fs"
	"iter"

	"acpfs/internal/base/cache"
	"acpfs/internal/event"
	"acpfs/internal/log/transcript"
)

// ErrTooLarge means that a range is more than one page.
var ErrTooLarge = errors.New("the range is more than one page")

// Book is a transcript, paged one way.
type Book struct {
	*transcript.Transcript
	Options Options
}

// Open is Transcript.Open for a book.
func (b Book) Open() (opened Book, done func()) {
	b.Transcript, done = b.Transcript.Open()
	return b, done
}

// records is a scan.
type records = iter.Seq2[*transcript.Record, error]

// The scans that fill a page.
var (
	oldestFirst = transcript.Scan{OnlyEvents: true}
	newestFirst = transcript.Scan{OnlyEvents: true, Direction: transcript.Backward}
)

// draft is a page in the making. Records come in the order of one direction.
type draft interface {
	// add takes a record, and reports whether the page shows it, and whether only in
	// part, so that records/ must have the rest.
	add(record *transcript.Record) (shown, partial bool)
	// fits reports whether the records so far make one page.
	fits() bool
	// mayFit reports whether they could, once older records have been added.
	mayFit() bool
	// The rest is for a draft that went backward.

	// exactSize returns the size of the page so far, or the zero Size if only rendering can tell.
	exactSize() Size
	// retract gives up the records below a position, and reports whether it can render the others.
	retract(first event.Position) bool
	// render writes over buffer if that is large enough.
	render(page Page, buffer []byte) (Rendered, error)
}

func (b Book) newDraft(direction transcript.Direction, keep bool) draft {
	if b.Options.Format == Events {
		return newEventsDraft(b.Options, keep)
	}
	return newMarkdownDraft(b, direction, keep)
}

// Page is a range that a cursor or a listing has cut.
type Page struct {
	_ struct{} `cbor:",toarray"`
	Range
	// Partial lists the records that it shows only in part.
	Partial []event.Position
	// Oldest is the line of the first record, and End is the place after that of the last.
	Oldest transcript.Span
	End    transcript.Place
	// StartsAlone and EndsAlone are set if those records have their lines to themselves.
	StartsAlone, EndsAlone bool
	// HasOlder is set if cutting it met a record of an older page.
	HasOlder bool
	// Size is zero unless cutting or rendering it has told it.
	Size Size
}

// Resolve returns the page that a cursor names. Its range is zero if nothing lies beyond.
// It also renders a page that it cuts backward, since whoever follows a cursor is about to read it.
func (b Book) Resolve(cursor Cursor, position event.Position) (Page, error) {
	if cursor == Latest {
		return b.Resolve(Before, transcript.Newest)
	}
	type cursorKey struct {
		options  Options
		cursor   Cursor
		position event.Position
	}
	return cache.Load(b.Current(), cursorKey{b.Options, cursor, position}, func() (page Page, cost int, err error) {
		opened, done := b.OpenSparing()
		defer done()
		b := Book{opened, b.Options}
		if cursor == After {
			page, err = b.resolveAfter(position)
		} else {
			page, err = b.resolveBefore(position)
		}
		return page, 8 * len(page.Partial), err
	})
}

// LatestRange is Resolve for the link to the latest page, which every walk of the tree looks at.
// It is kept as a description, so it waits for no checksum.
func (b Book) LatestRange() (Range, error) {
	resolve := func(t *transcript.Transcript) (Range, error) {
		page, err := Book{t, b.Options}.Resolve(Latest, 0)
		return page.Range, err
	}
	if !b.HasDescriptions() {
		return resolve(b.Transcript)
	}
	return transcript.DescribedAs(b.Transcript, fmt.Sprint("latest page ", b.Options), b.Setting(), resolve)
}

func (b Book) resolveAfter(position event.Position) (Page, error) {
	return b.newFiller(transcript.Forward, false).fill(b.Between(position+1, transcript.Newest, oldestFirst))
}

func (b Book) resolveBefore(position event.Position) (Page, error) {
	cut, err := b.cutBefore(position, true)
	if cut.First != 0 && cut.kept != nil {
		_, _ = b.remember(cut) // the read meets any error again
	}
	return cut.Page, err
}

// Rendered is a page's bytes, and the time of its newest record.
type Rendered struct {
	Bytes    []byte
	Modified event.Time
}

// Size is what stat says of a page.
type Size struct {
	_        struct{} `cbor:",toarray"`
	Bytes    int64
	Modified event.Time
}

// Size returns what stat says of it.
func (r Rendered) Size() Size { return Size{Bytes: int64(len(r.Bytes)), Modified: r.Modified} }

type pageKey struct {
	options Options
	r       Range
}

// Render returns the page of a range. It fails with fs.ErrNotExist if the range ends
// past the last record, and with ErrTooLarge.
func (b Book) Render(r Range) (Rendered, error) { return b.remember(b.uncut(r)) }

// remember renders a page, unless its bytes are remembered.
func (b Book) remember(cut Cut) (Rendered, error) {
	key := pageKey{b.Options, cut.Range}
	return cache.Load(b.Rendered(), key, func() (Rendered, int, error) {
		if cut.kept == nil {
			if page, isKept := b.recallPage(cut.Range); isKept {
				return page, cap(page.Bytes), nil
			}
		}
		page, err := cut.Render(nil)
		if err == nil {
			b.Lasting().Put(key, page.Size(), 0)
		}
		return page, cap(page.Bytes), err
	})
}

// Size returns the size of a range's page, which outlasts its bytes.
func (b Book) Size(r Range) (Size, error) {
	if size, isKnown := cache.Peek[Size](b.Lasting(), pageKey{b.Options, r}); isKnown {
		return size, nil
	}
	page, err := b.Render(r)
	return page.Size(), err
}

// recordsOf yields a page's records, newest first. It searches for them only if cutting has not told where they lie.
// Benchmark: grep -r events, on acpmux-60M.
func (b Book) recordsOf(page Page) records {
	if !page.StartsAlone || !page.EndsAlone {
		return b.Between(page.First, page.Last+1, newestFirst)
	}
	scan := newestFirst
	scan.Span = transcript.Span{From: page.Oldest.From, To: page.End}
	return b.Located(page.First, page.Last+1, scan)
}

// recordsBefore is recordsOf for all that is older than the page.
func (b Book) recordsBefore(page Page) records {
	if !page.StartsAlone {
		return b.Before(page.First)
	}
	older := transcript.Span{From: b.All().From, To: page.Oldest.From}
	return b.Located(1, page.First, transcript.Scan{Span: older, Direction: transcript.Backward})
}

// fill adds a page's records to a backward draft.
func (b Book) fill(d draft, page Page) error {
	hasLast := false
	for record, err := range b.recordsOf(page) {
		if err != nil {
			return err
		}
		hasLast = hasLast || record.Position == page.Last
		d.add(record)
		if !d.mayFit() || record.Position == page.First {
			break
		}
	}
	if !hasLast {
		if err := b.checkReaches(page.Last); err != nil {
			return err
		}
	}
	if !d.fits() {
		return ErrTooLarge
	}
	return nil
}

// checkReaches fails with fs.ErrNotExist unless some record may be at or past position.
func (b Book) checkReaches(position event.Position) error {
	for _, err := range b.From(position) {
		if transcript.IsUnreadable(err) {
			return nil
		}
		return err
	}
	return fs.ErrNotExist
}

// emptied returns no bytes, with room for size, in buffer if that is large enough.
func emptied(buffer []byte, size int) []byte {
	if cap(buffer) < size {
		return make([]byte, 0, size)
	}
	return buffer[:0]
}
