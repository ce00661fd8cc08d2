package acpmux

import (
	"cmp"
	"errors"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"acpfs/internal/base/jsonv"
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
	setting := func(table jsonv.Text, name string) string {
		return config.Get(table, jsonv.Escape(name), "env", claudeEnv).Str()
	}
	dir := cmp.Or(
		setting("presets", m.preset), setting("harnesses", m.harness),
		setting("defaults", m.harness), setting("defaults", m.family),
	)
	if dir == "" {
		return slices.Concat(m.claudeHints, claude.Defaults)
	}
	if rest, isInHome := strings.CutPrefix(dir, "~/"); isInHome {
		dir = "${home}/" + rest
	}
	variables := strings.NewReplacer("${cwd}", m.cwd, "${home}", claude.Home, "${model}", m.model)
	return []string{variables.Replace(dir)}
}

// claudeSessions returns Claude's own sessions for this one, newest first.
func (s *session) claudeSessions() []*store.Session {
	m := s.metadata()
	ids := m.agentIDs
	if !m.currentIsClaude {
		ids = ids[1:]
	}
	var sessions []*store.Session
	for _, id := range ids {
		if !safeopen.IsPlainName(id) {
			continue
		}
		if found := s.store.findClaudeSession(id, s.claudeDirs(m)); found != nil {
			sessions = append(sessions, found)
		}
	}
	return sessions
}

// findClaudeSession returns the session from the first of Claude's stores that has it, or nil.
func (s *muxStore) findClaudeSession(id string, dirs []string) *store.Session {
	for _, dir := range dirs {
		if !filepath.IsAbs(dir) {
			continue
		}
		claude := s.claude.Open(safeopen.Root(filepath.Clean(dir)), s.engine)
		if found, _ := claude.Find(id, func() {}); len(found) > 0 {
			return found[0]
		}
	}
	return nil
}

// lineage yields the Claude Code sessions that this one ran, then those of its fork's source, and so on.
func (s *session) lineage(yield func(*store.Session) bool) {
	for link := range store.Lineage(s, (*session).verifiedParent) {
		for _, claude := range link.claudeSessions() {
			if !yield(claude) {
				return
			}
		}
	}
}

func (s *session) listRuns() ([]string, error) { return store.RunsOf(s.lineage) }

func (s *session) listAgents(run string) ([]*store.Agent, error) {
	if run != "" {
		return agentsOf(slices.Collect(s.lineage), run)
	}
	return agentsOf(s.claudeSessions(), "")
}

// listInline leaves out a streamed agent that Claude Code also wrote a file for, which has all of it.
func (s *session) listInline() ([]*store.Agent, error) {
	streamed, err := s.streamedAgents()
	if len(streamed) == 0 {
		return nil, err
	}
	withFiles, _ := s.listAgents("") // whoever lists agents is told of its error
	hasFile := map[string]bool{}
	for _, agent := range withFiles {
		hasFile[callOf(agent)] = true
	}
	return slices.DeleteFunc(slices.Clone(streamed), func(agent *store.Agent) bool { return hasFile[agent.ID] }), err
}

// agentsOf returns a run's agents, each from the first session that has it.
func agentsOf(sessions []*store.Session, run string) ([]*store.Agent, error) {
	var all []*store.Agent
	isTaken := map[string]bool{}
	for _, claude := range sessions {
		agents, err := claude.Agents(run)
		if err != nil {
			return nil, err
		}
		for _, agent := range agents {
			if !isTaken[agent.ID] {
				all = append(all, agent)
				isTaken[agent.ID] = true
			}
		}
	}
	return all, nil
}

func callOf(agent *store.Agent) string {
	info, _ := agent.Info()
	return info.CallID
}

func (s *session) findAgent(run, id string) (*store.Agent, error) {
	for claude := range s.lineage {
		agent, err := claude.Agent(run, id)
		if !errors.Is(err, fs.ErrNotExist) {
			return agent, err
		}
	}
	if run != "" {
		return nil, fs.ErrNotExist
	}
	// The log knows an agent only by its call, so that is what pages name.
	agents, err := s.exported.Agents("")
	for _, agent := range agents {
		if agent.ID == id || callOf(agent) == id {
			return agent, nil
		}
	}
	return nil, cmp.Or(err, fs.ErrNotExist)
}
