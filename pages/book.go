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
	"io/fs"
	"iter"

	"acpfs/internal/cache"
	"acpfs/internal/event"
	"acpfs/internal/ndjson"
	"acpfs/internal/store"
)

// ErrTooLarge means that a range is more than one page.
var ErrTooLarge = errors.New("the range is more than one page")

// Book is a transcript, paged one way.
type Book struct {
	*store.Transcript
	Options Options
}

// draft is a page in the making. Records come in the order of one direction.
type draft interface {
	// add takes a record, and reports whether the page shows it, and whether only in
	// part, so that records/ must have the rest.
	add(record *store.Record) (shown, partial bool)
	// fits reports whether the records so far make one page.
	fits() bool
	// mayFit reports whether they could, once older records have been added.
	mayFit() bool
	// The rest is for a draft that went backward and was told to keep its records.

	// retract gives up the records below a position, and reports whether it could.
	retract(first event.Position) bool
	render(r Range, older iter.Seq2[*store.Record, error]) (Rendered, error)
}

func (b Book) newDraft(direction ndjson.Direction, keep bool) draft {
	if b.Options.Format == Events {
		return newEventsDraft(b.Options, keep)
	}
	return newMarkdownDraft(b, direction, keep)
}

// Page is a range that a cursor or a listing has cut.
type Page struct {
	Range
	// Partial lists the records that it shows only in part.
	Partial []event.Position
	// oldest is the line of the first record.
	oldest ndjson.Span
}

// Resolve returns the page that a cursor names. Its range is zero if nothing lies beyond.
func (b Book) Resolve(cursor Cursor, position event.Position) (Page, error) {
	type key struct {
		transcript store.Key
		version    uint64
		options    Options
		cursor     Cursor
		position   event.Position
	}
	if cursor == Latest {
		cursor, position = Before, store.Newest
	}
	return cache.Load(cache.Tables, key{b.Key(), b.View.Version, b.Options, cursor, position}, func() (Page, int, error) {
		defer b.View.Hold()()
		records, direction := b.Before(position), ndjson.Backward
		if cursor == After {
			records, direction = b.From(position+1), ndjson.Forward
		}
		// Whoever follows a cursor is about to read its page, so the records are kept for that.
		f := &filler{draft: b.newDraft(direction, direction == ndjson.Backward)}
		for record, err := range records {
			if err != nil && (f.page.First == 0 || !ndjson.IsUnreadable(err)) {
				return Page{}, 0, err
			}
			if err != nil || !f.add(record) {
				break
			}
		}
		if direction == ndjson.Backward && f.page.First != 0 && f.draft.retract(f.page.First) {
			_, _ = b.render(f.page.Range, func() (draft, error) { return f.draft, nil }) // the read meets any error again
		}
		return f.page, 8 * len(f.page.Partial), nil
	})
}

// Rendered is a page's bytes, and the time of its newest record.
type Rendered struct {
	Bytes    []byte
	Modified event.Time
}

type pageKey struct {
	transcript store.Key
	options    Options
	r          Range
}

// Render returns the page of a range. It fails with fs.ErrNotExist if the range ends
// past the last record, and with ErrTooLarge.
func (b Book) Render(r Range) (Rendered, error) {
	return b.render(r, func() (draft, error) {
		d := b.newDraft(ndjson.Backward, true)
		return d, b.fill(d, r)
	})
}

func (b Book) render(r Range, filled func() (draft, error)) (Rendered, error) {
	return cache.Load(cache.Rendered, pageKey{b.Key(), b.Options, r}, func() (page Rendered, _ int, _ error) {
		defer b.View.Hold()()
		d, err := filled()
		if err == nil {
			page, err = d.render(r, b.Before(r.First))
		}
		if err == nil {
			cache.Tables.Put(pageKey{b.Key(), b.Options, r}, Size{int64(len(page.Bytes)), page.Modified}, 0)
		}
		return page, cap(page.Bytes), err
	})
}

// Size is what stat says of a page.
type Size struct {
	Bytes    int64
	Modified event.Time
}

// KnownSize returns a page's size if it has been rendered, which outlasts its bytes.
func (b Book) KnownSize(r Range) (Size, bool) {
	return cache.Peek[Size](cache.Tables, pageKey{b.Key(), b.Options, r})
}

// fill adds a range to a backward draft.
func (b Book) fill(d draft, r Range) error {
	ended := false // some record is at or past the end of the range
	for record, err := range b.Between(r.First, r.Last+1, store.Scan{Direction: ndjson.Backward}) {
		if err != nil {
			return err
		}
		ended = ended || record.Position == r.Last
		if d.add(record); !d.mayFit() || record.Position == r.First {
			break
		}
	}
	if !ended {
		for _, err := range b.From(r.Last) {
			if ended = true; err != nil && !ndjson.IsUnreadable(err) {
				return err
			}
			break
		}
	}
	switch {
	case !ended:
		return fs.ErrNotExist
	case !d.fits():
		return ErrTooLarge
	}
	return nil
}
