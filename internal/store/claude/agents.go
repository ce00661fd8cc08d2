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

func (s *session) Runs() ([]string, error) {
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

func (s *session) Agents(run string) ([]store.Agent, error) {
	if run != "" {
		return s.agentsInFolder(run)
	}
	apart, err := s.AgentsApart()
	inline, inlineErr := s.inlineAgents()
	return slices.Concat(apart, inline), cmp.Or(err, inlineErr)
}

func (s *session) AgentsApart() ([]store.Agent, error) {
	inFolder, err := s.agentsInFolder("")
	beside, besideErr := s.agentsBeside()
	return slices.Concat(inFolder, beside), cmp.Or(err, besideErr)
}

// UnlistedAgents implements store.Housekeeper.
func (s *session) UnlistedAgents() ([]store.Agent, error) {
	agents, besideErr := s.agentsBesideOf(warmupOf(s.id))
	entries, err := s.list(s.agentDir(""))
	for _, entry := range entries {
		id := agentID(entry.Name)
		if isClientsOwn(id) {
			agents = append(agents, s.listedAgent(s.agentDir(""), "", id))
		}
	}
	return agents, cmp.Or(err, besideErr)
}

func (s *session) agentsInFolder(run string) ([]store.Agent, error) {
	sources := []*session{s}
	if run != "" {
		sources = slices.Collect(s.lineage)
	}
	var agents []store.Agent
	seen := map[string]bool{}
	for _, source := range sources {
		entries, err := source.list(source.agentDir(run))
		if err != nil {
			return nil, err
		}
		for _, entry := range entries {
			id := agentID(entry.Name)
			if id == "" || !entry.Type.IsRegular() || seen[id] || isClientsOwn(id) {
				continue
			}
			agents = append(agents, source.listedAgent(source.agentDir(run), run, id))
			seen[id] = true
		}
	}
	return agents, nil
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
	if sessionID, _ := s.project.sessionOf(id); sessionID == s.id {
		if found := s.agentIn(".", "", id); found != nil {
			return found, nil
		}
	}
	inline, err := s.inlineAgents()
	return store.PickAgent(inline, id, err)
}

// agentsBeside returns the agents that release 2.0 wrote beside the session's log.
func (s *session) agentsBeside() ([]store.Agent, error) { return s.agentsBesideOf(s.id) }

func (s *session) agentsBesideOf(owner string) ([]store.Agent, error) {
	if s.isLone {
		return nil, nil
	}
	var agents []store.Agent
	owned, err := s.project.agentOwners()
	for _, id := range owned.bySession[owner] {
		agents = append(agents, s.listedAgent(".", "", id))
	}
	return agents, err
}

// agentIn returns the agent whose log is in dir, or nil if it is missing. One whose log
// is refused is returned, so that reading it says why.
func (s *session) agentIn(dir, run, id string) *agent {
	file, err := s.project.root.Open(agentFile(dir, id))
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err == nil {
		file.Close()
	}
	return s.listedAgent(dir, run, id)
}

// listedAgent returns the agent whose log is known to be in dir.
func (s *session) listedAgent(dir, run, id string) *agent {
	return s.agents.Get(agentFile(dir, id), func() *agent {
		journal := s.journals.Get(dir, func() *store.SideLog { return new(store.SideLog) })
		return &agent{
			session: s, project: s.project, journal: journal,
			dir: dir, run: strings.Clone(run), id: strings.Clone(id),
		}
	})
}
