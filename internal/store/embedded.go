package store

import (
	"cmp"
	"crypto/rand"
	"io"
	"slices"
	"strconv"
	"sync"

	"acpfs/internal/base/jsonv"
	"acpfs/internal/event"
	"acpfs/internal/log/decode"
	"acpfs/internal/log/ndjson"
	"acpfs/internal/log/transcript"
)

// Embedding is for a kind that logs all that a subagent did in one line of its session's, as pi does in
// the result of the call that ran it. Each such agent is given a log of its own, made from that line.
type Embedding struct {
	Find *decode.Extractor[Embedded]
	// Lines returns the log of one agent of a record, and false if the record has no such agent.
	Lines func(r *decode.Record, id string) (lines []jsonv.Value, found bool)
}

// Embedded is an agent, and the position of the record that it is in.
type Embedded struct {
	ID       string
	Position event.Position
	Info     AgentInfo
	// IsElsewhere is set if the agent may have run in another directory than its session.
	IsElsewhere bool
	// Replaces is the id of an agent whose file, if there is one, has the same lines.
	Replaces string
}

// embeddedAgents returns them, and then any agents that have files.
func (s *fileSession) embeddedAgents(current Current) ([]*Agent, error) {
	log, err := current()
	if err != nil {
		return nil, err
	}
	found, err := Gather(log, s.kind().Embedded.Find)
	var agents []*Agent
	isReplaced := map[string]bool{}
	for _, embedded := range found {
		isReplaced[embedded.Replaces] = true
		file := s.file
		file.ID = embedded.ID
		file.IsAgent = true
		file.IsElsewhere = embedded.IsElsewhere
		file.storage = ndjson.Derived{Derivation: embeddedLog{s, embedded}}
		agent := *s.embedded.Get(file.storage, func() *Agent { return s.newAgent(file) })
		agent.Info = func() (AgentInfo, error) { return embedded.Info, nil } // so a listing makes no log
		agents = append(agents, &agent)
	}
	s.embedded.Sweep()
	inFiles, filesErr := s.agentsInFiles("")
	inFiles = slices.DeleteFunc(inFiles, func(agent *Agent) bool { return isReplaced[agent.ID] })
	return append(agents, inFiles...), cmp.Or(err, filesErr)
}

// embeddedLog makes an agent's lines.
type embeddedLog struct {
	session *fileSession
	agent   Embedded
}

func (l embeddedLog) Path() string { return l.session.file.Path() }

func (l embeddedLog) Basis() ndjson.Basis { return ndjson.BasisOf(l.session.file.storage) }

func (l embeddedLog) Open() (ndjson.Original, error) {
	log, err := l.session.current()
	if err != nil {
		return nil, err
	}
	return openEmbeddedLog{l, log}, nil
}

type openEmbeddedLog struct {
	embeddedLog
	log *Snapshot
}

// thisRun differs in each process. All count their epochs from 1, and the cache may hold another's stamp.
var thisRun = sync.OnceValue(rand.Text)

// Stamp stays the same while the session's log only grows, since the agent's record then cannot change.
func (l openEmbeddedLog) Stamp() ndjson.Stamp {
	return ndjson.Stamp{Revision: thisRun() + strconv.FormatUint(l.log.transcript().Epoch(), 10)}
}

func (openEmbeddedLog) Close() {}

func (l openEmbeddedLog) WriteLines(w io.Writer) error {
	whole := transcript.Scan{Whole: true, Undecoded: true}
	return l.log.transcript().At(l.agent.Position, whole, func(r *decode.Record) error {
		lines, found := l.session.kind().Embedded.Lines(r, l.agent.ID)
		if !found {
			return transcript.ErrStale
		}
		for _, line := range lines {
			if _, err := io.WriteString(w, string(line)+"\n"); err != nil {
				return err
			}
		}
		return nil
	})
}
