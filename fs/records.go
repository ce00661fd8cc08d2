package fs

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"acpfs/internal/event"
	"acpfs/internal/log/transcript"
	"acpfs/internal/view/whole"
	"acpfs/pages"
)

// recordsDir lists the records that pages/ shows only in part, and opens any, and their pictures.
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
	isPicture := isPictureSuffix(extension)
	if !ok || extension != "md" && extension != "json" && !isPicture {
		return nil, ErrNeverExists
	}
	t, err := d.transcript()
	if err != nil {
		return nil, err
	}
	if extension == "json" {
		return d.loggedLine(t, position)
	}
	if isPicture {
		return d.picture(t, position, name)
	}
	book := pages.Book{Transcript: t, Options: d.tree.pageOptions(pages.Markdown)}
	size, err := book.RecordSize(position)
	if err != nil {
		return nil, err
	}
	// The size is part of the version, as a side file may come or go.
	version := t.Epoch()<<32 ^ uint64(size.Bytes)
	attr := Attr{Size: size.Bytes, Modified: cmp.Or(size.Modified, d.modified()), Version: version}
	return &renderedFile{d.logRef, attr, func() ([]byte, error) {
		record, err := book.Record(position)
		return record.Bytes, err
	}}, nil
}

// isPictureSuffix reports whether what follows a position is like "2.png".
func isPictureSuffix(suffix string) bool {
	digits, extension, _ := strings.Cut(suffix, ".")
	_, isNumber := pages.ParsePosition(digits)
	return isNumber && slices.Contains(event.PictureExtensions, extension)
}

// picture keeps no bytes in its node, since the kernel may hold many nodes for long.
func (d recordsDir) picture(t *transcript.Transcript, position event.Position, name string) (Node, error) {
	long, err := whole.FindLongPicture(t, position, name)
	if err != nil {
		return nil, err
	}
	if long.File != nil {
		attr := Attr{Size: long.File.Size(), Modified: cmp.Or(long.At, d.modified()), Version: t.Epoch()}
		return &longFile{d.logRef, attr, long.File, t, long.Span}, nil
	}
	picture, err := pages.Picture(t, position, name)
	if err != nil {
		return nil, err
	}
	size := picture.Size()
	attr := Attr{Size: size.Bytes, Modified: cmp.Or(size.Modified, d.modified()), Version: t.Epoch()}
	return &renderedFile{d.logRef, attr, func() ([]byte, error) {
		again, err := pages.Picture(t, position, name)
		return again.Bytes, err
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
