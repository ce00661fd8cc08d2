package claude

import (
	"cmp"

	"acpfs/internal/cache"
	"acpfs/internal/decode"
	"acpfs/internal/event"
	"acpfs/internal/ndjson"
	"acpfs/internal/store"
	"acpfs/internal/transcript"
)

type session struct {
	store   *claudeStore
	project *project
	id      string
	log     ndjson.Storage
	isLone  bool

	movable  *movable
	own      followers
	agents   cache.Registry[string, *agent]
	journals cache.Registry[string, *store.SideLog]
}

var (
	_ store.Session  = (*session)(nil)
	_ store.Parent   = (*session)(nil)
	_ store.Host     = (*session)(nil)
	_ store.Solitary = (*session)(nil)
	_ store.Observer = (*session)(nil)
)

func (s *session) ID() string { return s.id }

func (s *session) Location() string { return s.project.root.Path(s.id + logSuffix) }

func (s *session) Exists() bool { return s.project.holds(s.id) }

func (s *session) Modified() event.Time { return store.Modified(s.project.root, s.id+logSuffix) }

func (s *session) SourcePaths() []string {
	paths := []string{s.Location()}
	if s.project.root.HasDir(s.id) {
		paths = append(paths, s.project.root.Path(s.id))
	}
	beside, _ := s.agentsBeside()
	for _, agent := range beside {
		paths = append(paths, agent.SourcePaths()...)
	}
	return paths
}

func (s *session) Transcript() (*transcript.Transcript, error) {
	return s.followers().log.GetFile(s.project.engine, s.log, func() transcript.Shape {
		format := s.project.format(owner{})
		format.Usage = &decode.Extractor[event.Usage]{Hints: usageHints, Extract: s.extractUsage}
		return store.SessionShape(s.id, format)
	})
}

func (s *session) Info() (store.Info, error) {
	found, t, err := s.readEnds()
	if err != nil {
		return store.Info{}, err
	}
	return store.Info{
		Title:      s.title(t, &found),
		Cwd:        found.cwd,
		Repository: found.repository(),
		HasPrompt:  found.prompt != "",
		Branch:     found.branch,
		Status:     s.Client().Status,
		ForkOf:     found.forkOf,
		CreatedAt:  found.created,
		UpdatedAt:  max(found.updated, found.created),
		Resume:     []string{"claude", "--resume", s.id},
	}, nil
}

func (s *session) title(t *transcript.Transcript, found *ends) string {
	logged := t.Title()
	switch {
	case logged.Rank == customTitle:
		return logged.Text
	case found.sidecarTitle != "":
		return found.sidecarTitle
	case logged.Text != "":
		return logged.Text
	case found.leaves != nil:
		return cmp.Or(s.project.summaryOf(found.leaves), found.prompt)
	}
	return found.prompt
}
