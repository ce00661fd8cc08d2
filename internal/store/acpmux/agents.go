package acpmux

import (
	"cmp"
	"errors"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"acpfs/internal/jsonv"
	"acpfs/internal/store"
	"acpfs/safeopen"
)

const claudeEnv = "CLAUDE_CONFIG_DIR"

// claudeDirs returns the stores that the session's Claude may have run with.
func (s *session) claudeDirs(m *metadata) []string {
	claude := s.store.claude
	if dir := cmp.Or(claude.Override, m.claudeDir); dir != "" {
		return []string{dir}
	}
	config := store.Sidecar(s.store.root, "config.json")
	for _, place := range [][2]string{{"presets", m.preset}, {"harnesses", m.harness}, {"defaults", m.harness}, {"defaults", m.family}} {
		if dir := config.Get(jsonv.Text(place[0]), jsonv.Escape(place[1]), "env", claudeEnv).Str(); dir != "" {
			if rest, ok := strings.CutPrefix(dir, "~/"); ok {
				dir = "${home}/" + rest
			}
			return []string{strings.NewReplacer("${cwd}", m.cwd, "${home}", claude.Home, "${model}", m.model).Replace(dir)}
		}
	}
	return slices.Concat(m.claudeHints, claude.Defaults)
}

// claudeSessions returns Claude's own sessions for this one, newest first.
func (s *session) claudeSessions() (sessions []store.Session) {
	m := s.metadata()
	for i, id := range m.agentIDs {
		if !safeopen.IsPlainName(id) || i == 0 && !m.currentIsClaude {
			continue
		}
		for _, dir := range s.claudeDirs(m) {
			if !filepath.IsAbs(dir) {
				continue
			}
			if found, _ := s.store.claude.Open(safeopen.Root(filepath.Clean(dir))).Find(id, func() {}); len(found) > 0 {
				sessions = append(sessions, found[0])
				break
			}
		}
	}
	return sessions
}

// lineage yields Claude's sessions for this one and then for its fork ancestors.
func (s *session) lineage(yield func(store.Session) bool) {
	var seen []*session
	for link := s; link != nil && !slices.Contains(seen, link) && len(seen) <= MaxForkDepth; link = link.verifiedParent() {
		for _, claude := range link.claudeSessions() {
			if !yield(claude) {
				return
			}
		}
		seen = append(seen, link)
	}
}

// verifiedParent returns the session that this was forked from, or nil. A claim of
// parentage opens another session's agents, so the daemon or both logs must back it.
func (s *session) verifiedParent() *session {
	m := s.metadata()
	if m.verified == "false" || !store.IsListable(m.parent) {
		return nil
	}
	parent := s.store.session(m.parent)
	if m.verified == "true" || s.mentions("forked", parent.id) && parent.mentions("fork_child", s.id) {
		return parent
	}
	return nil
}

func (s *session) mentions(kind jsonv.Text, id string) bool {
	facts, _, _ := s.facts()
	return slices.ContainsFunc(facts, func(f fact) bool {
		return f.fork == kind && strings.Contains(f.message, string(jsonv.Escape(id).Value()))
	})
}

func (s *session) Runs() (all []string, _ error) {
	for claude := range s.lineage {
		runs, err := claude.Runs()
		if err != nil {
			return nil, err
		}
		all = append(all, runs...)
	}
	slices.Sort(all)
	return slices.Compact(all), nil
}

func (s *session) Agents(run string) (all []store.Agent, _ error) {
	sessions := s.claudeSessions()
	if run != "" {
		sessions = slices.Collect(s.lineage)
	}
	taken := map[string]bool{}
	for _, claude := range sessions {
		agents, err := claude.Agents(run)
		if err != nil {
			return nil, err
		}
		for _, agent := range agents {
			if !taken[agent.ID()] {
				all, taken[agent.ID()] = append(all, agent), true
			}
		}
	}
	if run != "" {
		return all, nil
	}
	streamed, err := s.streamedAgents()
	if len(streamed) > 0 { // Claude's own file is the whole of what was also streamed
		for _, agent := range all {
			taken[callOf(agent)] = true
		}
	}
	for _, agent := range streamed {
		if !taken[agent.ID()] {
			all = append(all, agent)
		}
	}
	return all, err
}

func callOf(agent store.Agent) string {
	info, _ := agent.Info()
	return info.CallID
}

func (s *session) Agent(run, id string) (store.Agent, error) {
	for claude := range s.lineage {
		if agent, err := claude.Agent(run, id); !errors.Is(err, fs.ErrNotExist) {
			return agent, err
		}
	}
	if run != "" {
		return nil, fs.ErrNotExist
	}
	// The log knows an agent only by its call, so that is what pages name.
	agents, err := s.Agents("")
	if i := slices.IndexFunc(agents, func(agent store.Agent) bool { return agent.ID() == id || callOf(agent) == id }); i >= 0 {
		return agents[i], nil
	}
	return nil, cmp.Or(err, fs.ErrNotExist)
}
