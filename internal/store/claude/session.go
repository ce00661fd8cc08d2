package claude

import (
	"cmp"
	"strings"

	"acpfs/internal/cache"
	"acpfs/internal/event"
	"acpfs/internal/ndjson"
	"acpfs/internal/store"
	"acpfs/safeopen"
)

type session struct {
	store   *claudeStore
	project *project
	id      string

	log      store.Follower
	ends     cache.Derived[uint64, ends]
	titles   titles
	agents   cache.Registry[string, *agent]
	journals cache.Registry[string, *store.SideLog]
}

var (
	_ store.Session  = (*session)(nil)
	_ store.Solitary = (*session)(nil)
)

func newSession(s *claudeStore, p *project, id string) *session {
	return &session{store: s, project: p, id: id}
}

func (s *session) ID() string { return s.id }

func (s *session) Location() string { return s.project.root.Path(s.id + logSuffix) }

func (s *session) Exists() bool { return s.project.holds(s.id) }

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

func (s *session) Transcript() (*store.Transcript, error) {
	return s.log.Get(func() ([]ndjson.Source, error) {
		return []ndjson.Source{{Root: s.project.root, Path: s.id + logSuffix, LooseEnd: true}}, nil
	}, func() store.Transcript {
		return store.Transcript{Decoder: &decoder{project: s.project, titles: &s.titles}, Heading: "Session " + store.ShortID(s.id)}
	})
}

// ends is what the two ends of a log say.
type ends struct {
	cwd, branch, release string
	prompt               string // the title of last resort
	forkOf               string
	created, updated     event.Time
	leaves               []string // the last lines' uuids, for releases that title by them
}

func (s *session) readEnds() (ends, *store.Transcript, error) {
	t, err := s.Transcript()
	if err != nil {
		return ends{}, nil, err
	}
	found, err := s.ends.Get(t.View.Version, func() (found ends, err error) {
		defer t.View.Hold()()
		if err = found.readHead(t, s.id); err == nil {
			err = found.readTail(t)
		}
		if err == nil {
			err = s.readTitles(t, &found)
		}
		return found, err
	})
	return found, t, err
}

func (s *session) Info() (store.Info, error) {
	found, t, err := s.readEnds()
	if err != nil {
		return store.Info{}, err
	}
	title := s.titles.best(t.View.Epoch)
	if title == "" && found.leaves != nil {
		title = s.project.summaryOf(found.leaves)
	}
	return store.Info{
		Title: cmp.Or(title, found.prompt), Cwd: found.cwd, Branch: found.branch, ForkOf: found.forkOf,
		CreatedAt: found.created, UpdatedAt: max(found.updated, found.created),
		Resume: []string{"claude", "--resume", s.id},
	}, nil
}

// readHead reads up to the first reply, whose line is the only one to name a fork's source.
func (e *ends) readHead(t *store.Transcript, id string) error {
	var command string
	replied := false
	for record, err := range t.End(ndjson.Forward) {
		if err != nil {
			return err
		}
		if e.created = cmp.Or(e.created, record.At); e.cwd == "" {
			e.cwd, e.release = record.Line.Get("cwd").Copy(), record.Line.Get("version").Copy()
		}
		if e.prompt == "" {
			e.prompt = store.PromptTitle(record)
		}
		for i := range record.Events {
			switch ev := &record.Events[i]; {
			case ev.Topic == event.UserCommand && ev.Subject != "" && !replied:
				command = store.Title(ev.Subject + " " + ev.Text) // the last one is what the agent answered
			case !replied && (ev.Kind == event.Answer || ev.Kind == event.Thought || ev.Kind == event.Call):
				if source := record.Line.Get("requestSessionId").Copy(); source != id && safeopen.IsPlainName(source) {
					e.forkOf = source
				}
				replied = true
			}
		}
		if replied && (e.prompt != "" || command != "" && e.forkOf == "") {
			break
		}
	}
	e.prompt = cmp.Or(e.prompt, command)
	return nil
}

func (e *ends) readTail(t *store.Transcript) error {
	const leafCandidates = 16
	titledByLeaf := strings.HasPrefix(e.release, "1.") || strings.HasPrefix(e.release, "2.0.")
	for record, err := range t.End(ndjson.Backward) {
		if err != nil {
			return err
		}
		e.updated = max(e.updated, record.At)
		uuid := record.Line.Get("uuid")
		if uuid == "" || record.At == 0 {
			continue
		}
		if e.branch == "" {
			e.branch = record.Line.Get("gitBranch").Copy()
		}
		if e.cwd == "" {
			e.cwd = record.Line.Get("cwd").Copy()
		}
		if !titledByLeaf || len(e.leaves) == leafCandidates {
			break
		}
		e.leaves = append(e.leaves, uuid.Copy())
	}
	return nil
}
