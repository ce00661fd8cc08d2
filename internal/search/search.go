// Package search finds a pattern in all history, with no index.
//
// Its hits are those of grep over pages/ and records/, because it matches against the
// same rendered bytes. Its cost follows the hits, because a sieve decodes only the lines
// that may hold the pattern's words, and only the pages of confirmed records are rendered.
package search

import (
	"iter"
	"slices"
	"time"

	"acpfs/internal/catalog"
	"acpfs/internal/event"
	"acpfs/internal/parallel"
	"acpfs/internal/store"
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
	return err != nil || !found.isEmpty()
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
