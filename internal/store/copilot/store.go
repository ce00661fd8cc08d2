// Package copilot reads the store of GitHub Copilot CLI. One log holds a session and all its
// subagents. It only grows, until a rewind replaces it.
package copilot

import (
	"acpfs/internal/base/jsonv"
	"acpfs/internal/store"
)

const sessionsDir = "session-state"

// Kind is Copilot CLI's store.
var Kind = store.Kind{
	Name:   "copilot",
	Places: store.UsualPlaces("COPILOT_HOME", ".copilot"),
	Logs: store.Logs{
		Sessions: []store.Pattern{
			{Path: sessionsDir + "/{id}/events.jsonl"},
			{Path: sessionsDir + "/{id}.jsonl", IsOlder: true},
		},
		Sidecars: []string{"{id}/" + workspaceFile},
	},
	Header: store.Header{
		Is: isHeader, ID: "data.sessionId", Cwd: "data.context.cwd", Branch: "data.context.branch", Time: "timestamp",
		Complete: suspectFork, ReadsNext: true,
	},
	Format:   func(store.File) store.Format { return sessionFormat() },
	Describe: describe,
	Inline:   findAgents,
	History:  []string{sessionsDir, "history-session-state"},
	Known: []string{
		sessionsDir + "/*/session.db", sessionsDir + "/*/vscode.metadata.json",
		sessionsDir + "/*/files", sessionsDir + "/*/rewind-snapshots",
	},
	IsOwnLine: isOwnHeader,
}

func isHeader(line jsonv.Value) bool { return line.Get("type").Text() == "session.start" }

func isOwnHeader(line jsonv.Value) bool {
	return isHeader(line) && line.Get("data", "producer").Text() == "copilot-agent"
}
