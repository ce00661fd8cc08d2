package acpmux

import (
	"cmp"
	"slices"

	"acpfs/internal/cache"
	"acpfs/internal/event"
	"acpfs/internal/ndjson"
	"acpfs/internal/store"
	"acpfs/safeopen"
)

type session struct {
	store   *muxStore
	id, dir string

	meta    cache.Fresh[*metadata]
	archive cache.Derived[safeopen.Stamp, []ndjson.Source]
	ownLog  store.Follower
	log     store.Follower
	ends    cache.Derived[endsVersion, ends]
}

var _ store.Session = (*session)(nil)

func (s *session) ID() string { return s.id }

func (s *session) Location() string { return s.store.root.Path(s.dir) }

func (s *session) Exists() bool { return s.store.holds(s.dir) }

// SourcePaths includes the sessions that a fork's history is in.
func (s *session) SourcePaths() []string {
	paths := []string{s.Location()}
	for link := s; len(paths) <= MaxForkDepth; {
		parent := link.metadata().historyFrom.session
		if !store.IsListable(parent) || slices.Contains(paths, s.store.root.Path("sessions/"+parent)) || !s.store.root.HasDir("sessions/"+parent) {
			break
		}
		link = s.store.session(parent)
		paths = append(paths, link.Location())
	}
	return paths
}

func (s *session) Transcript() (*store.Transcript, error) {
	return s.log.Get(s.sources, func() store.Transcript { return s.shape(decoder{}) })
}

func (s *session) shape(d decoder) store.Transcript {
	return store.Transcript{Decoder: d, Heading: "Session " + store.ShortID(s.id)}
}

// ends is what the log says where session.json lags behind it, or is not there yet.
type ends struct {
	prompt           string
	created, updated event.Time
}

type endsVersion struct {
	log    uint64
	titled bool
}

func (s *session) Info() (store.Info, error) {
	m := s.metadata()
	found, err := s.readEnds(m)
	return store.Info{
		Title: cmp.Or(m.title, found.prompt, m.name), Cwd: m.cwd, Branch: m.branch, Status: m.status,
		CreatedAt: cmp.Or(m.created, found.created), UpdatedAt: cmp.Or(found.updated, m.updated, m.created),
		ForkOf: cmp.Or(m.historyFrom.session, m.parent), Totals: m.totals,
		Wraps: slices.DeleteFunc(slices.Concat(m.agentIDs, m.retiredIDs), func(id string) bool { return !safeopen.IsPlainName(id) }),
	}, err
}

func (s *session) readEnds(m *metadata) (ends, error) {
	t, err := s.own()
	if err != nil {
		return ends{}, err
	}
	segments := t.View.Segments
	if len(segments) == 0 || segments[len(segments)-1].Coding == ndjson.Zstd && m.updated != 0 {
		return ends{}, nil // nothing is added to an archive, so it is not worth a decode
	}
	return s.ends.Get(endsVersion{t.View.Version, m.title != ""}, func() (found ends, err error) {
		if found.updated, err = t.Time(ndjson.Backward); err != nil || m.title != "" && m.created != 0 {
			return found, err
		}
		head, err := store.DescribeAgent(t, func(*store.Record) string { return "" })
		found.prompt, found.created = head.Label, head.StartedAt
		return found, err
	})
}
