package codex

import (
	"cmp"
	"sync"

	"acpfs/internal/event"
	"acpfs/internal/jsonv"
)

// header is what a rollout's first line says.
type header struct {
	id                  string
	created, written    event.Time // of the thread, and of this line
	cwd, branch, forkOf string

	base    string // the id of the rollout that this one continues
	baseEnd int64  // the first ordinal of it that is not part of this history

	parent, nickname, agentPath, role string
	firstOrdinal                      int64 // the lines before it are a copy of the parent's
}

// knownHeader is a rollout's header, once its first line has been written and read.
type knownHeader struct {
	mu     sync.Mutex // guards both
	isRead bool
	header header
}

// header reads a rollout's first line once. While there is none it is empty.
func (s *codexStore) header(r rollout) header {
	known := s.headers.Get(r.path, func() *knownHeader { return new(knownHeader) })
	known.mu.Lock()
	defer known.mu.Unlock()
	if known.isRead {
		return known.header
	}
	err := r.firstLine(s.root, func(text string) {
		object, members, _ := jsonv.AppendObject(nil, text)
		l := lineOf(members)
		known.header = parseHeader(cmp.Or(l.payload, object))
		known.header.written = event.ParseTime(l.timestamp)
	})
	known.isRead = err == nil
	return known.header
}

func parseHeader(payload jsonv.Value) header {
	var h header
	var subagent jsonv.Value // a role, or an object that says how it was spawned
	for key, value := range payload.Members() {
		switch key {
		case "id":
			h.id = value.Copy()
		case "timestamp":
			h.created = event.ParseTime(value.Text())
		case "cwd":
			h.cwd = value.Copy()
		case "git":
			h.branch = value.Get("branch").Copy()
		case "forked_from_id":
			h.forkOf = value.Copy()
		case "history_base":
			h.base = value.Get("thread_id").Copy()
			h.baseEnd = value.Get("end_ordinal_exclusive").Int()
		case "parent_thread_id":
			h.parent = value.Copy()
		case "source":
			subagent = value.Get("subagent")
		case "subagent_history_start_ordinal":
			h.firstOrdinal = value.Int()
		}
	}
	spawn := subagent.Get("thread_spawn")
	h.parent = cmp.Or(h.parent, spawn.Get("parent_thread_id").Copy())
	h.role = cmp.Or(subagent.Copy(), spawn.Get("agent_role").Copy())
	h.nickname = spawn.Get("agent_nickname").Copy()
	h.agentPath = spawn.Get("agent_path").Copy()
	return h
}
