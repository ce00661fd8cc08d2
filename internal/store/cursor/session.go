package cursor

import (
	"cmp"
	"slices"
	"sync"
	"sync/atomic"

	"acpfs/internal/base/jsonv"
	"acpfs/internal/event"
	"acpfs/internal/store"
	"acpfs/internal/store/cursor/chat"
	"acpfs/safeopen"
)

// session is a chat of a database, and perhaps its transcript.
type session struct {
	store.Session
	log *chatLog
	// exports are the copies of the transcript, the longest first.
	exports atomic.Pointer[[]*store.Session]
	agents  store.Registry[chat.Chat, *agent]
}

// sessionOf returns a chat by itself. With a transcript it is another session, whose log has other lines.
func sessionOf(c chat.Chat, engine *store.Engine) *store.Session {
	alone := newSession(c, engine)
	joined := sync.OnceValue(func() *session { return newSession(c, engine) })
	alone.Absorb = func(exports []*store.Session) *store.Session {
		if _, err := c.Header(); err != nil {
			return nil
		}
		joined().exports.Store(&exports)
		joined().log.export.Store(&exports[0].Log)
		return &joined().Session
	}
	return &alone.Session
}

func newSession(c chat.Chat, engine *store.Engine) *session {
	s := &session{log: &chatLog{chat: c, engine: engine, owner: store.Owner{ID: c.ID()}, session: c.ID()}}
	s.exports.Store(new([]*store.Session))
	s.Session = store.Session{
		ID:       c.ID(),
		Log:      store.Log{Current: s.log.current, SourcePaths: s.sourcePaths},
		Location: s.log.Path, Exists: s.exists, Modified: s.modified, Info: s.info, ListAgents: s.listAgents,
	}
	return s
}

// sourcePaths has no database, since those hold credentials.
func (s *session) sourcePaths() (paths []string) {
	for _, export := range *s.exports.Load() {
		paths = append(paths, export.SourcePaths()...)
	}
	return paths
}

func (s *session) exists() bool {
	_, err := s.log.chat.Header()
	return !safeopen.IsMissing(err)
}

func (s *session) modified() event.Time {
	files := s.log.chat.Files()
	modified := store.Modified(files[0].Root, files[0].Name, files[1].Name)
	for _, export := range *s.exports.Load() {
		modified = max(modified, export.Modified())
	}
	return modified
}

// info makes no lines.
func (s *session) info() (store.Info, error) {
	h, err := s.log.chat.Header()
	info := store.Info{
		Title: h.Title, Cwd: h.Cwd, Branch: h.Branch, CreatedAt: h.Created, UpdatedAt: h.Updated,
		HasPrompt: true, // drafts are not listed
	}
	if h.CanResume {
		info.Resume = resume(s.ID)
	}
	if exports := *s.exports.Load(); exports != nil {
		addExported(&info, exports[0])
	}
	if info.Title == "" && err == nil {
		info.Title, err = firstRequest(s.log.chat)
	}
	return info, err
}

// addExported fills in what the database lacks. Whoever reads a transcript that cannot be read is told why.
func addExported(info *store.Info, export *store.Session) {
	its, _ := export.Info()
	info.Title = cmp.Or(info.Title, its.Title)
	info.Cwd = cmp.Or(info.Cwd, its.Cwd)
	info.CreatedAt = cmp.Or(info.CreatedAt, its.CreatedAt)
	if log, err := export.Current(); err == nil {
		lastPrompt, _ := log.LastTime()
		info.UpdatedAt = max(info.UpdatedAt, lastPrompt)
	}
}

// firstRequest returns a title for a chat that has no name.
func firstRequest(c chat.Chat) (string, error) {
	const mostItems = 8
	outline, err := c.Outline(nil)
	if err != nil {
		return "", err
	}
	for m, err := range outline.Messages(0, min(outline.Len(), mostItems)) {
		if err != nil {
			return "", err
		}
		if m.Role != chat.User || m.IsInjected {
			continue
		}
		if query := speechIn(contentOf(m.Line())).query; query != "" {
			return store.RequestTitle(jsonv.Escape(query)), nil
		}
	}
	return "", nil
}

// listAgents returns the subagents of the database, at any depth, and those that only have a transcript.
func (s *session) listAgents(string) ([]*store.Agent, error) {
	exported, exportsErr := s.exportedAgents()
	chats := map[string]chat.Chat{s.ID: s.log.chat}
	agents, err := store.Descendants(s.ID, func(parent string) (children []*store.Agent, _ error) {
		started, err := chats[parent].Subagents()
		for _, c := range started {
			if chats[c.ID()] != nil {
				continue
			}
			chats[c.ID()] = c
			a := s.agents.Get(c, func() *agent { return s.newAgent(c, parent) })
			var export *store.Log
			if twin, _ := store.PickAgent(exported, c.ID(), nil); twin != nil {
				export = &twin.Log
			}
			a.log.export.Store(export)
			children = append(children, &a.Agent)
		}
		return children, err
	})
	onlyExported := slices.DeleteFunc(exported, func(a *store.Agent) bool { return chats[a.ID] != nil })
	return append(agents, onlyExported...), cmp.Or(err, exportsErr)
}

// exportedAgents takes each from the first copy that has it.
func (s *session) exportedAgents() (all []*store.Agent, failure error) {
	isKnown := map[string]bool{}
	for _, export := range *s.exports.Load() {
		agents, err := export.AgentsWithLogs("")
		failure = cmp.Or(failure, err)
		for _, a := range agents {
			if !isKnown[a.ID] {
				isKnown[a.ID] = true
				all = append(all, a)
			}
		}
	}
	return all, failure
}

// agent is a chat that another has started.
type agent struct {
	store.Agent
	log    *chatLog
	parent string // "" for the session
}

func (s *session) newAgent(c chat.Chat, parent string) *agent {
	owner := store.Owner{ID: c.ID(), IsAgent: true}
	a := &agent{log: &chatLog{chat: c, engine: s.log.engine, owner: owner, session: s.ID}}
	if parent != s.ID {
		a.parent = parent
	}
	log := store.Log{Current: a.log.current, SourcePaths: a.sourcePaths}
	a.Agent = store.Agent{ID: c.ID(), Log: log, Info: a.info, Location: a.log.Path()}
	return a
}

func (a *agent) sourcePaths() []string {
	if export := a.log.export.Load(); export != nil {
		return export.SourcePaths()
	}
	return nil
}

func (a *agent) info() (store.AgentInfo, error) {
	h, err := a.log.chat.Header()
	if err != nil {
		return store.AgentInfo{}, err
	}
	info, err := store.DescribeAgent(a.log.current, nil)
	info.Label = cmp.Or(h.Title, info.Label)
	info.Type = h.AgentType
	info.Parent = a.parent
	info.StartedAt = cmp.Or(h.Created, info.StartedAt)
	info.UpdatedAt = max(h.Updated, info.UpdatedAt)
	return info, err
}
