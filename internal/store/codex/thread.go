package codex

import (
	"cmp"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"acpfs/internal/cache"
	"acpfs/internal/jsonv"
	"acpfs/internal/ndjson"
	"acpfs/internal/store"
)

// MaxDepth bounds a chain of forks, and one of sub-agents.
const MaxDepth = 64

// thread is a session, or the log of a sub-agent.
type thread struct {
	threadKey
	store    *codexStore
	log      store.Follower
	agentLog store.Follower
	ends     cache.Derived[uint64, store.AgentInfo]
	cuts     cache.Registry[cut, *store.Follower]
}

var _ store.Session = (*thread)(nil)

func (t *thread) ID() string { return t.id }

// Location is no file's path, since archiving moves those.
func (t *thread) Location() string { return t.store.root.Path(fmt.Sprintf("%s.%d", t.id, t.copy)) }

func (t *thread) Exists() bool {
	_, err := t.rollouts()
	return err == nil
}

func (t *thread) rollouts() ([]rollout, error) {
	files, err := t.store.filesWith(t.id, func() {})
	if err == nil && files.byThread[t.threadKey] == nil {
		err = ndjson.ErrStale
	}
	if err != nil {
		return nil, err
	}
	return files.byThread[t.threadKey], nil
}

func (t *thread) header() header {
	if rollouts, err := t.rollouts(); err == nil {
		return t.store.header(rollouts[0])
	}
	return header{}
}

func (t *thread) Transcript() (*store.Transcript, error) {
	return t.log.Get(t.sources, func() store.Transcript {
		return store.Transcript{Decoder: decoder{t.header().firstOrdinal}, Heading: "Session " + store.ShortID(t.id)}
	})
}

// sources is the thread's fork base up to the cut, then all its own rollouts.
func (t *thread) sources() (sources []ndjson.Source, _ error) {
	rollouts, err := t.rollouts()
	if err != nil {
		return nil, err
	}
	var chain []string
	for _, r := range rollouts {
		sources, chain = append(sources, r.source(t.store.root)), append(chain, r.id)
	}
	h := t.store.header(rollouts[0])
	for end := h.baseEnd; h.base != ""; end = min(end, h.baseEnd) {
		files, err := t.store.filesWith(h.base, func() {})
		if err != nil {
			return nil, err
		}
		base, found := files.byRollout[h.base]
		switch {
		case !found:
			return slices.Insert(sources, 0, missing(h, "is not in this store")), nil
		case slices.Contains(chain, base.id):
			return slices.Insert(sources, 0, missing(h, "itself continues this one")), nil
		case len(chain) >= len(rollouts)+MaxDepth:
			return slices.Insert(sources, 0, missing(h, fmt.Sprintf("is more than %d forks away", MaxDepth))), nil
		}
		inherited, err := t.upTo(cut{base, end})
		if err != nil {
			return nil, err
		}
		sources, chain, h = append(inherited, sources...), append(chain, base.id), t.store.header(base)
	}
	return sources, nil
}

// cut is a rollout's lines below an ordinal.
type cut struct {
	base rollout
	end  int64
}

// upTo finds a cut by ordinal: the header's byte offset goes stale when a file is rewritten.
func (t *thread) upTo(c cut) ([]ndjson.Source, error) {
	source := c.base.source(t.store.root)
	source.Inherited = true
	base, err := t.cuts.Get(c, func() *store.Follower { return new(store.Follower) }).Get(
		func() ([]ndjson.Source, error) { return []ndjson.Source{source}, nil },
		func() store.Transcript { return store.Transcript{} })
	if err != nil {
		return nil, err
	}
	if known, found := base.View.Memo.Load(c); found {
		return slices.Clone(known.([]ndjson.Source)), nil
	}
	between, err := base.View.Bisect(ordinals, c.end)
	if err != nil {
		return nil, err
	}
	sources := base.View.Sources(ndjson.Span{To: between.To})
	base.View.Memo.Store(c, slices.Clone(sources))
	return sources, nil
}

func ordinals(line ndjson.Line) (least, greatest int64, ok bool) {
	object, _ := jsonv.Object(line.Text)
	ordinal, ok := object.Get("ordinal").Number()
	return ordinal, ordinal, ok
}

// noticeType is the type of a line that acpfs puts where a log cannot be read.
const noticeType = "acpfs_notice"

func missing(h header, why string) ndjson.Source {
	return ndjson.Source{Coding: ndjson.Literal, Text: fmt.Sprintf(`{"timestamp":%q,"type":%q,"payload":{"text":"%s"}}`+"\n",
		h.created.String(), noticeType, jsonv.Escape("It is in rollout "+h.base+", which "+why+"."))}
}

// SourcePaths includes a fork's bases and the sub-agents' rollouts.
func (t *thread) SourcePaths() []string {
	paths := t.ownPaths()
	agents, _ := t.Agents("")
	for _, agent := range agents {
		paths = append(paths, agent.SourcePaths()...)
	}
	return paths
}

func (t *thread) ownPaths() (paths []string) {
	sources, _ := t.sources()
	for _, source := range sources {
		if source.Path != "" {
			paths = append(paths, source.Root.Path(source.Path))
		}
	}
	return paths
}

func (t *thread) Info() (store.Info, error) {
	rollouts, err := t.rollouts()
	if err != nil {
		return store.Info{}, err
	}
	h := t.store.header(rollouts[0])
	info := store.Info{Title: t.store.nameOf(t.id), Cwd: h.cwd, Branch: h.branch, ForkOf: h.forkOf,
		CreatedAt: h.created, UpdatedAt: h.created, Resume: []string{"codex", "resume", t.id}}
	if strings.HasPrefix(rollouts[len(rollouts)-1].path, archiveDir) {
		info.Status = "archived"
	}
	log, err := t.Transcript()
	if err != nil {
		return info, err
	}
	ends, err := t.ends.Get(log.View.Version, func() (store.AgentInfo, error) { return store.DescribeAgent(log, stateAfter) })
	info.Title, info.CreatedAt, info.UpdatedAt = cmp.Or(info.Title, ends.Label), cmp.Or(h.created, ends.StartedAt), max(h.created, ends.UpdatedAt)
	return info, err
}

func (t *thread) Runs() ([]string, error) { return nil, nil }

// Agents returns the thread's sub-agents, at any depth.
func (t *thread) Agents(run string) (agents []store.Agent, _ error) {
	files, err := t.store.filesWith(t.id, func() {})
	if err != nil || run != "" {
		return nil, err
	}
	family, err := files.family(t.store, func() {})
	for queue := slices.Clone(family.children[t.id]); len(queue) > 0; queue = queue[1:] {
		agents, queue = append(agents, agent{t.store.thread(queue[0]), t.id}), append(queue, family.children[queue[0].id]...)
	}
	return agents, err
}

// Agent also finds the agents of a fork's source, which its inherited pages name.
func (t *thread) Agent(run, id string) (store.Agent, error) {
	if run != "" || !isUUID(id) {
		return nil, fs.ErrNotExist
	}
	var lineage []string
	for next := t.id; next != "" && len(lineage) <= MaxDepth; next = t.store.thread(threadKey{id: next}).header().forkOf {
		lineage = append(lineage, next)
	}
	child := t.store.thread(threadKey{id: strings.Clone(id)})
	for next, depth := child.header().parent, 0; next != "" && depth < MaxDepth; depth++ {
		if slices.Contains(lineage, next) {
			return agent{child, next}, nil
		}
		next = t.store.thread(threadKey{id: next}).header().parent
	}
	return nil, fs.ErrNotExist
}
