package acpmux

import (
	"cmp"
	"slices"

	"acpfs/internal/base/cache"
	"acpfs/internal/event"
	"acpfs/internal/log/transcript"
	"acpfs/internal/store"
	"acpfs/safeopen"
)

type session struct {
	exported store.Session

	store   *muxStore
	id, dir string
	lone    *store.LoneFile // the log, if it is one

	meta   cache.Fresh[*metadata]
	ownLog transcript.Follower
	log    transcript.Follower
}

func newSession(in *muxStore, id string) *session {
	s := &session{store: in, id: id, dir: "sessions/" + id}
	s.exported = store.Session{
		ID:       id,
		Log:      store.Log{Current: s.Transcript, SourcePaths: s.SourcePaths, TaskOutput: s.TaskOutput},
		Location: s.Location, Exists: s.Exists, Modified: s.Modified, Info: s.Info,
		ListRuns: s.listRuns, ListAgents: s.listAgents, ListInline: s.listInline, FindAgent: s.findAgent,
		IsComplete: s.IsComplete,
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

func (s *session) Transcript() (*transcript.Transcript, error) {
	return s.log.Get(s.store.engine, s.sources, s.shape)
}

// own returns the session's own files as a log.
func (s *session) own() (*transcript.Transcript, error) {
	return s.ownLog.Get(s.store.engine, s.ownSources, s.shape)
}

func (s *session) shape() transcript.Shape {
	shape := store.SessionShape(s.id, s.decoder().format())
	shape.Rider = transcript.Gathering(&agentFacts) // a search lists the agents next
	return shape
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
		CreatedAt: cmp.Or(m.created, found.Created),
		UpdatedAt: cmp.Or(found.updated, m.updated, m.created),
		ForkOf:    cmp.Or(m.historyFrom.session, m.parent),
		Wraps:     slices.DeleteFunc(slices.Concat(m.agentIDs, m.retiredIDs), isUnsafe),
		Totals:    m.totals,
		HasPrompt: found.Prompt != "",
	}, err
}

// ends is what the log says where session.json lags behind it, or is not there yet.
type ends struct {
	start
	updated event.Time
}

type start struct {
	Prompt  string
	Created event.Time
}

// readEnds reads no more than session.json leaves to find out, which is why it does not
// use store.ReadEnds.
func (s *session) readEnds(m *metadata) (ends, error) {
	t, err := s.own()
	if err != nil {
		return ends{}, err
	}
	var found ends
	found.updated, err = store.LastTime(t)
	if err == nil && found.updated == 0 && m.updated == 0 {
		found.updated, err = t.ArchivedAt()
	}
	isDescribed := m.title != "" && m.created != 0
	if err != nil || isDescribed {
		return found, err
	}
	type startKey struct{}
	found.start, err = cache.Load(t.Current(), startKey{}, func() (start, int, error) {
		// It is decoded, so it depends on session.json too.
		known, err := transcript.DescribedAs(t, "start", t.Setting(), readStart)
		return known, len(known.Prompt), err
	})
	return found, err
}

func readStart(t *transcript.Transcript) (start, error) {
	var found start
	var opening store.Opening
	for record, err := range t.End(transcript.Scan{Direction: transcript.Forward}) {
		if err != nil {
			return found, err
		}
		found.Created = cmp.Or(found.Created, record.At)
		opening.Read(record)
		found.Prompt = opening.Title()
		if opening.Request != "" {
			break
		}
	}
	return found, nil
}
