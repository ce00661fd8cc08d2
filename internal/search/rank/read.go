package rank

import (
	"cmp"
	"fmt"
	"iter"
	"slices"
	"strings"
	"sync"
	"unsafe"

	"acpfs/internal/base/grams"
	"acpfs/internal/base/parallel"
	"acpfs/internal/event"
	"acpfs/internal/search"
	"acpfs/internal/store"
	"acpfs/pages"
)

// file is a page, or a record that its page shows only in part.
type file struct {
	page   pages.Range
	record event.Position // 0 for a page
	// text is lent. It is nil if the cache shows that the file is not wanted.
	text []byte
}

// readPages returns all that read makes of a book's pages, newest first. It goes on past what cannot be read,
// and returns the first reason.
func readPages[V any](book pages.Book, wanted pages.Query, read func(pages.Page, []byte) ([]V, error)) ([]V, error) {
	sections, err := book.SectionsToSearch()
	if err != nil {
		return nil, err
	}
	type result struct {
		made    []V
		failure error
	}
	results, err := parallel.Map(sections, func(section pages.Section) (r result, _ error) {
		err := book.Search(section, wanted, func(page pages.Page, text []byte, err error) {
			if err == nil {
				var made []V
				made, err = read(page, text)
				r.made = append(r.made, made...)
			}
			r.failure = cmp.Or(r.failure, err)
		})
		r.failure = cmp.Or(r.failure, err)
		return r, nil
	})
	var all []V
	for _, r := range results {
		all = append(all, r.made...)
		err = cmp.Or(err, r.failure)
	}
	return all, err
}

// readFiles is readPages, with each page followed by the records that it shows only in part.
func readFiles[V any](book pages.Book, wanted pages.Query, read func(file) (V, error)) ([]V, error) {
	return readPages(book, wanted, func(page pages.Page, text []byte) (all []V, failure error) {
		take := func(f file, err error) {
			if err == nil && f.text != nil {
				var made V
				made, err = read(f)
				all = append(all, made)
			}
			failure = cmp.Or(failure, err)
		}
		take(file{page: page.Range, text: text}, nil)
		for _, position := range page.Partial {
			record, err := book.SearchRecord(position, wanted)
			take(file{record: position, text: record.Bytes}, err)
		}
		return all, failure
	})
}

// tallyChat counts the words in a book of chat pages.
func (q *question) tallyChat(book pages.Book) (total tally, err error) {
	everyPage := func(grams.Filter) bool { return true } // since the length of a chat counts too
	tallies, err := readPages(book, everyPage, func(_ pages.Page, text []byte) ([]tally, error) {
		t := tally{bytes: len(text)}
		for _, hits := range q.loggedLines(text) {
			t.addLine(hits)
		}
		return []tally{t}, nil
	})
	for _, t := range tallies {
		total.add(t)
	}
	return total, err
}

// promiseOf returns the most that a book can hold, by its filters: as if the words that a page may have were neighbours.
func (q *question) promiseOf(book pages.Book) (tally, error) {
	var p promise
	note := func(filter grams.Filter) (isWanted bool) {
		p.add(q.mayBeIn(filter))
		return false
	}
	// A text comes only if the cache lacks its filter. Making that here keeps the order the same with any cache.
	_, err := readFiles(book, note, func(f file) (bool, error) { return note(grams.Of(f.text)), nil })
	return p.tally, err
}

// promise is a tally that a log's sections add to at once.
type promise struct {
	mu    sync.Mutex
	tally tally
}

func (p *promise) add(words wordSet) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.tally.words |= words
	p.tally.addGroup(group{words: words})
}

// quote is a line that may be shown for a session.
type quote struct {
	score  float64
	line   string
	column int
	// path is below the session's directory.
	path string
}

// reading is what some pages prove to hold.
type reading struct {
	tally tally
	best  quote
}

func (r *reading) add(other reading) {
	r.tally.add(other.tally)
	if other.best.score > r.best.score {
		r.best = other.best
	}
}

// read goes through the files of a log that may hold any of the words.
func (q *question) read(log *store.Log, options pages.Options, s scale) (total reading, err error) {
	t, err := log.Transcript()
	if err != nil {
		return total, err
	}
	book, done := pages.Book{Transcript: t, Options: options}.Open()
	defer done()
	mayHoldAny := func(filter grams.Filter) bool { return q.mayBeIn(filter) != 0 }
	readings, err := readFiles(book, mayHoldAny, func(f file) (r reading, err error) {
		if f.record != 0 && book.Options.Chat {
			f.text, err = search.ChatOf(book, f.record)
		}
		for line, hits := range q.loggedLines(f.text) {
			r.tally.addLine(hits)
			if score, column := s.line(hits); score > r.best.score {
				r.best = quote{score: score, line: line, column: column}
			}
		}
		r.best.cutOut()
		r.best.path = f.pathIn(book)
		return r, err
	})
	for _, r := range readings {
		total.add(r)
	}
	return total, err
}

// cutOut copies the line out of its page, less the far ends of one that is as long as minified code.
func (q *quote) cutOut() {
	const kept = 2 * farthest
	start := max(q.column-kept, 0)
	end := min(q.column+kept, len(q.line))
	q.line = strings.Clone(q.line[start:end])
	q.column -= start
}

func (f file) pathIn(book pages.Book) string {
	if f.record != 0 {
		return fmt.Sprintf("%srecords/%d.md", book.Dir, f.record)
	}
	return book.Dir + "pages/" + book.Options.FileName(f.page)
}

// frameStarts begin the lines that every page has, such as "## User · 09:12". They would match "user" or "session".
var frameStarts = []string{"# ", "## ", "Positions ", "Older: `", "Nothing is older."}

// loggedLines is lines for a page, less its frame.
func (q *question) loggedLines(page []byte) iter.Seq2[string, []hit] {
	return func(yield func(string, []hit) bool) {
		for line, hits := range q.lines(unsafe.String(unsafe.SliceData(page), len(page))) {
			isFrame := slices.ContainsFunc(frameStarts, func(start string) bool { return strings.HasPrefix(line, start) })
			if !isFrame && !yield(line, hits) {
				return
			}
		}
	}
}
