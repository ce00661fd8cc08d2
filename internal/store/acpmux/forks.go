package acpmux

import (
	"fmt"
	"slices"

	"acpfs/internal/event"
	"acpfs/internal/ndjson"
	"acpfs/internal/store"
)

// MaxForkDepth bounds a chain of forks.
const MaxForkDepth = 64

// own returns the session's own files as a log.
func (s *session) own() (*store.Transcript, error) {
	return s.ownLog.Get(s.ownSources, func() store.Transcript { return s.shape(decoder{}) })
}

// sources composes the log: what each ancestor had when the next forked from it,
// then the session's own records.
func (s *session) sources() ([]ndjson.Source, error) {
	var sources []ndjson.Source
	var chain []*session
	for link, through := s, store.Newest-1; ; {
		own, err := link.own()
		if err != nil {
			return nil, err
		}
		from := link.metadata().historyFrom
		if len(own.View.Segments) > 0 && own.View.Segments[0].Inherited {
			from = historyFrom{} // the daemon has copied that history in
		}
		if cut, ok := store.Sidecar(s.store.root, link.dir+"/events/cut.json").Get("after").Number(); ok {
			through = min(through, event.Position(cut))
		}
		part, err := between(own, from.through, through)
		if err != nil {
			return nil, err
		}
		for i := range part {
			part[i].Inherited = link != s
		}
		sources, chain, through = append(part, sources...), append(chain, link), min(through, from.through)
		if from.session == "" || through < 1 {
			return sources, nil
		}
		problem := ""
		switch {
		case len(chain) > MaxForkDepth:
			problem = fmt.Sprintf("is more than %d forks away", MaxForkDepth)
		case !store.IsListable(from.session) || !s.store.root.HasDir("sessions/"+from.session):
			problem = "is not in this store"
		case slices.Contains(chain, s.store.session(from.session)):
			problem = "is itself a fork of this one"
		}
		if problem != "" {
			missing := notice(through, link.metadata().created, "Earlier history is missing", fmt.Sprintf("It is in session %s, which %s.", from.session, problem))
			return append([]ndjson.Source{missing}, sources...), nil
		}
		link = s.store.session(from.session)
	}
}

// between returns the sources of a log's records above after, up to and including through.
func between(t *store.Transcript, after, through event.Position) ([]ndjson.Source, error) {
	span := t.View.All()
	if after > 0 {
		found, err := t.Locate(after + 1)
		if err != nil {
			return nil, err
		}
		span.From = found.From
	}
	if through < store.Newest-1 {
		found, err := t.Locate(through + 1)
		if err != nil {
			return nil, err
		}
		span.To = found.To
	}
	return t.View.Sources(span), nil
}
