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
	dir   string
	book  pages.Book
	sieve sieve
}

// log searches a short log at once, and a long one when its results are wanted.
func (s *Search) log(dir string, log store.Log) iter.Seq[File] {
	t, err := log.Transcript()
	if err != nil {
		return only(File{Path: dir, Err: err})
	}
	l := logSearch{s, dir + t.Dir, pages.Book{Transcript: t, Options: s.Pages}, s.Pattern.sieve(t)}
	if t.NeedsSpool() && l.rulesOutArchive() {
		return only()
	}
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

// rulesOutArchive spares an archive its spool, if one pass as a stream finds nothing.
func (l logSearch) rulesOutArchive() bool {
	streamed, done := l.book.Streamed()
	defer done()
	found, err := l.Pattern.sieve(streamed).examine(streamed.All())
	return err == nil && found.isEmpty()
}

func (l logSearch) failure(err error) File { return File{Path: l.dir + "pages", Err: err} }

// short searches a log of one section.
func (l logSearch) short() iter.Seq[File] {
	found, err := l.sieve.examineShort()
	if err != nil {
		return only(l.failure(err))
	}
	if found.isEmpty() {
		return only()
	}
	files, err := l.pages(l.book.CutsOfShortLog(), found)
	if err != nil {
		files = append(files, l.failure(err))
	}
	return only(files...)
}

// long searches the latest page whatever the sieve says, as that page may lie across a mark.
func (l logSearch) long(yield func(File) bool) {
	latest, sections, err := l.book.Sections()
	if latest.First != 0 && !yieldAll(l.page(latest), yield) {
		return
	}
	if err != nil {
		yield(l.failure(err))
		return
	}
	findings := l.newFindings(sections)
	for files, err := range parallel.Stream(findings.indexes(), sectionsAhead, findings.search) {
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

// pages searches the pages that a finding touches, and has none cut that is older than those.
func (l logSearch) pages(cuts iter.Seq2[pages.Cut, error], found finding) ([]File, error) {
	var files []File
	for page, err := range cuts {
		if err != nil {
			return files, err
		}
		if page.Unreadable != nil {
			files = append(files, l.failure(errUnreadable))
			continue
		}
		if found.touches(page.First, page.Last) {
			files = append(files, l.page(page)...)
		}
		if !found.touches(0, page.First-1) {
			break
		}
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
