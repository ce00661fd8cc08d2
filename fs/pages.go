package fs

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"acpfs/internal/event"
	"acpfs/internal/store"
	"acpfs/internal/whole"
	"acpfs/pages"
)

// pagesDir is pages/ or events/.
type pagesDir struct {
	logRef
	format pages.Format
}

func (d pagesDir) List() ([]Entry, error) {
	book, err := d.book(d.tree.pageOptions(d.format))
	if err != nil {
		return nil, err
	}
	listed, err := book.List()
	entries := make([]Entry, len(listed))
	for i, page := range listed {
		entries[i].Name = pages.Ranked(i, len(listed), book.Options.FileName(page.Range))
		if size, known := book.KnownSize(page.Range); known {
			entries[i].Node = d.pageFile(book, page.Range, size)
		}
	}
	return entries, err
}

func (d pagesDir) lookup(name string) (Node, error) {
	parsed, ok := pages.ParseName(name, d.tree.pageOptions(d.format))
	if !ok {
		return nil, ErrNeverExists
	}
	book, err := d.book(parsed.Options)
	if err != nil {
		return nil, err
	}
	if parsed.Cursor != pages.Exact {
		page, err := book.Resolve(parsed.Cursor, parsed.Position)
		return cursorNode(book.Options, page.Range, d.modified()), err
	}
	size, known := book.KnownSize(parsed.Range)
	if !known {
		page, err := book.Render(parsed.Range)
		if err != nil {
			return nil, err
		}
		size = pages.Size{Bytes: int64(len(page.Bytes)), Modified: page.Modified}
	}
	return d.pageFile(book, parsed.Range, size), nil
}

// cursorNode is a link to a page, or an empty file if nothing lies beyond the cursor.
func cursorNode(options pages.Options, r pages.Range, modified event.Time) Node {
	if r.First == 0 {
		return newBytesFile(nil, modified)
	}
	return Link{options.FileName(r), modified}
}

func (r logRef) pageFile(book pages.Book, page pages.Range, size pages.Size) Node {
	if size.Modified == 0 {
		size.Modified = r.modified()
	}
	return &renderedFile{Attr{Size: size.Bytes, Modified: size.Modified, Version: book.View.Epoch}, func() ([]byte, error) {
		rendered, err := book.Render(page)
		return rendered.Bytes, err
	}}
}

// recordsDir lists the records that pages/ shows only in part, and opens any.
type recordsDir struct{ logRef }

func (d recordsDir) List() (entries []Entry, _ error) {
	book, err := d.book(d.tree.pageOptions(pages.Markdown))
	if err != nil {
		return nil, err
	}
	listed, err := book.List()
	for _, page := range slices.Backward(listed) {
		for _, position := range slices.Backward(page.Partial) {
			entries = append(entries, Entry{Name: strconv.FormatInt(int64(position), 10) + ".md"})
		}
	}
	return entries, err
}

func (d recordsDir) lookup(name string) (Node, error) {
	digits, extension, _ := strings.Cut(name, ".")
	position, ok := pages.ParsePosition(digits)
	if !ok || extension != "md" && extension != "json" {
		return nil, ErrNeverExists
	}
	t, err := d.transcript()
	if err != nil {
		return nil, err
	}
	if extension == "json" {
		return d.loggedLine(t, position)
	}
	size, err := pages.RecordSize(t, position)
	if err != nil {
		return nil, err
	}
	// The size is part of the version, as a side file may come or go.
	attr := Attr{Size: size.Bytes, Modified: cmp.Or(size.Modified, d.modified()), Version: t.View.Epoch<<32 ^ uint64(size.Bytes)}
	return &renderedFile{attr, func() ([]byte, error) {
		record, err := pages.Record(t, position)
		return record.Bytes, err
	}}, nil
}

// loggedLine serves a record straight from its segment, whatever its length.
func (d recordsDir) loggedLine(t *store.Transcript, position event.Position) (node Node, _ error) {
	err := t.At(position, false, func(record *store.Record) error {
		file := whole.Line(t, record)
		node = &longFile{Attr{Size: file.Size(), Modified: cmp.Or(record.At, d.modified()), Version: t.View.Epoch}, file}
		return nil
	})
	return node, err
}
