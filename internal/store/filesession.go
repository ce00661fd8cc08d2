package store

import (
	"cmp"
	"io/fs"
	"path"
	"slices"

	"acpfs/internal/base/cache"
	"acpfs/internal/event"
	"acpfs/safeopen"
)

// fileSession is a session whose log is one File.
type fileSession struct {
	Session
	file File
	// preface is lines that stand before the file's.
	preface  []Segment
	follower Follower
	// Each listing sweeps its own registry.
	agents, embedded cache.Registry[Storage, *Agent]
}

func newFileSession(file File, preface ...Segment) *Session {
	s := &fileSession{file: file, preface: preface}
	s.Session = Session{
		ID:       file.ID,
		Log:      Log{SourcePaths: s.sourcePaths},
		Location: func() string { return s.file.Path() },
		Exists:   func() bool { return s.file.store.holds(&s.Session) },
		Modified: func() event.Time { return s.file.newestModified() },
	}
	switch logs := &s.kind().Logs; {
	case file.IsLone():
	case logs.hasAgents():
		s.ListAgents = s.agentsInFiles
	case logs.ParentOf != nil:
		s.ListAgents = s.descendants
	}
	s.ReadFrom = s.readFrom
	s.readFrom(&s.Session, s.current)
	return &s.Session
}

func (s *fileSession) readFrom(session *Session, current Current) {
	session.Current = current
	session.Info = func() (Info, error) { return s.info(current) }
	if s.kind().Embedded != nil {
		session.ListAgents = func(string) ([]*Agent, error) { return s.embeddedAgents(current) }
	}
	if s.kind().Inline != nil {
		session.ListInline = func() ([]*Agent, error) { return s.inlineAgents(current) }
		if session.ListAgents == nil {
			session.FindAgent = func(_, id string) (*Agent, error) { return s.inlineAgent(current, id) }
		}
	}
}

func (s *fileSession) kind() *Kind { return s.file.store.kind }

func (f File) sourcePaths() []string {
	paths := []string{f.Path()}
	for _, later := range f.relatives().Later {
		paths = append(paths, later.Path())
	}
	for _, sidecar := range f.store.kind.Logs.Sidecars {
		if name := path.Join(f.home.name, withID(sidecar, f.ID)); name != f.Name && f.home.root.HasFile(name) {
			paths = append(paths, f.home.root.Path(name))
		}
	}
	return paths
}

func (s *fileSession) sourcePaths() []string {
	list := s.ListAgents
	if s.kind().Embedded != nil {
		list = s.agentsInFiles // the others are in the session's own log
	}
	if list == nil {
		return s.file.sourcePaths()
	}
	agents, _ := list("")
	return append(s.file.sourcePaths(), PathsOf(agents)...)
}

func (s *fileSession) current() (*Snapshot, error) {
	segments := func() ([]Segment, error) {
		own, err := s.file.segments()
		return slices.Insert(own, 0, s.preface...), err
	}
	format := func() Format { return s.kind().Format(s.file) }
	return s.follower.FollowSegments(s.file.store.engine, Owner{ID: s.ID}, segments, format)
}

// endsAndHeader is one description, since a listing pays for each that it fetches from the cache.
type endsAndHeader struct {
	_     struct{} `cbor:",toarray"`
	Ends  Ends
	Facts *Facts // may be nil
}

func (s *fileSession) readEnds(log *Snapshot) (found endsAndHeader, err error) {
	if s.file.store.hasIDsInPaths() { // or else the listing has read the header, for the id
		found.Facts = s.kind().Header.factsAtStart(log)
	}
	s.noteHeader(found.Facts) // the decoder may ask for it in the next step
	found.Ends, err = readEnds(log.transcript(), nil)
	if err == nil {
		err = log.offerTitlesNearEnds()
	}
	return found, err
}

// noteHeader spares File.Header a look of its own. A lone file needs one, to pass over lines before its header.
func (s *fileSession) noteHeader(facts *Facts) {
	if facts != nil && !s.file.IsLone() {
		s.file.seenFacts.Store(facts)
	}
}

