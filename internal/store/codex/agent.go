package codex

import (
	"cmp"
	"strings"

	"acpfs/internal/event"
	"acpfs/internal/jsonv"
	"acpfs/internal/ndjson"
	"acpfs/internal/store"
)

// agent is a thread seen as a sub-agent of a session.
type agent struct {
	thread  *thread
	session string
}

var _ store.Agent = agent{}

func (a agent) ID() string { return a.thread.id }

func (a agent) SourcePaths() []string { return a.thread.ownPaths() }

func (a agent) Transcript() (*store.Transcript, error) {
	t := a.thread
	return t.agentLog.Get(func() ([]ndjson.Source, error) {
		sources, err := t.sources()
		for i := range sources {
			sources[i].Sole = true
		}
		return sources, err
	}, func() store.Transcript {
		return store.Transcript{Decoder: decoder{t.header().firstOrdinal}, Heading: "Agent " + store.ShortID(t.id), Dir: store.AgentDir("", t.id)}
	})
}

func (a agent) Info() (store.AgentInfo, error) {
	log, err := a.Transcript()
	if err != nil {
		return store.AgentInfo{}, err
	}
	info, err := a.thread.ends.Get(log.View.Version, func() (store.AgentInfo, error) { return store.DescribeAgent(log, stateAfter) })
	h := a.thread.header()
	// The task may be ciphertext, so the name that the parent chose comes first.
	info.Label = cmp.Or(strings.TrimPrefix(h.agentPath, "/root/"), info.Label)
	if h.nickname != "" {
		info.Label = h.nickname + ": " + info.Label
	}
	info.Label, info.Type, info.StartedAt = store.Title(jsonv.Escape(info.Label)), h.role, cmp.Or(h.created, info.StartedAt)
	if h.parent != a.session {
		info.Parent = h.parent
	}
	return info, err
}

func stateAfter(last *store.Record) string {
	switch e := &last.Events[len(last.Events)-1]; {
	case e.Kind == event.TurnEnd:
		return "completed"
	case e.Topic == event.Error:
		return "failed"
	case e.Topic == event.Interrupt:
		return "cancelled"
	}
	return ""
}
