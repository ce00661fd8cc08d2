package acpmux

import (
	"cmp"
	"slices"
	"strings"

	"acpfs/internal/cache"
	"acpfs/internal/event"
	"acpfs/internal/jsonv"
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

// metadata is the part of session.json that acpfs uses. Its private fields are never
// read into it, but for the one variable that says where Claude's store is.
type metadata struct {
	title, name, cwd, branch, status string
	created, updated                 event.Time
	totals                           *event.Usage

	historyFrom historyFrom
	parent      string
	// verified says whether the daemon has checked parent: "true", "false" or "".
	verified jsonv.Value

	harness, family, preset, model string
	agentIDs                       []string // newest first
	retiredIDs                     []string
	currentIsClaude                bool
	claudeDir                      string
	claudeHints                    []string
}

type historyFrom struct {
	session string
	through event.Position
}

func (s *session) metadata() *metadata {
	m, _ := s.meta.Get(func(*metadata) (*metadata, error) {
		return parseMetadata(store.Sidecar(s.store.root, s.dir+"/session.json")), nil
	})
	return m
}

func parseMetadata(file jsonv.Value) *metadata {
	fields := map[jsonv.Text]jsonv.Value{}
	for key, value := range file.Members() {
		fields[key] = value
	}
	m := &metadata{
		title: store.Title(fields["title"].Text()), name: store.Title(fields["name"].Text()),
		cwd: fields["cwd"].Copy(), branch: fields["gitBranch"].Copy(), status: fields["status"].Copy(),
		created: event.TimeOf(fields["createdAt"]), updated: event.TimeOf(fields["updatedAt"]),
		historyFrom: historyFrom{fields["historyFrom"].Get("session").Copy(), event.Position(fields["historyFrom"].Get("throughSeq").Int())},
		parent:      fields["parentId"].Copy(),
		harness:     cmp.Or(fields["harness"].Copy(), fields["agent"].Copy()), family: fields["family"].Copy(),
		preset: fields["preset"].Copy(), model: fields["modelRequest"].Copy(),
		currentIsClaude: cmp.Or(fields["agentSessionFamily"].Str(), "claude") == "claude",
		claudeDir:       fields["sessionEnv"].Get(claudeEnv).Copy(),
	}
	if fields["nameGiven"].True() {
		m.title = m.name
	} else if strings.TrimRight(m.name, "-0123456789") != m.harness { // else it is the daemon's HARNESS-N
		m.title = cmp.Or(m.title, m.name)
	}
	for id := range fields["retiredAgentSessionIds"].Items() {
		m.retiredIDs = append(m.retiredIDs, id.Copy())
	}
	switch verified := fields["forkParentVerified"]; {
	case verified.True() && fields["forkSeq"].IsSet():
		m.verified = "true"
	case verified.IsSet() || !fields["forkSeq"].IsSet():
		m.verified = "false"
	}
	if m.claudeDir == "" && m.family == "claude" {
		m.claudeDir = fields["chatStore"].Copy()
	}
	for root := range fields["harnessRoots"].Items() {
		if root.Get("harness") == `"claude-code"` {
			m.claudeHints = append(m.claudeHints, root.Get("path").Copy())
		}
	}
	for id := range fields["previousAgentSessionIds"].Items() {
		m.agentIDs = append(m.agentIDs, id.Copy())
	}
	m.agentIDs = append(m.agentIDs, fields["agentSessionId"].Copy())
	slices.Reverse(m.agentIDs)
	if totals := fields["totals"]; totals.IsObject() {
		m.totals = &event.Usage{CostUSD: totals.Get("costUsd").Float(), Tokens: event.Tokens{
			Input: totals.Get("inputTokens").Int(), Output: totals.Get("outputTokens").Int(),
			CacheRead: totals.Get("cacheReadTokens").Int(), CacheWrite: totals.Get("cacheWriteTokens").Int(),
		}}
	}
	return m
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