func (s *fileSession) info(current Current) (Info, error) {
	log, err := current()
	if err != nil {
		return Info{}, err
	}
	log, done := log.open() // so that the descriptions below open the file once between them
	defer done()
	found, err := Described(log, s.readEnds)
	ends := &found.Ends
	info := Info{Title: cmp.Or(log.Title().Text, ends.Prompt), CreatedAt: ends.StartedAt, UpdatedAt: ends.UpdatedAt}
	info.HasPrompt = ends.Prompt != ""
	if err != nil {
		return info, err
	}
	s.noteHeader(found.Facts)
	facts := s.file.Header()
	info.Cwd = facts.Cwd
	info.Branch = facts.Branch
	info.ForkOf = facts.ForkOf
	info.UpdatedAt = max(info.UpdatedAt, facts.Created) // a new fork has only copies, which keep their times
	if describe := s.kind().Describe; describe != nil {
		err = describe(&info, s.file, log)
	}
	return info, err
}

// logPath is the SourcePaths of an inline agent, which has no sidecars.
func (s *fileSession) logPath() []string { return []string{s.file.Path()} }

func (s *fileSession) inlineAgents(current Current) ([]*Agent, error) {
	log, err := current()
	if err != nil {
		return nil, err
	}
	return InlineAgents(log, s.logPath, s.kind().Inline)
}

// inlineAgent spares a reader of every agent a listing for each.
func (s *fileSession) inlineAgent(current Current, id string) (*Agent, error) {
	log, err := current()
	if err != nil {
		return nil, err
	}
	agents, err := rememberInline(log, s.logPath, s.kind().Inline)
	if agent := agents.byID[id]; agent != nil {
		return agent, nil
	}
	return nil, cmp.Or(err, fs.ErrNotExist)
}

func (s *fileSession) agentsInFiles(string) ([]*Agent, error) {
	files, err := s.file.store.agentFilesOf(s.file)
	var agents []*Agent
	for _, file := range append(files, s.file.relatedAgents()...) {
		if safeopen.IsPlainName(file.ID) {
			agents = append(agents, s.agentIn(file))
		}
	}
	s.agents.Sweep()
	return agents, err
}

func (s *fileSession) agentIn(file File) *Agent {
	return s.agents.Get(file.storage, func() *Agent { return s.newAgent(file) })
}

func (s *fileSession) newAgent(file File) *Agent {
	a := &fileAgent{file: file, session: s}
	return &Agent{ID: file.ID, Log: Log{Current: a.current, SourcePaths: file.sourcePaths}, Info: a.info}
}

// fileAgent is an agent whose log is one File.
type fileAgent struct {
	file     File
	session  *fileSession
	follower Follower
}

func (a *fileAgent) current() (*Snapshot, error) {
	format := func() Format {
		file := a.file
		if hasCwd := a.session.kind().Header.Cwd != ""; hasCwd && file.Header().Cwd != a.session.file.Header().Cwd {
			file.IsElsewhere = true
		}
		return a.session.kind().Format(file)
	}
	return a.follower.FollowSegments(a.file.store.engine, Owner{ID: a.file.ID, IsAgent: true}, a.file.segments, format)
}

func (a *fileAgent) info() (AgentInfo, error) {
	info, err := DescribeAgent(a.current, nil)
	if info.UpdatedAt == 0 { // its lines have no times
		if modified := a.file.Modified(); modified != AnyTime {
			info.UpdatedAt = modified
		}
	}
	if parentOf := a.session.kind().Logs.ParentOf; parentOf != nil && parentOf(a.file) != a.session.ID {
		info.Parent = parentOf(a.file)
	}
	describe := a.session.kind().DescribeAgent
	if describe == nil || err != nil {
		return info, err
	}
	parent, err := a.session.current()
	if err == nil {
		err = describe(&info, a.file.ID, parent)
	}
	return info, err
}
