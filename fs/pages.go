package fs

import (
	"acpfs/internal/event"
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
		if page.Size != (pages.Size{}) {
			entries[i].Node = d.pageFile(book, page.Range, page.Size)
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
	sizeOf := book.Size
	if isFromListing := pages.WithoutRank(name) != name; isFromListing {
		sizeOf = book.ListedSize
	}
	size, err := sizeOf(parsed.Range)
	if err != nil {
		return nil, err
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
	attr := Attr{Size: size.Bytes, Modified: size.Modified, Version: book.Epoch()}
	return &renderedFile{r, attr, func() ([]byte, error) {
		rendered, err := book.Render(page)
		return rendered.Bytes, err
	}}
}
