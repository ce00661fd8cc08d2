package store

import (
	"io"
	"strings"

	"acpfs/internal/log/ndjson"
	"acpfs/safeopen"
)

// Logs says where the logs of a kind that keeps each session in one file lie. Only Sessions is required.
type Logs struct {
	// Sessions has a pattern for each place or form that a session's log may have, the newest first.
	Sessions []Pattern
	// Agents matches the logs of a session's agents, as "{id}/subagents/*.jsonl" does. It starts in the
	// directory where the session's pattern first has {id}, or else in that of its log.
	Agents string
	// OlderAgents is another form that those logs may have. Its Path matches only a name, in the same directory.
	OlderAgents Pattern
	// AgentInTree is for agents' logs that lie at any depth in NAME/, beside a session's NAME.jsonl. It is given
	// each file's path below that folder, and returns its agent's id, or "" if the file is no log.
	AgentInTree func(name string) (id string)
	// Sidecars are the files that a backup must hold too, such as "{id}/workspace.yaml". They start there too.
	Sidecars []string
	// KeepsOrphans lists as sessions the Agents of a session whose log has been deleted.
	KeepsOrphans bool
	// Choose is asked when several files have one id, and returns those that are worth listing.
	// If some belong to one session, it returns the first of them With the others.
	Choose func(files []File) []File
	// IDStart is for a log whose name, less its extension, has only the start of its id. It returns that, or "".
	// A log that is caught empty is then still found by its id, and says why it cannot be read.
	IDStart func(stem string) string
	// ParentOf is for an agent whose subagents' logs lie among those of sessions. It returns the id of the
	// one that started a log's agent, or "". If that one's log is gone, the subagent is listed as a session.
	ParentOf func(file File) string
	// Earlier is for a log whose first lines may be in another file. It returns those.
	Earlier func(file File) ([]Segment, error)
	// Trailer is for an agent that ends a log with a line that it removes when the session goes on.
	Trailer ndjson.Trailer
}

// Pattern matches the logs of sessions.
type Pattern struct {
	// Path is a pattern of path.Match below the store, such as "sessions/*/*_{id}.jsonl". Only plain text
	// may follow {id}. Without {id}, the id is the one in the log's Header.
	Path string
	// IsOlder marks an early release's form. It is passed over if an earlier pattern finds the id beside it.
	IsOlder bool
	// Convert is for a file that is not JSON Lines. It writes those that the file stands for.
	Convert func(w io.Writer, file *safeopen.File) error
	// ReadID is for a file that needs Convert and has no id in its path. It is given the start of the file.
	ReadID func(start io.Reader) string
	// IsStart is for a file that needs Convert and has no ReadID. It tells one of any name by its first bytes.
	IsStart func(start string) bool
}

func (p *Pattern) mayStartWith(start string) bool {
	if p.ReadID != nil {
		return p.ReadID(strings.NewReader(start)) != ""
	}
	return p.IsStart != nil && p.IsStart(start)
}

// linesOf returns the lines of a file that the pattern matches.
func (p *Pattern) linesOf(file ndjson.File) ndjson.Storage {
	if p.Convert == nil {
		return file
	}
	return ndjson.Derived{Derivation: &document{file: file, convert: p.Convert}}
}

func (l *Logs) hasAgents() bool { return l.Agents != "" || l.AgentInTree != nil }

// idMark stands for a session's id in a pattern.
const idMark = "{id}"

func withID(pattern, id string) string { return strings.ReplaceAll(pattern, idMark, id) }

// IDIn matches one name. In "*_{id}.jsonl", the name "2026_a_b.jsonl" has the id "a_b".
func IDIn(pattern, name string) (id string, isMatch bool) {
	before, after, hasID := strings.Cut(pattern, idMark)
	if !hasID {
		return "", matches(pattern, name)
	}
	stem, isMatch := strings.CutSuffix(name, after)
	if !isMatch || before == "" {
		return stem, isMatch
	}
	for end := 1; end <= len(stem); end++ {
		if stem[end-1] == before[len(before)-1] && matches(before, stem[:end]) {
			return stem[end:], true
		}
	}
	return "", false
}

// splitPattern is a Pattern cut where the id starts: "session-state", "{id}" and "events.jsonl".
type splitPattern struct {
	*Pattern
	dir, entry string
	// inside is "" if the entry is the log itself.
	inside string
}

func (p *Pattern) split() splitPattern {
	start, _, _ := strings.Cut(p.Path, idMark)
	slash := strings.LastIndex(start, "/")
	parts := splitPattern{Pattern: p, dir: "."}
	if slash >= 0 {
		parts.dir = p.Path[:slash]
	}
	parts.entry, parts.inside, _ = strings.Cut(p.Path[slash+1:], "/")
	return parts
}

func (p *Pattern) hasID() bool { return strings.Contains(p.Path, idMark) }

// byDir groups the neighbouring patterns that look in the same directories.
func (l *Logs) byDir() [][]splitPattern {
	var groups [][]splitPattern
	for i := range l.Sessions {
		pattern := l.Sessions[i].split()
		last := len(groups) - 1
		if last >= 0 && groups[last][0].dir == pattern.dir {
			groups[last] = append(groups[last], pattern)
		} else {
			groups = append(groups, []splitPattern{pattern})
		}
	}
	return groups
}

// patternOf returns the pattern whose entry a path below the store is, and the id there.
func (l *Logs) patternOf(dir, name string) (pattern *Pattern, id string) {
	for i := range l.Sessions {
		parts := l.Sessions[i].split()
		id, isMatch := IDIn(parts.entry, name)
		if isMatch && parts.inside == "" && matches(parts.dir, dir) {
			return parts.Pattern, id
		}
	}
	return nil, ""
}
