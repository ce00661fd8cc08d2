package acpmux

import (
	"cmp"
	"slices"
	"strings"

	"acpfs/internal/base/jsonv"
	"acpfs/internal/event"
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
	parentage   parentage

	harness, family, preset, model string
	agentIDs                       []string // the current one, which may be "", then the earlier, newest first
	retiredIDs                     []string
	isWatching                     bool // it mirrors a chat that another program runs
	currentIsClaude                bool
	claudeDir                      string
	claudeHints                    []string
	habits                         habits

	mayHoldCredentials bool
}

// habits is what an agent does that its records do not say.
type habits struct {
	countsCacheAsInput bool
	diffsWholeFiles    bool
}

func habitsOf(m *metadata, adapter string) habits {
	family := cmp.Or(m.family, m.harness)
	isDaemonsCodex := family == "codex" && m.harness != "codex-acp" && !strings.HasSuffix(adapter, "/codex-acp")
	isGemini := family == "gemini" || strings.HasPrefix(adapter, "gemini")
	return habits{countsCacheAsInput: isDaemonsCodex || isGemini, diffsWholeFiles: isDaemonsCodex}
}

// parentage is the daemon's word on a fork's parent.
type parentage uint8

const (
	unchecked parentage = iota
	verified
	refused
)

type historyFrom struct {
	session string
	through event.Position
}

func (s *session) metadata() *metadata {
	m, _ := s.meta.Get(func(*metadata) (*metadata, error) {
		if s.lone != nil {
			return loneMetadata(s.lone), nil
		}
		return parseMetadata(store.Sidecar(s.store.root, s.dir+"/session.json")), nil
	})
	return m
}

// members spares each look-up a walk through the whole file.
type members map[jsonv.Text]jsonv.Value

func parseMetadata(file jsonv.Value) *metadata {
	fields := members{}
	for key, value := range file.Members() {
		fields[key] = value
	}
	m := &metadata{
		name:    store.Title(fields["name"].Text()),
		cwd:     fields["cwd"].Copy(),
		branch:  fields["gitBranch"].Copy(),
		status:  fields["status"].Copy(),
		created: event.TimeOf(fields["createdAt"]),
		updated: event.TimeOf(fields["updatedAt"]),
		historyFrom: historyFrom{
			session: fields["historyFrom"].Get("session").Copy(),
			through: event.Position(fields["historyFrom"].Get("throughSeq").Int()),
		},
		parent:     fields["parentId"].Copy(),
		parentage:  parseParentage(fields),
		harness:    cmp.Or(fields["harness"].Copy(), fields["agent"].Copy()),
		family:     fields["family"].Copy(),
		preset:     fields["preset"].Copy(),
		model:      fields["modelRequest"].Copy(),
		agentIDs:   append(parseIDs(fields["previousAgentSessionIds"]), fields["agentSessionId"].Copy()),
		retiredIDs: parseIDs(fields["retiredAgentSessionIds"]),
	}
	slices.Reverse(m.agentIDs)
	m.isWatching = fields["watching"].IsSet() && fields["watching"] != "false"
	m.habits = habitsOf(m, fields["agentInfo"].Get("name").Str())
	m.totals = m.habits.parseTotals(fields["totals"])
	m.mayHoldCredentials = mayHoldCredentials(fields["sessionEnv"])
	m.chooseTitle(fields)
	m.findClaude(fields)
	return m
}

// mayHoldCredentials reports whether a session's environment has a variable that acpfs does not
// know to be harmless. The daemon saves the values as they were given, an API key included.
func mayHoldCredentials(environment jsonv.Value) bool {
	for name := range environment.Members() {
		if name != claudeEnv {
			return true
		}
	}
	return false
}

func (m *metadata) chooseTitle(fields members) {
	title := store.Title(fields["title"].Text())
	isDefaultName := strings.TrimRight(m.name, "-0123456789") == m.harness // the daemon's HARNESS-N
	switch {
	case fields["nameGiven"].True():
		m.title = m.name
	case isDefaultName:
		m.title = title
	default:
		m.title = cmp.Or(title, m.name)
	}
}

func (m *metadata) findClaude(fields members) {
	m.currentIsClaude = cmp.Or(fields["agentSessionFamily"].Str(), "claude") == "claude"
	m.claudeDir = fields["sessionEnv"].Get(claudeEnv).Copy()
	if m.claudeDir == "" && m.family == "claude" {
		m.claudeDir = fields["chatStore"].Copy()
	}
	for root := range fields["harnessRoots"].Items() {
		if root.Get("harness") == `"claude-code"` {
			m.claudeHints = append(m.claudeHints, root.Get("path").Copy())
		}
	}
}

func parseParentage(fields members) parentage {
	switch word := fields["forkParentVerified"]; {
	case !fields["forkSeq"].IsSet():
		return refused
	case word.True():
		return verified
	case word.IsSet():
		return refused
	}
	return unchecked
}

func parseIDs(array jsonv.Value) []string {
	var ids []string
	for id := range array.Items() {
		ids = append(ids, id.Copy())
	}
	return ids
}
