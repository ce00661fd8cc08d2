package onefile

import (
	"cmp"

	"acpfs/internal/base/cache"
	"acpfs/internal/event"
	"acpfs/internal/log/decode"
	"acpfs/internal/log/ndjson"
	"acpfs/internal/log/transcript"
	"acpfs/internal/store"
	"acpfs/safeopen"
)

// log is what a session and an agent have in common.
type log struct {
	store    *fileStore
	file     File
	follower transcript.Follower
}

func (l *log) SourcePaths() []string { return []string{l.file.Storage.Path()} }

func (l *log) follow(shape func(decode.Format) transcript.Shape) (*transcript.Transcript, error) {
	return l.follower.Get(l.store.engine, l.sources, func() transcript.Shape {
		return shape(l.store.layout.Format(l.store.root, l.file))
	})
}

func (l *log) sources() ([]ndjson.Source, error) {
	own := ndjson.Source{Storage: l.file.Storage}
	if l.file.Preface == nil {
		return []ndjson.Source{own}, nil
	}
	return []ndjson.Source{{Storage: l.file.Preface}, own}, nil
}

type session struct {
	log
	exported store.Session
	agents   cache.Registry[File, *store.Agent]
}

func newSession(in *fileStore, file File) *session {
	s := &session{log: log{store: in, file: file}}
	s.exported = store.Session{
		ID:       file.ID,
		Log:      store.Log{Current: snapshots(s.Transcript), SourcePaths: s.SourcePaths},
		Location: s.Location, Exists: s.Exists, Modified: s.Modified, Info: s.Info,
		ListAgents: s.listAgents,
	}
	if in.layout.Inline != nil {
		s.exported.ListInline = s.listInline
	}
	return s
}

func (s *session) Location() string { return s.file.Storage.Path() }

func (s *session) Modified() event.Time { return s.file.Modified() }

func (s *session) Exists() bool { return s.store.holds(s) }

func (s *session) SourcePaths() []string {
	paths := s.log.SourcePaths()
	if sidecars := s.store.layout.Sidecars; sidecars != nil {
		for _, name := range sidecars(s.file) {
			if s.store.root.HasFile(name) {
				paths = append(paths, s.store.root.Path(name))
			}
		}
	}
	if s.store.layout.Agents == nil {
		return paths
	}
	agents, _ := s.listAgents("")
	for _, agent := range agents {
		paths = append(paths, agent.SourcePaths()...)
	}
	return paths
}

func (s *session) Transcript() (*transcript.Transcript, error) {
	return s.follow(func(format decode.Format) transcript.Shape { return store.SessionShape(s.file.ID, format) })
}

func (s *session) Info() (store.Info, error) {
	t, err := s.Transcript()
	if err != nil {
		return store.Info{}, err
	}
	ends, err := store.ReadEnds(t, nil)
	info := store.Info{Title: cmp.Or(t.Title().Text, ends.Prompt), CreatedAt: ends.StartedAt, UpdatedAt: ends.UpdatedAt}
	info.HasPrompt = ends.Prompt != ""
	if describe := s.store.layout.Describe; describe != nil && err == nil {
		err = describe(&info, s.store.root, s.file, t)
	}
	return info, err
}

func (s *session) listInline() ([]*store.Agent, error) {
	t, err := s.Transcript()
	if err != nil {
		return nil, err
	}
	return store.InlineAgents((*store.Snapshot)(t), s.log.SourcePaths, s.store.layout.Inline)
}

func (s *session) listAgents(string) ([]*store.Agent, error) {
	if s.store.layout.Embedded != nil {
		return s.embeddedAgents()
	}
	if s.store.layout.Agents == nil {
		return nil, nil
	}
	files, err := store.Optional(s.store.layout.Agents(s.store.root, s.file))
	var agents []*store.Agent
	for _, file := range files {
		if safeopen.IsPlainName(file.ID) {
			agents = append(agents, s.agentIn(file))
		}
	}
	s.agents.Sweep()
	return agents, err
}

func (s *session) agentIn(file File) *store.Agent {
	return s.agents.Get(file, func() *store.Agent {
		a := &agent{log{store: s.store, file: file}, s}
		return &store.Agent{ID: file.ID, Log: store.Log{Current: snapshots(a.Transcript), SourcePaths: a.SourcePaths}, Info: a.Info}
	})
}

type agent struct {
	log
	session *session
}

func (a *agent) Transcript() (*transcript.Transcript, error) {
	return a.follow(func(format decode.Format) transcript.Shape { return store.AgentShape("", a.file.ID, format) })
}

func (a *agent) Info() (store.AgentInfo, error) {
	t, err := a.Transcript()
	if err != nil {
		return store.AgentInfo{}, err
	}
	ends, err := store.ReadEnds(t, nil)
	info := ends.AgentInfo()
	if info.UpdatedAt == 0 {
		info.UpdatedAt = a.modified()
	}
	describe := a.store.layout.DescribeAgent
	if describe == nil || err != nil {
		return info, err
	}
	parent, err := a.session.Transcript()
	if err == nil {
		err = describe(&info, a.file.ID, parent)
	}
	return info, err
}

// modified dates an agent whose log does not. It is 0 if its file cannot be looked at.
func (a *agent) modified() event.Time {
	if modified := a.file.Modified(); modified != store.AnyTime {
		return modified
	}
	return 0
}

func snapshots(current func() (*transcript.Transcript, error)) func() (*store.Snapshot, error) {
	return func() (*store.Snapshot, error) {
		t, err := current()
		return (*store.Snapshot)(t), err
	}
}
