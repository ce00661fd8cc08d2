package pi

import (
	"crypto/rand"
	"fmt"
	"io"
	"path"
	"strconv"
	"strings"

	"acpfs/internal/base/jsonv"
	"acpfs/internal/event"
	"acpfs/internal/log/ndjson"
	"acpfs/internal/log/transcript"
	"acpfs/internal/store"
	"acpfs/internal/store/onefile"
)

// foundAgent is an agent, and the record that it is in.
type foundAgent struct {
	ID       string
	Position event.Position
	Info     store.AgentInfo
	// MayBeElsewhere is set if the agent may have run in another directory than its session.
	MayBeElsewhere bool
}

var foundAgents = &store.Extractor[foundAgent]{
	Hints: agentHints,
	Extract: func(found []foundAgent, r *store.Record, c store.Context) []foundAgent {
		elsewhere := false
		for _, a := range allAgentsIn(r) {
			if a.parent == "" {
				elsewhere = elsewhere || namesDirectory(a.run) || namesDirectory(c.Find(agentCalls, "").Line)
			}
			found = append(found, foundAgent{ID: a.id, Position: r.Position, Info: a.info(), MayBeElsewhere: elsewhere})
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

func listAgents(file onefile.File, session *store.Log) ([]onefile.Embedded, error) {
	t, err := session.Transcript()
	if err != nil {
		return nil, err
	}
	found, err := transcript.Gather(t, foundAgents)
	var agents []onefile.Embedded
	for _, a := range found {
		log := agentLog{session: session, host: file.Storage, foundAgent: a}
		derived := onefile.File{ID: a.ID, Storage: ndjson.Derived{Derivation: log}}
		agents = append(agents, onefile.Embedded{File: derived, Info: a.Info})
	}
	return agents, err
}

// agentLog is the ndjson.Derivation of an agent's messages, each as an entry.
type agentLog struct {
	foundAgent
	session *store.Log
	host    ndjson.Storage // the session's
}

func (l agentLog) Path() string { return l.host.Path() }

func (l agentLog) Basis() ndjson.Basis { return ndjson.BasisOf(l.host) }

func (l agentLog) Open() (ndjson.Original, error) {
	t, err := l.session.Transcript()
	if err != nil {
		return nil, err
	}
	return openAgentLog{l, t}, nil
}

type openAgentLog struct {
	agentLog
	transcript *transcript.Transcript
}

// thisRun tells the epochs of this process from those of another, whose stamp the cache may have.
var thisRun = rand.Text()

// Stamp stays the same while the session only grows.
func (l openAgentLog) Stamp() ndjson.Stamp {
	return ndjson.Stamp{Revision: thisRun + strconv.FormatUint(l.transcript.Epoch(), 10)}
}

func (openAgentLog) Close() {}

func (l openAgentLog) WriteLines(w io.Writer) error {
	return l.transcript.At(l.Position, transcript.Scan{Whole: true, Undecoded: true}, func(r *store.Record) error {
		for _, a := range allAgentsIn(r) {
			if a.id == l.ID {
				return a.writeEntries(w)
			}
		}
		return transcript.ErrStale
	})
}

func (a *agent) writeEntries(w io.Writer) error {
	const entryForm = `{"type":"message","id":%q,"timestamp":%q,"message":%s}` + "\n"
	for i, logged := range a.messages() {
		at := event.TimeOf(logged.Get("timestamp"))
		if _, err := fmt.Fprintf(w, entryForm, numbered(a.id, i), at, logged); err != nil {
			return err
		}
	}
	return nil
}
