package gemini

import (
	"path"
	"slices"
	"strings"
	"time"

	"acpfs/internal/base/jsonv"
	"acpfs/internal/event"
	"acpfs/internal/store"
	"acpfs/safeopen"
)

// Several files may have one id:
//
//   - A resume leaves a second file with no conversation for a while.
//   - A newer release copies an old one's folder, and a resume copies a document into a .jsonl.
//   - Before 0.25, each compaction starts a new document, with only the later turns.
//   - Before 0.37, a subagent writes a document beside its session's.

// serverID is the id of every session that an editor runs through the client's server.
const serverID = "a2a-server"

// sessionsAmong returns the sessions that the files of one id hold.
func sessionsAmong(files []store.File) []store.File {
	filled := slices.DeleteFunc(slices.Clone(files), isStub)
	if len(filled) == 0 {
		return files[:1]
	}
	current := slices.DeleteFunc(slices.Clone(filled), func(file store.File) bool {
		return slices.ContainsFunc(filled, func(other store.File) bool { return isContinuedIn(file, other) })
	})
	areCopies := !slices.ContainsFunc(filled, func(file store.File) bool { return stem(file) != stem(filled[0]) })
	if areCopies || files[0].ID == serverID || !slices.ContainsFunc(filled, isDocument) {
		return current
	}
	outlines := outlinesOf(filled)
	var logs, agents []store.File
	for _, file := range current {
		if outlines.isAgent(file) {
			agents = append(agents, file)
		} else {
			logs = append(logs, file)
		}
	}
	if logs == nil {
		return current
	}
	var sessions []store.File
	for _, parts := range outlines.chains(logs) {
		sessions = append(sessions, parts[0].With(store.Related{Later: parts[1:], Agents: nearest(agents, parts[0])}))
	}
	return sessions
}

func stem(file store.File) string {
	return strings.TrimSuffix(path.Base(file.Name), path.Ext(file.Name))
}

func areNeighbours(a, b store.File) bool { return path.Dir(a.Name) == path.Dir(b.Name) }

// nearest returns one copy of each agent's log, the one beside a session's if there is one.
func nearest(agents []store.File, session store.File) []store.File {
	var chosen []store.File
	for _, agent := range agents {
		at := slices.IndexFunc(chosen, func(other store.File) bool { return stem(other) == stem(agent) })
		if at < 0 {
			chosen = append(chosen, agent)
		} else if areNeighbours(agent, session) {
			chosen[at] = agent
		}
	}
	return chosen
}

func isDocument(file store.File) bool { return path.Ext(file.Name) == ".json" }

// isStub reports whether a log has no conversation.
func isStub(file store.File) bool {
	const largestStub = 256 << 10
	if isDocument(file) {
		return false
	}
	type stubness bool
	isStub, _ := store.ReadOnce(file, func(opened *safeopen.File) (stubness, error) {
		if opened.Stamp.Size > largestStub {
			return false, nil
		}
		text, err := opened.ReadAll(largestStub)
		return stubness(err == nil && hasNoConversation(text)), err
	})
	return bool(isStub)
}

func hasNoConversation(text string) bool {
	for line := range strings.Lines(text) {
		object, _ := jsonv.Object(line)
		isContext := contentOf(object.Get("content")).HasPrefix(sessionContext)
		if object.Get("type") != "" && !isContext {
			return false
		}
	}
	return true
}

// isContinuedIn reports whether file is a document that a newer release has resumed as other.
// One that was written to well after that has turns of its own.
func isContinuedIn(file, other store.File) bool {
	const whileCopied = event.Time(time.Minute / time.Millisecond)
	isResumed := isDocument(file) && !isDocument(other) && stem(file) == stem(other)
	return isResumed && file.Modified() < other.Modified()+whileCopied
}
