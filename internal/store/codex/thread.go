package codex

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"acpfs/internal/event"
	"acpfs/internal/store"
)

// thread is a session, or the log of a sub-agent.
type thread struct {
	threadKey
	exported  store.Session
	asAgent   store.Registry[string, *store.Agent] // by the id of the session that lists it
	store     *codexStore
	log       store.Follower
	agentLog  store.Follower
	listedLog store.Follower
	cuts      store.Registry[cut, *store.Follower]
}

func newThread(in *codexStore, key threadKey) *thread {
	t := &thread{store: in, threadKey: key}
	t.exported = store.Session{
		ID:       t.id,
		Log:      store.Log{SourcePaths: t.SourcePaths},
		Location: t.Location, Exists: t.Exists, Modified: t.Modified, ReadFrom: t.readFrom,
		ListAgents: t.listAgents, FindAgent: t.findAgent,
		Client: t.Client, Observe: t.Observe,
	}
	t.readFrom(&t.exported, t.current)
	return t
}

func (t *thread) readFrom(session *store.Session, current store.Current) {
	session.Current = current
	session.Info = func() (store.Info, error) { return t.info(current) }
}

// Location is no file's path, since archiving moves those.
func (t *thread) Location() string { return t.store.root.Path(fmt.Sprintf("%s.%d", t.id, t.copy)) }

func (t *thread) Exists() bool {
	_, err := t.rollouts()
	return err == nil
}

func (t *thread) Modified() event.Time {
	rollouts, _ := t.rollouts()
	paths := make([]string, len(rollouts))
	for i, r := range rollouts {
		paths[i] = r.path
	}
	return store.Modified(t.store.root, paths...)
}

// rollouts returns the thread's own files, oldest first. There is at least one.
func (t *thread) rollouts() ([]rollout, error) {
	files, err := t.store.filesWith(t.id, noProgress)
	if err != nil {
		return nil, err
	}
	rollouts := files.byThread[t.threadKey]
	if rollouts == nil {
		return nil, store.ErrStale
	}
	return rollouts, nil
}

func (t *thread) header() header {
	rollouts, err := t.rollouts()
	if err != nil {
		return header{}
	}
	return t.store.header(rollouts[0])
}

func (t *thread) current() (*store.Snapshot, error) { return t.follow(&t.log, allOfIt) }

// listed returns the log for a listing, which reads only its two ends. If a fork continues a compressed
// rollout, finding where it leaves that takes decompressing it. So here the middle may be wrong.
func (t *thread) listed(own []rollout, current store.Current) (*store.Snapshot, error) {
	bases, _, _ := t.bases(own)
	if slices.ContainsFunc(bases, func(b base) bool { return b.compressed }) {
		return t.follow(&t.listedLog, onlyEnds)
	}
	return current()
}

func (t *thread) follow(log *store.Follower, wanted extent) (*store.Snapshot, error) {
	sources := func() ([]store.Segment, error) { return t.sources(asSession, wanted) }
	return log.FollowSegments(t.store.engine, store.Owner{ID: t.id}, sources, t.format)
}

// sources is what the thread inherits, then all its own rollouts.
func (t *thread) sources(as role, wanted extent) ([]store.Segment, error) {
	rollouts, err := t.rollouts()
	if err != nil {
		return nil, err
	}
	sources, err := t.inherited(rollouts, as, wanted)
	if err != nil {
		return nil, err
	}
	for _, r := range rollouts {
		sources = append(sources, store.Segment{Storage: r.storage(t.store.root, as)})
	}
	return sources, nil
}

// SourcePaths includes the rollouts that a fork continues, and those of the sub-agents.
func (t *thread) SourcePaths() []string {
	agents, _ := t.listAgents("")
	return append(t.ownPaths(), store.PathsOf(agents)...)
}

func (t *thread) ownPaths() []string {
	var paths []string
	sources, _ := t.sources(asSession, onlyEnds)
	for _, source := range sources {
		if path := source.Storage.Path(); path != "" {
			paths = append(paths, path)
		}
	}
	return paths
}

func (t *thread) info(current store.Current) (store.Info, error) {
	rollouts, err := t.rollouts()
	if err != nil {
		return store.Info{}, err
	}
	h := t.store.header(rollouts[0])
	info := store.Info{
		Title:     t.store.nameOf(t.id),
		Cwd:       h.Cwd,
		Branch:    h.Branch,
		ForkOf:    h.ForkOf,
		Status:    t.Client().Status,
		CreatedAt: h.Created,
		UpdatedAt: h.Created,
		Resume:    []string{"codex", "resume", t.id},
	}
	newest := rollouts[len(rollouts)-1]
	if strings.HasPrefix(newest.path, archiveDir) {
		info.Status = "archived"
	}
	log, err := t.listed(rollouts, current)
	if err != nil {
		return info, err
	}
	if info.Cwd == "" {
		info.Cwd = toldCwd(log)
	}
	ends, err := log.Ends(nil)
	info.Title = cmp.Or(info.Title, ends.Prompt)
	info.HasPrompt = ends.Prompt != ""
	info.CreatedAt = cmp.Or(h.Created, ends.StartedAt)
	info.UpdatedAt = max(h.Created, ends.UpdatedAt)
	return info, err
}
