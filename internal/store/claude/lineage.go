package claude

import (
	"cmp"
	"slices"
	"strings"

	"acpfs/internal/store"
	"acpfs/safeopen"
)

// lineage yields the session and those that it was forked from, the cheapest to find
// first. A fork copies its source's conversation but not its folder.
func (s *session) lineage(yield func(*session) bool) {
	var known []*session
	for next := range store.Lineage(s, (*session).forkedFrom) {
		known = append(known, next)
		if !yield(next) {
			return
		}
	}
	if len(known) == 1 {
		return // no fork
	}
	for _, source := range s.otherSources(known) {
		if !yield(source) {
			return
		}
	}
}

// forkedFrom returns the session that the first reply was copied from, or nil.
func (s *session) forkedFrom() *session {
	found, _, err := readEnds(s.current)
	if err != nil || found.ForkOf == "" {
		return nil
	}
	return s.store.session(s.project, found.ForkOf)
}

// otherSources returns the ancestors between a fork of a fork and the first source,
// which only the copied replies in its own log name.
func (s *session) otherSources(known []*session) []*session {
	t, err := s.current()
	if err != nil {
		return nil
	}
	ids, _ := store.Gather(t, forkSources)
	var more []*session
	for _, id := range ids {
		source := s.store.session(s.project, string(id))
		if !slices.Contains(known, source) && !slices.Contains(more, source) {
			more = append(more, source)
		}
	}
	return more[:min(len(more), store.MaxDepth)]
}

// copiedFrom returns the session that a fork copied a line from, or "" for a line of its own.
func (l *line) copiedFrom() string {
	source := cmp.Or(l.forkedFrom.Get("sessionId"), l.requestSession).Copy()
	if !safeopen.IsPlainName(source) || source == l.session.Str() {
		return ""
	}
	return source
}

// forkSource is the id of the session that asked for a reply.
type forkSource string

var forkSources = &store.Extractor[forkSource]{
	Hints: store.Hints("requestSessionId"),
	Extract: func(ids []forkSource, r *store.Record, _ store.Context) []forkSource {
		id := r.Line.Get("requestSessionId").Str()
		if !safeopen.IsPlainName(id) || slices.Contains(ids, forkSource(id)) {
			return ids
		}
		return append(ids, forkSource(strings.Clone(id)))
	},
}
