package fs

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"acpfs/internal/event"
	"acpfs/internal/transcript"
	"acpfs/internal/whole"
	"acpfs/pages"
)

// recordsDir lists the records that pages/ shows only in part, and opens any.
type recordsDir struct{ logRef }

func (d recordsDir) List() ([]Entry, error) {
	book, err := d.book(d.tree.pageOptions(pages.Markdown))
	if err != nil {
		return nil, err
	}
	listed, err := book.List()
	var entries []Entry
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
	version := t.Epoch()<<32 ^ uint64(size.Bytes)
	attr := Attr{Size: size.Bytes, Modified: cmp.Or(size.Modified, d.modified()), Version: version}
	return &renderedFile{d.logRef, attr, func() ([]byte, error) {
		record, err := pages.Record(t, position)
		return record.Bytes, err
	}}, nil
}

// loggedLine serves a record straight from its segment, whatever its length.
func (d recordsDir) loggedLine(t *transcript.Transcript, position event.Position) (Node, error) {
	var node Node
	err := t.At(position, transcript.Scan{}, func(record *transcript.Record) error {
		file := whole.Line(t, record)
		attr := Attr{Size: file.Size(), Modified: cmp.Or(record.At, d.modified()), Version: t.Epoch()}
		node = &longFile{d.logRef, attr, file, t, record.Span}
		return nil
	})
	return node, err
}
