package main

import (
	"fmt"
	"iter"
	"path"
	"slices"
	"strings"
	"sync"

	"acpfs/fs"
	"acpfs/internal/catalog"
	"acpfs/internal/search"
)

// grepRun takes one search through its PATHs. Its methods return only the errors that end it;
// what cannot be read is reported, and the rest is searched.
type grepRun struct {
	*app
	filter  catalog.Filter
	search  *search.Search
	printer *printer

	chosen   *catalog.Choice // nil if all sessions are
	reported sync.Map        // by message
}

func (r *grepRun) report(err error) {
	if _, isRepeat := r.reported.LoadOrStore(err.Error(), true); !isRepeat {
		complain(err)
	}
}

func (r *grepRun) reportAt(treePath string, err error) { r.report(fmt.Errorf("%s: %w", treePath, err)) }

func (r *grepRun) status() error {
	for range r.reported.Range {
		return exitStatus(2)
	}
	if !r.printer.matched {
		return exitStatus(1)
	}
	return nil
}

func (r *grepRun) paths(arguments []string) error {
	if len(arguments) == 0 {
		return r.allHistory()
	}
	r.catalog.Report = func(omission catalog.Omission) { r.report(omission) }
	// With --since alone, each file tells whether it is wanted, and no other session need be described.
	if r.filter != (catalog.Filter{Since: r.filter.Since}) {
		sessions, err := r.catalog.Choose(r.filter)
		if err != nil {
			return err
		}
		r.reportLeftOut(sessions)
		r.chosen = sessions
	}
	for _, argument := range arguments {
		places, err := r.resolve(argument)
		if err != nil {
			r.reportAt(argument, err)
		}
		for _, at := range places {
			if err := r.place(at); err != nil {
				return err
			}
		}
	}
	return nil
}

func (r *grepRun) reportLeftOut(sessions *catalog.Choice) {
	for _, omission := range sessions.TakeLeftOut() {
		r.report(omission)
	}
}

func (r *grepRun) isLeftOut(session string) bool { return r.chosen != nil && !r.chosen.Has(session) }

func (r *grepRun) place(at place) error {
	session, rest := inSession(at.path)
	top, _, _ := strings.Cut(at.path, "/")
	file, isFile := at.node.(fs.File)
	switch {
	case session != "" && r.isLeftOut(session):
		return nil
	case isFile:
		return r.file(at.path, file, true)
	case at.path == ".", at.path == "sessions", at.path == "projects":
		return r.allHistory()
	case top == "recent", top == "live", top == "projects":
		return r.linkedSessions(at)
	case session != "" && rest == "":
		return r.sessions(r.catalog.Exactly(r.find([]string{session})))
	case session != "" && holdsPages(rest):
		return r.partOfSession(session, rest+"/")
	}
	return r.directory(at)
}

// holdsPages reports whether a directory of a session is pages/ or records/ or has agents in it.
func holdsPages(rest string) bool {
	top, _, _ := strings.Cut(rest, "/")
	name := path.Base(rest)
	if top == "trajectories" {
		return name != "events" && name != "whole"
	}
	return rest == "pages" || rest == "records"
}

func (r *grepRun) allHistory() error {
	sessions, err := r.catalog.Choose(r.filter)
	if err != nil {
		return err
	}
	return r.sessions(sessions)
}

// linkedSessions searches recent/, live/ or a project's directory.
func (r *grepRun) linkedSessions(at place) error {
	var names []string
	for _, entry := range r.list(at) {
		if link, isLink := entry.Node.(fs.Link); isLink {
			names = append(names, path.Base(link.Target))
		}
	}
	sessions := r.catalog.WithWrapped(r.find(names))
	sessions.Drop(r.isLeftOut)
	return r.sessions(sessions)
}

// find returns the sessions with some names, and reports those that it cannot find.
func (r *grepRun) find(names []string) []catalog.Entry {
	var entries []catalog.Entry
	for _, name := range names {
		entry, err := r.catalog.Find(name)
		if err != nil {
			r.reportAt("sessions/"+name, err)
			continue
		}
		entries = append(entries, entry)
	}
	return entries
}

func (r *grepRun) sessions(sessions *catalog.Choice) error {
	r.reportLeftOut(sessions)
	defer r.reportLeftOut(sessions)
	r.search.Progress = statusLine.count(sessions.Len())
	return r.print(r.search.Run(sessions))
}

func (r *grepRun) partOfSession(name, dir string) error {
	entry, err := r.catalog.Find(name)
	if err != nil {
		r.reportAt("sessions/"+name, err)
		return nil
	}
	return r.print(r.search.Within(entry, dir))
}

func (r *grepRun) print(files iter.Seq[search.File]) error {
	for file := range files {
		if file.Err != nil {
			r.reportAt(file.Path, file.Err)
		} else if err := r.printer.print(file.Path, slices.Values(file.Hits), false); err != nil {
			return err
		}
	}
	return nil
}

func (r *grepRun) list(at place) []fs.Entry {
	dir, isDir := at.node.(fs.Dir)
	if !isDir {
		return nil
	}
	entries, err := dir.List()
	if err != nil {
		r.reportAt(at.path, err)
	}
	return entries
}

// directory reads every file below a directory. Like grep -r, it follows no link that it finds there.
func (r *grepRun) directory(at place) error {
	for _, entry := range r.list(at) {
		below := at.path + "/" + entry.Name
		node, err := r.tree.Walk(below, false)
		if err != nil {
			r.reportAt(below, err)
			continue
		}
		if file, isFile := node.(fs.File); isFile {
			err = r.file(below, file, false)
		} else {
			err = r.directory(place{below, node})
		}
		if err != nil {
			return err
		}
	}
	return nil
}
