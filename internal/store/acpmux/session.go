package acpmux

import (
	"cmp"
	"slices"

	"acpfs/internal/event"
	"acpfs/internal/store"
	"acpfs/safeopen"
)

type session struct {
	exported store.Session

	store   *muxStore
	id, dir string
	lone    *store.LoneFile // the log, if it is one

	meta   store.Fresh[*metadata]
	ownLog store.Follower
	log    store.Follower
}

func newSession(in *muxStore, id string) *session {
	s := &session{store: in, id: id, dir: "sessions/" + id}
	s.exported = store.Session{
		ID:       id,
		Log:      store.Log{Current: s.current, SourcePaths: s.SourcePaths, TaskOutput: s.TaskOutput},
		Location: s.Location, Exists: s.Exists, Modified: s.Modified, Info: s.Info,
		ListRuns: s.listRuns, ListAgents: s.listAgents, ListInline: s.listInline, FindAgent: s.findAgent,
		Client: s.Client, IsComplete: s.IsComplete,
	}
	return s
}

func (s *session) Location() string { return s.store.root.Path(s.dir) }

func (s *session) Exists() bool { return s.store.holds(s.dir) }

func (s *session) Modified() event.Time {
	segments, err := store.Optional(s.store.root.ReadDir(s.dir + "/events"))
	if err != nil {
		return store.AnyTime
	}
	paths := []string{s.dir + "/session.json", s.dir + "/" + archiveName}
	for _, segment := range segments {
		paths = append(paths, s.dir+"/events/"+segment.Name)
	}
	return store.Modified(s.store.root, paths...)
}

// SourcePaths includes the sessions that a fork's history is in.
func (s *session) SourcePaths() []string {
	var paths []string
	for _, link := range s.history() {
		if link.metadata().mayHoldCredentials {
			return nil
		}
		paths = append(paths, link.Location())
	}
	return paths
}

// history returns the session, and then those whose logs its own continues.
func (s *session) history() []*session {
	chain := []*session{s}
	for {
		parent := chain[len(chain)-1].metadata().historyFrom.session
		if s.store.whyUnusable(parent, chain) != "" {
			return chain
		}
		chain = append(chain, s.store.session(parent))
	}
}

func (s *session) decoder() *decoder {
	m := s.metadata()
	d := &decoder{habits: m.habits}
	if m.parent != "" {
		d.forkedAt = m.created
	}
	for _, link := range s.history() {
		ids := link.metadata()
		d.ownThreads = slices.Concat(d.ownThreads, ids.agentIDs[:1], ids.retiredIDs)
	}
	return d
}

func (s *session) current() (*store.Snapshot, error) { return s.follow(&s.log, s.sources) }

// own returns the session's own files as a log, without what a fork takes from its source.
func (s *session) own() (*store.Snapshot, error) { return s.follow(&s.ownLog, s.ownSources) }

// follow gathers the agents on the way through an archive, since a search lists them next.
func (s *session) follow(log *store.Follower, segments func() ([]store.Segment, error)) (*store.Snapshot, error) {
	format := func() store.Format { return s.decoder().format() }
	return store.FollowGathering(log, s.store.engine, store.Owner{ID: s.id}, segments, format, &agentFacts)
}

func (s *session) Info() (store.Info, error) {
	m := s.metadata()
	found, err := s.readEnds(m)
	isUnsafe := func(id string) bool { return !safeopen.IsPlainName(id) }
	return store.Info{
		Title:     cmp.Or(m.title, found.Prompt, m.name),
		Cwd:       m.cwd,
		Branch:    m.branch,
		Status:    m.status,
		CreatedAt: cmp.Or(m.created, found.StartedAt),
		UpdatedAt: cmp.Or(found.UpdatedAt, m.updated, m.created),
		ForkOf:    cmp.Or(m.historyFrom.session, m.parent),
		Wraps:     slices.DeleteFunc(slices.Concat(m.agentIDs, m.retiredIDs), isUnsafe),
		Totals:    m.totals,
		HasPrompt: found.Prompt != "",
	}, err
}

// readEnds asks the log for what session.json lacks: that file lags behind, and at first is not there.
func (s *session) readEnds(m *metadata) (store.Ends, error) {
	log, err := s.own()
	if err != nil {
		return store.Ends{}, err
	}
	updated, err := log.LastTime()
	if err == nil && updated == 0 && m.updated == 0 {
		updated, err = log.ArchivedAt()
	}
	var found store.Ends
	isDescribed := m.title != "" && m.created != 0
	if err == nil && !isDescribed {
		found, err = log.Start()
	}
	found.UpdatedAt = updated
	return found, err
}
