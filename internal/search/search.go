// Package search finds a pattern in all history, with no index.
//
// Its hits are those of grep over pages/ and records/, because it matches against the
// same rendered bytes.
package search

import (
	"iter"
	"slices"

	"acpfs/internal/catalog"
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

// logsAhead bounds the sessions, or a long session's agents, whose hits wait for the reader.
const logsAhead = 8

// Run yields the files that match, newest session first and newest page first.
func (s *Search) Run(sessions *catalog.Choice) iter.Seq[File] {
	start := func(session *catalog.Described) (iter.Seq[File], error) {
		return s.session(session, sessions.RepeatOf(session)), nil
	}
	return flatten(parallel.Pipe(sessions.Newest(nil), logsAhead, start))
}

// session searches a short session at once. A long one is searched when its results are wanted,
// and then has all the workers to itself.
func (s *Search) session(session *catalog.Described, repeat catalog.Repeat) iter.Seq[File] {
	dir := "sessions/" + session.Name + "/"
	if repeat.All {
		s.Progress()
		return only()
	}
	own := only()
	if !repeat.Log {
		own = s.admitted(dir, session.Session)
	}
	// Listing agents may cost a pass over the log, which must not delay a long one's first hits.
	agents := func(yield func(File) bool) { s.agents(dir, session, repeat)(yield) }
	if !isLong(session.Session) {
		agents = s.agents(dir, session, repeat)
	}
	return func(yield func(File) bool) {
		defer s.Progress()
		for _, part := range []iter.Seq[File]{own, agents} {
			for file := range part {
				if !yield(file) {
					return
				}
			}
		}
	}
}

// agents lists a session's agents at once, and searches them when their results are wanted.
func (s *Search) agents(dir string, session *catalog.Described, repeat catalog.Repeat) iter.Seq[File] {
	agents, err := trajectories.All(session.Session)
	if err != nil {
		return only(File{Path: dir + "trajectories", Err: err})
	}
	isRepeated := func(agent trajectories.Trajectory) bool { return slices.Contains(repeat.Agents, agent.Dir()) }
	agents = slices.DeleteFunc(agents, isRepeated)
	if len(agents) == 0 {
		return only()
	}
	start := func(agent trajectories.Trajectory) (iter.Seq[File], error) { return s.admitted(dir, agent), nil }
	return flatten(parallel.Stream(agents, logsAhead, start))
}

// archiveTurns bounds the archives that are streamed at once, as each holds about 20 MiB.
var archiveTurns = make(chan struct{}, 3)

// admitted is log, once an archive has its turn.
func (s *Search) admitted(dir string, log store.Log) iter.Seq[File] {
	if t, err := log.Transcript(); err == nil && t.NeedsSpool() {
		archiveTurns <- struct{}{}
		defer func() { <-archiveTurns }()
	}
	return s.log(dir, log)
}

// isLong is false of an archive, whose length would take a pass to learn.
func isLong(log store.Log) bool {
	t, err := log.Transcript()
	return err == nil && !t.NeedsSpool() && !isSmall(t)
}

// isSmall reports whether a log costs next to nothing to read whole.
func isSmall(t *transcript.Transcript) bool {
	return !t.HasArchive() && t.Bytes(t.All()) <= transcript.SectionBytes
}

func flatten(parts iter.Seq2[iter.Seq[File], error]) iter.Seq[File] {
	return func(yield func(File) bool) {
		for part, err := range parts {
			if err != nil {
				part = only(File{Err: err})
			}
			for file := range part {
				if !yield(file) {
					return
				}
			}
		}
	}
}

func only(files ...File) iter.Seq[File] { return slices.Values(files) }
