// Package search finds a pattern in all history, with no index.
//
// Its hits are those of grep over pages/ and records/, because it matches against the
// same rendered bytes. It is fast because a sieve over the raw log spares it rendering
// the pages that cannot match.
package search

import (
	"errors"
	"fmt"
	"iter"
	"slices"
	"time"

	"acpfs/internal/catalog"
	"acpfs/internal/decode"
	"acpfs/internal/event"
	"acpfs/internal/parallel"
	"acpfs/internal/store"
	"acpfs/internal/transcript"
	"acpfs/pages"
	"acpfs/trajectories"
)

// Search is one question.
type Search struct {
	Pattern *Pattern
	Pages   pages.Options
	// Since leaves out the pages that end before it.
	Since event.Time
	// FirstOnly stops at a file's first hit.
	FirstOnly bool
	// Progress is called after each session.
	Progress func()
}

// File is a page or record with hits, or the reason why one could not be searched.
type File struct {
	Path string
	Hits []Hit
	Err  error
}

// screeningTime bounds how long Screen may delay the first result.
const screeningTime = 150 * time.Millisecond

// Screen returns a test that rules out short sessions that cannot match. Learning a
// session's time costs as much as searching it, so this comes before the sort.
func (s *Search) Screen() func(catalog.Entry) bool {
	deadline := time.Now().Add(screeningTime)
	return func(session catalog.Entry) bool {
		solitary, ok := session.Session.(store.Solitary)
		return !ok || time.Now().After(deadline) || !solitary.IsSolitary() || s.mayMatch(session.Session)
	}
}

func (s *Search) mayMatch(log store.Log) bool {
	t, err := log.Transcript()
	if err != nil {
		return true
	}
	defer t.Hold()()
	if !t.IsShort() {
		return true
	}
	found, err := s.Pattern.sieve(t).examine(t.All())
	return err != nil || found.mayMatch
}

// Run yields the files that match, in the order of sessions and newest page first.
func (s *Search) Run(sessions []*catalog.Described) iter.Seq[File] {
	return func(yield func(File) bool) {
		// Short logs are searched whole by the workers; a long one gets all of them to itself.
		const batch, ahead = 16, 8
		for parts, err := range parallel.Stream(slices.Collect(slices.Chunk(sessions, batch)), ahead, s.start) {
			if err != nil && !yield(File{Err: err}) {
				return
			}
			for _, part := range parts {
				for file := range part {
					if !yield(file) {
						return
					}
				}
			}
		}
	}
}

func (s *Search) start(sessions []*catalog.Described) (parts []iter.Seq[File], _ error) {
	for _, session := range sessions {
		dir := "sessions/" + session.Name + "/"
		parts = append(parts, s.log(dir, session.Session))
		agents, err := trajectories.All(session.Session)
		if err != nil {
			parts = append(parts, only(File{Path: dir + "trajectories", Err: err}))
		}
		for _, agent := range agents {
			parts = append(parts, s.log(dir, agent))
		}
		parts = append(parts, func(func(File) bool) { s.Progress() })
	}
	return parts, nil
}

func only(files ...File) iter.Seq[File] { return slices.Values(files) }

// log searches a short log at once, and a long one when its results are wanted.
func (s *Search) log(dir string, log store.Log) iter.Seq[File] {
	t, err := log.Transcript()
	if err == nil && t.NeedsSpool() && s.Pattern.sieve(t).rulesOutStream() {
		return only()
	}
	var spans []transcript.Span
	if err == nil {
		spans, err = t.Sections()
	}
	if err != nil {
		return only(File{Path: dir, Err: err})
	}
	l := logSearch{s, dir + t.Dir, pages.Book{Transcript: t, Options: s.Pages}, s.Pattern.sieve(t)}
	if len(spans) > 1 {
		return l.all
	}
	if found, err := l.sieve.examine(spans[0]); err == nil && !found.mayMatch {
		return only()
	}
	l.sieve.clauses = nil
	return only(slices.Collect(l.all)...)
}

type logSearch struct {
	*Search
	dir   string
	book  pages.Book
	sieve sieve
}

func (l logSearch) all(yield func(File) bool) {
	each := func(files []File, err error) bool {
		if err != nil {
			files = append(files, File{Path: l.dir + "pages", Err: err})
		}
		return !slices.ContainsFunc(files, func(file File) bool { return !yield(file) }) && err == nil
	}
	latest, sections, err := l.book.Sections()
	if latest.First != 0 && !each(l.page(latest), nil) || !each(nil, err) {
		return
	}
	for candidates, err := range l.candidates(sections) {
		if !each(nil, err) {
			return
		}
		const ahead = 4
		for files, err := range parallel.Stream(candidates, ahead, l.section) {
			if !each(files, err) {
				return
			}
		}
	}
}

// candidates yields, some at a time, the sections that the sieve cannot rule out.
func (l logSearch) candidates(sections []pages.Section) iter.Seq2[[]pages.Section, error] {
	const batch = 64
	const reach = decode.LookBackBytes + transcript.SectionBytes // how far a section lends, with room to spare
	return func(yield func([]pages.Section, error) bool) {
		if l.sieve.clauses == nil {
			yield(sections, nil)
			return
		}
		var findings []finding
		for next := 0; next < len(sections); {
			more, err := parallel.Map(sections[len(findings):min(len(findings)+batch, len(sections))], func(s pages.Section) (finding, error) {
				return l.sieve.examine(s.Span)
			})
			findings = append(findings, more...)
			var candidates []pages.Section
			for ; next < len(findings); next++ {
				needed, older, between := findings[next].mayMatch, next+1, int64(0)
				for ; !needed && older < len(findings) && between < reach; older++ {
					needed, between = findings[older].lends, between+findings[older].bytes
				}
				if needed {
					candidates = append(candidates, sections[next])
				} else if between < reach && older < len(sections) {
					break // it depends on the next batch
				}
			}
			if !yield(candidates, err) {
				return
			}
		}
	}
}

func (l logSearch) section(section pages.Section) (files []File, _ error) {
	listed, err := l.book.PagesOf(section)
	for _, page := range listed {
		files = append(files, l.page(page)...)
	}
	return files, err
}

var errUnreadable = errors.New("part of the log cannot be read; `acpfs doctor` says why")

// page searches a page and the records that it shows only in part.
func (l logSearch) page(page pages.Page) (files []File) {
	if page.First == 0 {
		return []File{{Path: l.dir + "pages", Err: errUnreadable}}
	}
	search := func(path string, rendered pages.Rendered, err error) {
		if err != nil {
			files = append(files, File{Path: path, Err: err})
		} else if rendered.Modified == 0 || rendered.Modified >= l.Since {
			if hits := l.Pattern.hits(rendered.Bytes, l.FirstOnly); hits != nil {
				files = append(files, File{Path: path, Hits: hits})
			}
		}
	}
	rendered, err := l.book.Render(page.Range)
	search(l.dir+"pages/"+l.Pages.FileName(page.Range), rendered, err)
	for _, position := range page.Partial {
		rendered, err := pages.Record(l.book.Transcript, position)
		search(fmt.Sprintf("%srecords/%d.md", l.dir, position), rendered, err)
	}
	return files
}
