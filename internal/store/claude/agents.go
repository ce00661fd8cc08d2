package claude

import (
	"cmp"
	"io/fs"
	"path"
	"slices"
	"strings"

	"acpfs/internal/store"
	"acpfs/safeopen"
)

const (
	agentPrefix  = "agent-"
	runsDir      = "/subagents/workflows"
	maxAncestors = 64
)

func agentFile(dir, id string) string { return path.Join(dir, agentPrefix+id+logSuffix) }

// agentID returns the id in the name of an agent's log, or "".
func agentID(name string) string {
	id, isLog := strings.CutSuffix(name, logSuffix)
	if id, isAgent := strings.CutPrefix(id, agentPrefix); isLog && isAgent && safeopen.IsPlainName(id) {
		return id
	}
	return ""
}

func (s *session) agentDir(run string) string {
	if run == "" {
		return s.id + "/subagents"
	}
	return s.id + runsDir + "/" + run
}

// lineage yields the session and those that it was forked from, the cheapest to find
// first. A fork copies its source's conversation but not its folder.
func (s *session) lineage(yield func(*session) bool) {
	if !yield(s) {
		return
	}
	lineage := []*session{s}
	for len(lineage) <= maxAncestors {
		last := lineage[len(lineage)-1]
		found, _, err := last.readEnds()
		if err != nil || found.forkOf == "" {
			break
		}
		source := s.store.session(s.project, found.forkOf)
		if slices.Contains(lineage, source) {
			break
		}
		if lineage = append(lineage, source); !yield(source) {
			return
		}
	}
	slices.Values(s.copiedFrom(lineage))(yield)
}

// copiedFrom returns the ancestors between a fork of a fork and the first source,
// which only the copied replies in its own log name.
func (s *session) copiedFrom(known []*session) (more []*session) {
	t, err := s.Transcript()
	if len(known) == 1 || err != nil {
		return nil
	}
	ids, _ := store.Gather(t, store.WantAgents, "sources", 64, func(ids []string, record *store.Record) []string {
		if id := record.Line.Get("requestSessionId").Str(); safeopen.IsPlainName(id) && !slices.Contains(ids, id) {
			return append(ids, strings.Clone(id))
		}
		return ids
	})
	for _, id := range ids {
		if source := s.store.session(s.project, id); !slices.Contains(known, source) && !slices.Contains(more, source) {
			more = append(more, source)
		}
	}
	return more[:min(len(more), maxAncestors)]
}

// list reads a directory of the session's folder, which most sessions lack.
func (s *session) list(dir string) ([]safeopen.Entry, error) {
	if files, known := s.project.listing.Peek(); known && !files.folders[s.id] {
		return nil, nil
	}
	return store.Optional(s.project.root.ReadDir(dir))
}

// IsSolitary cannot tell in a project with any workflow run, which a fork would see.
func (s *session) IsSolitary() bool {
	files, err := s.project.files()
	return err == nil && !files.folders[s.id] && files.agents == nil && !files.anyRuns()
}

func (s *session) Runs() (runs []string, _ error) {
	for source := range s.lineage {
		entries, err := source.list(source.id + runsDir)
		if err != nil {
			return nil, err
		}
		for _, entry := range entries {
			if store.IsRunID(entry.Name) && s.project.root.HasDir(source.agentDir(entry.Name)) {
				runs = append(runs, entry.Name)
			}
		}
	}
	slices.Sort(runs)
	return slices.Compact(runs), nil
}

func (s *session) Agents(run string) (agents []store.Agent, _ error) {
	sources := []*session{s}
	if run != "" {
		sources = slices.Collect(s.lineage)
	}
	seen := map[string]bool{}
	for _, source := range sources {
		entries, err := source.list(source.agentDir(run))
		if err != nil {
			return nil, err
		}
		for _, entry := range entries {
			if id := agentID(entry.Name); id != "" && !seen[id] {
				if found := source.agentIn(source.agentDir(run), run, id); found != nil {
					agents, seen[id] = append(agents, found), true
				}
			}
		}
	}
	if run != "" {
		return agents, nil
	}
	beside, err := s.agentsBeside()
	inline, inlineErr := s.inlineAgents()
	return slices.Concat(agents, beside, inline), cmp.Or(err, inlineErr)
}

func (s *session) Agent(run, id string) (store.Agent, error) {
	for source := range s.lineage {
		if found := source.agentIn(source.agentDir(run), run, id); found != nil {
			return found, nil
		}
	}
	if run != "" {
		return nil, fs.ErrNotExist
	}
	if owner, _ := s.project.ownerOf(id); owner == s.id {
		if found := s.agentIn(".", "", id); found != nil {
			return found, nil
		}
	}
	inline, err := s.inlineAgents()
	return store.PickAgent(inline, id, err)
}

// agentsBeside returns the agents that release 2.0 wrote beside the session's log.
func (s *session) agentsBeside() (agents []store.Agent, _ error) {
	owners, err := s.project.agentOwners()
	for id, owner := range owners {
		if owner != s.id {
			continue
		}
		if found := s.agentIn(".", "", id); found != nil {
			agents = append(agents, found)
		}
	}
	slices.SortFunc(agents, func(a, b store.Agent) int { return strings.Compare(a.ID(), b.ID()) })
	return agents, err
}

// agentIn returns the agent whose log is in dir, or nil if it is missing or refused.
func (s *session) agentIn(dir, run, id string) *agent {
	file, err := store.Optional(s.project.root.OpenSole(agentFile(dir, id)))
	if file != nil {
		file.Close()
	} else if err == nil {
		return nil
	}
	return s.agents.Get(agentFile(dir, id), func() *agent {
		return &agent{project: s.project, dir: dir, run: strings.Clone(run), id: strings.Clone(id),
			journal: s.journals.Get(dir, func() *store.SideLog { return new(store.SideLog) })}
	})
}
