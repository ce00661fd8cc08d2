package claude

import (
	"cmp"

	"acpfs/internal/event"
	"acpfs/internal/store"
)

type session struct {
	exported store.Session

	store   *claudeStore
	project *project
	id      string
	log     store.Storage
	isLone  bool

	movable  *movable
	own      followers
	agents   store.Registry[string, *store.Agent]
	journals store.Registry[string, *store.SideLog]
}

func (s *session) export() {
	s.exported = store.Session{
		ID:       s.id,
		Log:      store.Log{SourcePaths: s.SourcePaths},
		Location: s.Location, Exists: s.Exists, Modified: s.Modified,
		ListRuns: s.listRuns, ListAgents: s.listAgents, FindAgent: s.findAgent,
		Client: s.Client, Observe: s.Observe, ReadFrom: s.readFrom,
	}
	s.readFrom(&s.exported, s.current)
}

func (s *session) readFrom(session *store.Session, current store.Current) {
	session.Current = current
	session.Info = func() (store.Info, error) { return s.info(current) }
	session.ListInline = func() ([]*store.Agent, error) { return s.inlineAgents(current) }
}

func (s *session) Location() string { return s.project.root.Path(s.id + logSuffix) }

func (s *session) Exists() bool { return s.project.holds(s.id) }

func (s *session) Modified() event.Time { return store.Modified(s.project.root, s.id+logSuffix) }

func (s *session) SourcePaths() []string {
	paths := []string{s.Location()}
	if s.project.root.HasDir(s.id) {
		paths = append(paths, s.project.root.Path(s.id))
	}
	beside, _ := s.agentsBeside()
	return append(paths, store.PathsOf(beside)...)
}

func (s *session) current() (*store.Snapshot, error) {
	return s.followers().log.Follow(s.project.engine, store.Owner{ID: s.id}, s.log, s.format)
}

func (s *session) format() store.Format {
	format := s.project.format(owner{})
	format.Usage = &store.Extractor[event.Usage]{Hints: usageHints, Extract: s.extractUsage}
	format.DescribedSetting = s.origin
	return format
}

func (s *session) info(current store.Current) (store.Info, error) {
	found, t, err := readEnds(current)
	if err != nil {
		return store.Info{}, err
	}
	info := store.Info{
		Title:      s.title(t, &found),
		Cwd:        found.Cwd,
		Repository: found.repository(),
		HasPrompt:  found.Prompt != "",
		Branch:     found.Branch,
		Status:     s.Client().Status,
		ForkOf:     found.ForkOf,
		CreatedAt:  found.Created,
		UpdatedAt:  max(found.Updated, found.Created),
	}
	if !s.isLone { // Claude Code can resume only the sessions in its own store
		info.Resume = []string{"claude", "--resume", s.id}
	}
	return info, nil
}

func (s *session) title(t *store.Snapshot, found *ends) string {
	logged := t.Title()
	if logged.Rank == customTitle {
		return logged.Text
	}
	if found.MayHideTitle { // else the log has been read whole, and the file would only repeat it
		logged.Text = cmp.Or(s.sidecarTitle(), logged.Text)
	}
	switch {
	case logged.Text != "":
		return logged.Text
	case found.Leaves != nil:
		return cmp.Or(s.project.summaryOf(found.Leaves), found.Prompt)
	}
	return found.Prompt
}

// sidecarTitle returns the title in the session's custom-title.json, or "".
func (s *session) sidecarTitle() string {
	if s.lacksFolder() {
		return ""
	}
	sidecar := store.Sidecar(s.project.root, s.id+"/custom-title.json")
	return store.Title(sidecar.Get("customTitle").Text())
}

// lacksFolder reports that a fresh listing of the project shows no folder for the session, as for most.
func (s *session) lacksFolder() bool {
	files, isFresh := s.project.listing.Peek()
	return isFresh && !files.folders[s.id]
}
