package pi

import (
	"fmt"
	"path"
	"strings"

	"acpfs/internal/base/jsonv"
	"acpfs/internal/event"
	"acpfs/internal/store"
)

var embeddedAgents = &store.Extractor[store.Embedded]{
	Hints: agentHints,
	Extract: func(found []store.Embedded, r *store.Record, c store.Context) []store.Embedded {
		elsewhere := false
		for _, a := range allAgentsIn(r) {
			if a.parent == "" {
				elsewhere = elsewhere || namesDirectory(a.run) || namesDirectory(c.Find(agentCalls, "").Line)
			}
			_, child := childAt(a.run.Get("sessionFile").Text()) // early releases of pi-subagents log both
			found = append(found, store.Embedded{
				ID: a.id, Position: r.Position, Info: a.info(), IsElsewhere: elsewhere, Replaces: child,
			})
		}
		return found
	},
}

var agentCalls = store.LinesWhere(func(line jsonv.Value) bool {
	return line.Get("message", "role").Text() == "assistant"
}, `"`+agentTool+`"`)

// namesDirectory reports whether a call in some messages may give its agent a directory. No result says which.
func namesDirectory(messages jsonv.Value) bool { return strings.Contains(string(messages), `"cwd"`) }

// doubtRelativePaths keeps out of changes.diff the edits that it might apply to the wrong file.
func doubtRelativePaths(r *store.Record, _ store.Context) {
	for i := range r.Events {
		for j := range r.Events[i].Diffs {
			diff := &r.Events[i].Diffs[j]
			diff.Verbatim = diff.Verbatim && path.IsAbs(diff.Path.Plain())
		}
	}
}

// entriesOf returns the messages of one of a record's agents, each in an entry like those of a session.
func entriesOf(r *store.Record, id string) (entries []jsonv.Value, found bool) {
	const entryForm = `{"type":"message","id":%q,"timestamp":%q,"message":%s}`
	for _, a := range allAgentsIn(r) {
		if a.id != id {
			continue
		}
		for i, logged := range a.messages() {
			at := event.TimeOf(logged.Get("timestamp"))
			entries = append(entries, jsonv.Value(fmt.Sprintf(entryForm, numbered(a.id, i), at, logged)))
		}
		return entries, true
	}
	return nil, false
}
