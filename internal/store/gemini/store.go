// Package gemini reads the store of Gemini CLI: tmp/<project>/chats/ below ~/.gemini.
//
// A session is a file of JSON Lines, or in old releases one JSON document. A log repeats
// itself: a reply is appended again whenever one of its calls changes, and a compaction
// copies the turns that it keeps (copies.go). Each thing is shown at the first line that has it.
package gemini

import (
	"path"
	"path/filepath"
	"strings"

	"acpfs/internal/base/jsonv"
	"acpfs/internal/store"
)

const (
	projectsDir = "tmp"
	chats       = projectsDir + "/*/chats"
)

// Kind is Gemini CLI's store. A file's name has only the start of its session's id.
var Kind = store.Kind{
	Name:   "gemini",
	Places: places,
	Logs: store.Logs{
		Sessions: []store.Pattern{
			{Path: chats + "/session-*.jsonl"},
			{Path: chats + "/session-*.json", Convert: convertDocument, ReadID: documentID},
		},
		Agents:       "{id}/*.jsonl",
		OlderAgents:  store.Pattern{Path: "*.json", Convert: convertDocument, ReadID: documentID},
		KeepsOrphans: true,
		Choose:       sessionsAmong,
		IDStart:      idStart,
	},
	Header: store.Header{
		Is: hasSessionID, ID: "sessionId", Time: "startTime", Complete: completeHeader, ReadsNext: true,
	},
	Format:        formatOf,
	Describe:      describe,
	DescribeAgent: describeAgent,
	History:       []string{chats, projectsDir + "/*/checkpoint-*.json"},
	Marks:         []string{chats + "/", projectsDir + "/*/.project_root"},
	IsOwnLine:     isHeader,
}

func places(getenv func(string) string) []string {
	const variable = "GEMINI_CLI_HOME"
	if home := getenv(variable); home != "" { // it stands for the home directory, not for the store
		return []string{filepath.Join(home, ".gemini")}
	}
	return store.UsualPlaces(variable, ".gemini", ".cache/.gemini")(getenv)
}

// idStart returns "4f2a91c0" for session-2026-01-01T10-00-4f2a91c0.
func idStart(stem string) string {
	const size = 8
	if start := stem[strings.LastIndexByte(stem, '-')+1:]; len(start) == size {
		return start
	}
	return ""
}

func hasSessionID(line jsonv.Value) bool { return line.Get("sessionId").IsString() }

// isHeader is false for an old release's document, even if that is all on one line.
func isHeader(line jsonv.Value) bool {
	return hasSessionID(line) && line.Get("projectHash").IsString() && line.Get("messages") == ""
}

const importPrefix = "Imported session from "

// completeHeader takes for a fork's ForkOf the path that its first message names. describe makes an id of that.
func completeHeader(facts *store.Facts, header, next jsonv.Value) {
	facts.IsAgent = header.Get("kind").Text() == "subagent"
	if next.Get("type").Text() != "info" {
		return
	}
	if source, isFork := strings.CutPrefix(next.Get("content").Copy(), importPrefix); isFork {
		facts.ForkOf = source
	}
}

func formatOf(file store.File) store.Format {
	if file.IsAgent {
		return (&decoder{root: file.Store, Facts: store.Facts{IsAgent: true}}).format()
	}
	return (&decoder{root: file.Store, Facts: file.Header()}).format()
}

func describe(info *store.Info, session store.File, log *store.Snapshot) error {
	header := session.Header()
	info.ForkOf = ""
	if session.IsLone() {
		return nil
	}
	if header.ForkOf != "" {
		info.ForkOf = idAt(header.ForkOf, session)
	}
	info.Cwd = directoryOf(session, log)
	if header.ID != "" && !session.IsAgent {
		info.Resume = []string{"gemini", "--resume", header.ID}
	}
	return nil
}

// idAt returns the id of the log at a recorded path in a session's store, or "".
func idAt(recorded string, session store.File) string {
	log, isInStore := session.Other(inStore(recorded, 3))
	if !isInStore {
		return ""
	}
	return log.Header().ID
}

// inStore returns where in the store a recorded path lies, or "". The path is stale once a
// store moves, and anyone may have written it, so only its last few names count.
func inStore(recorded string, depth int) string {
	names := strings.Split(strings.ReplaceAll(recorded, `\`, "/"), "/")
	if len(names) < depth {
		return ""
	}
	names = names[len(names)-depth:]
	for _, name := range names {
		if !store.IsListable(name) {
			return ""
		}
	}
	return path.Join(projectsDir, path.Join(names...))
}
