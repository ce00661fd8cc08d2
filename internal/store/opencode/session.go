package opencode

import (
	"cmp"
	"io/fs"
	"slices"
	"strings"

	"acpfs/internal/base/jsonv"
	"acpfs/internal/event"
	"acpfs/internal/store"
	"acpfs/safeopen"
)

// session is a session or, seen through agent, a subagent.
type session struct {
	exported store.Session
	asAgent  store.Registry[string, *store.Agent] // by the id of the session that lists it

	store      *opencodeStore
	origin     origin
	id         string
	isSubagent bool

	described     store.Fresh[header]
	log, agentLog store.Follower
}

func (s *session) header() (header, error) {
	return s.described.Get(func(header) (header, error) {
		found, err := s.origin.headers(selection{id: s.id})
		if found == nil {
			return header{}, cmp.Or(err, fs.ErrNotExist)
		}
		return found[0], nil
	})
}

func newSession(in *opencodeStore, from origin, h header) *session {
	s := &session{store: in, origin: from, id: h.id, isSubagent: h.parent != ""}
	s.exported = store.Session{
		ID:       s.id,
		Log:      store.Log{Current: s.current, SourcePaths: s.SourcePaths},
		Location: s.Location, Exists: s.Exists, Modified: s.Modified, Info: s.Info,
		ListAgents: s.listAgents, FindAgent: s.findAgent,
	}
	return s
}

func (s *session) Location() string { return s.store.root.Path(s.origin.paths(s.id)[0]) }

func (s *session) SourcePaths() []string {
	if s.origin.holdsCredentials() {
		return nil
	}
	var paths []string
	for _, name := range s.origin.paths(s.id) {
		paths = append(paths, s.store.root.Path(name))
	}
	return paths
}

func (s *session) Exists() bool {
	_, err := s.header()
	return !safeopen.IsMissing(err)
}

func (s *session) Modified() event.Time { return store.Modified(s.store.root, s.origin.paths(s.id)...) }

func (s *session) current() (*store.Snapshot, error) {
	format := func() store.Format { return newFormat(s.store.outputs, s.isSubagent) }
	return s.log.FollowItems(s.store.engine, store.Owner{ID: s.id}, itemised{s}, format)
}

// Info makes no lines.
func (s *session) Info() (store.Info, error) {
	h, err := s.header()
	if err != nil {
		return store.Info{}, err
	}
	active, err := s.origin.activity(s.id)
	info := store.Info{
		Title: titleOf(h), Cwd: h.directory, CreatedAt: h.created, UpdatedAt: max(h.updated, active.last),
		ForkOf: h.forkOf, Repository: repositoryOf(h),
		Resume: []string{"opencode", "--session", s.id}, HasPrompt: active.hasMessages,
	}
	if info.Title == "" && active.hasMessages {
		info.Title, err = s.firstRequest()
	}
	return info, err
}

// repositoryOf returns the main checkout of a session that ran in another worktree, or else "".
func repositoryOf(h header) string {
	below, isInside := strings.CutPrefix(h.directory, h.checkout)
	if h.checkout == "/" || isInside && (below == "" || below[0] == '/' || below[0] == '\\') {
		return ""
	}
	return h.checkout
}

// titleOf returns "" for the placeholder that a session has until a title is generated.
func titleOf(h header) string {
	if strings.HasPrefix(h.title, "New session - ") || strings.HasPrefix(h.title, "Child session - ") {
		return ""
	}
	return store.Title(jsonv.Escape(h.title))
}

func (s *session) firstRequest() (string, error) {
	const mostMessages = 8
	seen := 0
	for m, err := range s.origin.messages(s.id) {
		if err != nil || seen == mostMessages {
			return "", err
		}
		seen++
		i := slices.IndexFunc(m.parts, func(p part) bool { return isTyped(p.data) })
		if i >= 0 && !m.isReply() {
			return store.RequestTitle(m.parts[i].data.Get("text").Text()), nil
		}
	}
	return "", nil
}

// listAgents returns the session's subagents, at any depth.
func (s *session) listAgents(string) ([]*store.Agent, error) {
	if !s.mayHaveAgents() {
		return nil, nil
	}
	return store.Descendants(s.id, func(parent string) (children []*store.Agent, _ error) {
		headers, err := s.origin.headers(selection{parent: parent})
		for _, child := range headers {
			if safeopen.IsPlainName(child.id) {
				children = append(children, s.store.session(s.origin, child).agentOf(s.id))
			}
		}
		return children, err
	})
}

// findAgent also finds the subagents that a fork's copied calls name, which stay with its source.
func (s *session) findAgent(_, id string) (*store.Agent, error) {
	agents, err := s.listAgents("")
	found, err := store.PickAgent(agents, id, err)
	h, _ := s.header()
	isFork := h.forkOf != "" || strings.Contains(h.title, "(fork #")
	if err == nil || id == "" || !isFork {
		return found, err
	}
	others, _ := s.origin.headers(selection{id: id})
	if others == nil || !others[0].hasParent || others[0].created > h.created {
		return nil, err
	}
	return s.store.session(s.origin, others[0]).agentOf(others[0].parent), nil
}

// agent is a session seen as a subagent of the session top.
type agent struct {
	*session
	top string
}

func (s *session) agentOf(top string) *store.Agent {
	return s.asAgent.Get(top, func() *store.Agent {
		a := agent{s, top}
		log := store.Log{Current: a.current, SourcePaths: s.SourcePaths}
		return &store.Agent{ID: s.id, Log: log, Info: a.Info, Location: s.Location()}
	})
}

func (a agent) current() (*store.Snapshot, error) {
	format := func() store.Format { return newFormat(a.store.outputs, true) }
	return a.agentLog.FollowItems(a.store.engine, store.Owner{ID: a.id, IsAgent: true}, itemised{a.session}, format)
}

func (a agent) Info() (store.AgentInfo, error) {
	h, err := a.header()
	if err != nil {
		return store.AgentInfo{}, err
	}
	info, err := store.DescribeAgent(a.current, nil)
	// In release 1 the title is "Review cart (@general subagent)".
	label, kind, _ := strings.Cut(titleOf(h), " (@")
	info.Label = cmp.Or(label, info.Label)
	info.Type = cmp.Or(strings.TrimSuffix(kind, " subagent)"), h.agent)
	if h.parent != a.top {
		info.Parent = h.parent
	}
	return info, err
}
