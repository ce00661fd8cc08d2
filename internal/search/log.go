package search

import (
	"bytes"
	"context"
	"fmt"
	"sync/atomic"

	"acpfs/internal/base/parallel"
	"acpfs/internal/event"
	"acpfs/internal/store"
	"acpfs/pages"
)

// logSearch is a search of one log.
type logSearch struct {
	*Search
	dir  string
	book pages.Book
}

// logTasks returns a task for each section of a log, newest first. The tasks share the log's
// descriptor, which closes when all are done or ctx has ended.
func (s *Search) logTasks(ctx context.Context, dir string, log *store.Log) []task {
	t, err := log.Transcript()
	if err != nil {
		return []task{failure(dir, err)}
	}
	t, done := t.Open()
	l := logSearch{s, dir + t.Dir, pages.Book{Transcript: t, Options: s.Pages}}
	sections, err := parallel.Guard(l.book.SectionsToSearch)
	if err != nil {
		done()
		return []task{failure(l.dir+"pages", err)}
	}
	finish := afterAll(ctx, len(sections), done)
	tasks := make([]task, len(sections))
	for i, section := range sections {
		tasks[i] = func() []File {
			defer finish()
			return l.section(section)
		}
	}
	return tasks
}

// afterAll calls done once, when finish has been called count times or ctx has ended.
func afterAll(ctx context.Context, count int, done func()) (finish func()) {
	if count == 0 {
		done()
		return func() {}
	}
	unregister := context.AfterFunc(ctx, done)
	var finished atomic.Int64
	return func() {
		if finished.Add(1) == int64(count) && unregister() {
			done()
		}
	}
}

// section searches its pages, and the records that those show only in part.
func (l logSearch) section(section pages.Section) []File {
	var files []File
	err := l.book.Search(section, l.Pattern.mayMatchIn, func(page pages.Page, text []byte, err error) {
		if err != nil {
			files = append(files, File{Path: l.pagePath(page), Err: err})
		} else if hits := l.hits(text, page.Size.Modified, l.Pattern.matches); hits != nil {
			files = append(files, File{Path: l.pagePath(page), Hits: hits})
		}
		for _, position := range page.Partial {
			if hits, err := l.record(position); hits != nil || err != nil {
				files = append(files, File{Path: fmt.Sprintf("%srecords/%d.md", l.dir, position), Hits: hits, Err: err})
			}
		}
	})
	if err != nil {
		files = append(files, File{Path: l.dir + "pages", Err: err})
	}
	return files
}

// pagePath names the directory for what cannot be read, which has no range.
func (l logSearch) pagePath(page pages.Page) string {
	if page.First == 0 {
		return l.dir + "pages"
	}
	return l.dir + "pages/" + l.Pages.FileName(page.Range)
}

func (l logSearch) record(position event.Position) ([]Hit, error) {
	record, err := l.book.SearchRecord(position, l.Pattern.mayMatchIn)
	if err != nil {
		return nil, err
	}
	hits := l.hits(record.Bytes, record.Modified, l.Pattern.matches)
	if hits == nil || !l.Pages.Chat {
		return hits, nil
	}
	inChat, err := l.chatMatches(position)
	if err != nil {
		return nil, err
	}
	return l.hits(record.Bytes, record.Modified, func(line string) bool { return inChat[line] }), nil
}

func (l logSearch) hits(text []byte, modified event.Time, matches func(line string) bool) []Hit {
	title, _, _ := bytes.Cut(text, []byte{'\n'})
	if modified != 0 && modified < l.Since || l.BeginsTooLate(string(title)) {
		return nil
	}
	return l.Pattern.hits(matches, text, l.FirstOnly)
}
