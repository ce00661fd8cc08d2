package acpmux

import (
	"fmt"
	"slices"
	"strings"

	"acpfs/internal/base/jsonv"
	"acpfs/internal/event"
	"acpfs/internal/store"
)

// sources composes the log: what each ancestor had when the next forked from it,
// then the session's own records.
func (s *session) sources() ([]store.Segment, error) {
	var sources []store.Segment
	var chain []*session
	through := store.ToTheEnd
	for link := s; ; {
		through = min(through, link.cut())
		part, from, err := link.ownPart(through)
		if err != nil {
			return nil, err
		}
		for i := range part {
			part[i].Inherited = link != s
		}
		sources = append(part, sources...)
		chain = append(chain, link)
		through = min(through, from.through)
		if from.session == "" || through < 1 {
			return sources, nil
		}
		if problem := s.store.whyUnusable(from.session, chain); problem != "" {
			text := fmt.Sprintf("It is in session %s, which %s.", from.session, problem)
			missing := notice(through, link.metadata().created, "Earlier history is missing", text)
			return slices.Insert(sources, 0, missing), nil
		}
		link = s.store.session(from.session)
	}
}

// cut returns the last position that an unfinished truncation leaves.
func (s *session) cut() event.Position {
	text, _ := s.logFile("events/cut.json").ReadAll(store.SidecarLimit)
	truncation, _ := jsonv.Object(text)
	after, isCut := truncation.Get("after").Number()
	if !isCut {
		return store.ToTheEnd
	}
	return event.Position(after)
}

// ownPart returns the session's own records through a position, and where those before them are.
func (s *session) ownPart(through event.Position) ([]store.Segment, historyFrom, error) {
	own, err := s.own()
	if err != nil {
		return nil, historyFrom{}, err
	}
	from := s.metadata().historyFrom
	if all := own.Segments(); len(all) > 0 && all[0].Inherited {
		from = historyFrom{} // the daemon has copied that history in
	}
	part, err := own.SegmentsBetween(from.through, through)
	if err == nil {
		part, err = withGapsMarked(own, part, from.through == 0)
	}
	if err == nil && through == store.ToTheEnd {
		part, err = withEndMarked(own, part)
	}
	return part, from, err
}

// whyUnusable says why a session cannot be the next ancestor in a chain of forks, or is "".
func (s *muxStore) whyUnusable(id string, chain []*session) string {
	switch {
	case len(chain) > store.MaxDepth:
		return fmt.Sprintf("is more than %d forks away", store.MaxDepth)
	case !store.IsListable(id) || !s.root.HasDir("sessions/"+id):
		return "is not in this store"
	case slices.Contains(chain, s.session(id)):
		return "is itself a fork of this one"
	}
	return ""
}

// verifiedParent returns the session that this was forked from, or nil. A claim of
// parentage opens another session's agents, so the daemon or both logs must back it.
func (s *session) verifiedParent() *session {
	m := s.metadata()
	if m.parentage == refused || !store.IsListable(m.parent) {
		return nil
	}
	parent := s.store.session(m.parent)
	if m.parentage == verified {
		return parent
	}
	if s.mentions("forked", parent.id) && parent.mentions("fork_child", s.id) {
		return parent
	}
	return nil
}

// mentions reports whether the log has a fork's record of this kind that names a session.
func (s *session) mentions(kind jsonv.Text, id string) bool {
	t, err := s.current()
	if err != nil {
		return false
	}
	facts, _ := store.Gather(t, &forkFacts)
	quoted := string(jsonv.Escape(id).Value())
	return slices.ContainsFunc(facts, func(fact forkFact) bool {
		return fact.Kind == kind && strings.Contains(fact.Message, quoted)
	})
}

// forkFact is the record of a fork, in the log of either side.
type forkFact struct {
	Kind    jsonv.Text
	Message string
}

var forkFacts = store.Extractor[forkFact]{Hints: store.Hints("fork"), Extract: extractForkFact}

func extractForkFact(facts []forkFact, r *store.Record, _ store.Context) []forkFact {
	msg := readEnvelope(r)
	kind := r.Native.Kind
	tellsOfFork := kind == "forked" || kind == "fork_child"
	if r.Native.Dir != "mux" || !tellsOfFork {
		return facts
	}
	return append(facts, forkFact{kind.Clone(), strings.Clone(string(msg))})
}
