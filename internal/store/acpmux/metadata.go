package acpmux

import (
	"cmp"
	"slices"
	"strings"

	"acpfs/internal/event"
	"acpfs/internal/jsonv"
	"acpfs/internal/store"
)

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
