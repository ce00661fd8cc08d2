package search

import (
	"errors"
	"fmt"
	"iter"
	"slices"
	"sync"

	"acpfs/internal/event"
	"acpfs/internal/parallel"
	"acpfs/internal/store"
	"acpfs/pages"
)

// logSearch is a search of one log.
type logSearch struct {
	*Search
	dir  string
	book pages.Book
}

// log searches a short log at once, and a long one when its results are wanted.
func (s *Search) log(dir string, log store.Log) iter.Seq[File] {
	t, err := log.Transcript()
	if err != nil {
		return only(File{Path: dir, Err: err})
	}
	l := logSearch{s, dir + t.Dir, pages.Book{Transcript: t, Options: s.Pages}}
	defer t.Hold()()
	spans, err := t.Sections()
	if err != nil {
		return only(File{Path: l.dir, Err: err})
	}
	if len(spans) > 1 {
		return l.long
	}
	return only(slices.Collect(l.short())...)
}

func (l logSearch) failure(err error) File { return File{Path: l.dir + "pages", Err: err} }

// short searches a log of one section.
func (l logSearch) short() iter.Seq[File] {
	files, err := l.pages(l.book.CutsOfShortLog())
	if err != nil {
		files = append(files, l.failure(err))
	}
	return only(files...)
}

// long searches the latest page, which may lie across a mark, and then each section.
func (l logSearch) long(yield func(File) bool) {
	latest, sections, err := l.book.Sections()
	if latest.First != 0 && !yieldAll(l.page(latest), yield) {
		return
	}
	if err != nil {
		yield(l.failure(err))
		return
	}
	search := func(section pages.Section) ([]File, error) { return l.pages(l.book.CutsOf(section)) }
	for files, err := range parallel.Stream(sections, sectionsAhead, search) {
		if err != nil {
			files = append(files, l.failure(err))
		}
		if !yieldAll(files, yield) || err != nil {
			return
		}
	}
}

// sectionsAhead bounds the sections whose hits wait for the reader.
const sectionsAhead = 16

func yieldAll(files []File, yield func(File) bool) bool {
	for _, file := range files {
		if !yield(file) {
			return false
		}
	}
	return true
}

var errUnreadable = errors.New("part of the log cannot be read; `acpfs doctor` says why")

// pages searches each page as it is cut.
func (l logSearch) pages(cuts iter.Seq2[pages.Cut, error]) ([]File, error) {
	var files []File
	for page, err := range cuts {
		if err != nil {
			return files, err
		}
		if page.Unreadable != nil {
			files = append(files, l.failure(errUnreadable))
			continue
		}
		files = append(files, l.page(page)...)
	}
	return files, nil
}

// pageBuffers hold a page while it is searched. Hits are copies.
var pageBuffers = sync.Pool{New: func() any { return new([]byte) }}

// page searches a page and the records that it shows only in part.
func (l logSearch) page(page pages.Cut) []File {
	buffer := pageBuffers.Get().(*[]byte)
	defer pageBuffers.Put(buffer)
	rendered, err := page.Render(*buffer)
	*buffer = rendered.Bytes
	files := l.file(l.dir+"pages/"+l.Pages.FileName(page.Range), l.Pattern.matches, rendered, err)
	for _, position := range page.Partial {
		files = append(files, l.record(position)...)
	}
	return files
}

func (l logSearch) record(position event.Position) []File {
	path := fmt.Sprintf("%srecords/%d.md", l.dir, position)
	matches := l.Pattern.matches
	if l.Pages.Chat {
		inChat, err := l.chatMatches(position)
		if err != nil {
			return []File{{Path: path, Err: err}}
		}
		if len(inChat) == 0 {
			return nil
		}
		matches = func(line string) bool { return inChat[line] }
	}
	rendered, err := pages.Record(l.book.Transcript, position)
	return l.file(path, matches, rendered, err)
}

func (l logSearch) file(path string, matches func(line string) bool, rendered pages.Rendered, err error) []File {
	if err != nil {
		return []File{{Path: path, Err: err}}
	}
	if rendered.Modified != 0 && rendered.Modified < l.Since {
		return nil
	}
	hits := l.Pattern.hits(matches, rendered.Bytes, l.FirstOnly)
	if hits == nil {
		return nil
	}
	return []File{{Path: path, Hits: hits}}
}
