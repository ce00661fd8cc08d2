package claude

import (
	"cmp"
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"

	"acpfs/internal/store"
	"acpfs/safeopen"
)

const (
	agentPrefix = "agent-"
	runsDir     = "/subagents/workflows"
)

func agentFile(dir, id string) string { return path.Join(dir, agentPrefix+id+logSuffix) }

// agentID returns the id in the name of an agent's log, or "".
func agentID(name string) string {
	stem, isLog := strings.CutSuffix(name, logSuffix)
	id, isAgent := strings.CutPrefix(stem, agentPrefix)
	if !isLog || !isAgent || !safeopen.IsPlainName(id) {
		return ""
	}
	return id
}

// isClientsOwn reports whether an agent's log is of a run that nobody started: the client
// guessing the next prompt, or writing a summary that the session's log then repeats. Such
// a run is not listed, but can still be opened by its id.
func isClientsOwn(id string) bool {
	return strings.HasPrefix(id, "aprompt_suggestion-") || strings.HasPrefix(id, "acompact-")
}

func (s *session) agentDir(run string) string {
	if run == "" {
		return s.id + "/subagents"
	}
	return s.id + runsDir + "/" + run
}

// list reads a directory of the session's folder, which most sessions lack.
func (s *session) list(dir string) ([]safeopen.Entry, error) {
	if s.lacksFolder() {
		return nil, nil
	}
	return store.Optional(s.project.root.ReadDir(dir))
}

func (s *session) listRuns() ([]string, error) {
	if files, known := s.project.listing.Peek(); known && !files.anyRuns() {
		return nil, nil // so there is no need to read whose fork this is
	}
	var runs []string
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

func (s *session) listAgents(run string) ([]*store.Agent, error) {
	inFolder, err := s.agentsInFolder(run)
	if run != "" {
		return inFolder, err
	}
	beside, besideErr := s.agentsBeside()
	warmups, _ := s.agentsBesideOf(warmupOf(s.id)) // which fails only if agentsBeside does
	return slices.Concat(inFolder, beside, warmups), cmp.Or(err, besideErr)
}

func (s *session) agentsInFolder(run string) ([]*store.Agent, error) {
	sources := []*session{s}
	if run != "" {
		sources = slices.Collect(s.lineage)
	}
	var agents []*store.Agent
	seen := map[string]bool{}
	for _, source := range sources {
		entries, err := source.list(source.agentDir(run))
		if err != nil {
			return nil, err
		}
		for _, entry := range entries {
			id := agentID(entry.Name)
			if id == "" || !entry.Type.IsRegular() || seen[id] {
				continue
			}
			agents = append(agents, source.listedAgent(source.agentDir(run), run, id, isClientsOwn(id)))
			seen[id] = true
		}
	}
	return agents, nil
}

func (s *session) findAgent(run, id string) (*store.Agent, error) {
	if found := s.agentInLineage(run, id); found != nil {
		return found, nil
	}
	if run != "" {
		return nil, fs.ErrNotExist
	}
	if sessionID, _ := s.project.sessionOf(id); sessionID == s.id {
		if found := s.agentIn(".", "", id); found != nil {
			return found, nil
		}
	}
	inline, err := s.inlineAgents(s.current)
	return store.PickAgent(inline, id, err)
}

// agentInLineage returns the agent whose log is in the folder of the session or of one of its sources, or nil.
func (s *session) agentInLineage(run, id string) *store.Agent {
	for source := range s.lineage {
		if found := source.agentIn(source.agentDir(run), run, id); found != nil {
			return found
		}
	}
	return nil
}

// agentsBeside returns the agents that release 2.0 wrote beside the session's log.
func (s *session) agentsBeside() ([]*store.Agent, error) { return s.agentsBesideOf(s.id) }

func (s *session) agentsBesideOf(owner string) ([]*store.Agent, error) {
	if s.isLone {
		return nil, nil
	}
	var agents []*store.Agent
	owned, err := s.project.agentOwners()
	for _, id := range owned.bySession[owner] {
		agents = append(agents, s.listedAgent(".", "", id, owner != s.id))
	}
	return agents, err
}

// agentIn returns the agent whose log is in dir, or nil if it is missing. One whose log
// is refused is returned, so that reading it says why.
func (s *session) agentIn(dir, run, id string) *store.Agent {
	file, err := s.project.root.Open(agentFile(dir, id))
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err == nil {
		file.Close()
	}
	return s.listedAgent(dir, run, id, isClientsOwn(id))
}

// listedAgent returns the agent whose log is known to be in dir.
func (s *session) listedAgent(dir, run, id string, isUnlisted bool) *store.Agent {
	return s.agents.Get(agentFile(dir, id), func() *store.Agent {
		journal := s.journals.Get(dir, func() *store.SideLog { return new(store.SideLog) })
		a := &agent{
			session: s, project: s.project, journal: journal,
			dir: dir, run: strings.Clone(run), id: strings.Clone(id),
		}
		return &store.Agent{
			ID:   a.id,
			Log:  store.Log{Current: a.current, SourcePaths: a.SourcePaths},
			Info: a.Info, LastTime: a.lastTime,
			IsUnlisted: isUnlisted,
		}
	})
}
