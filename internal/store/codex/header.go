package codex

import (
	"cmp"

	"acpfs/internal/cache"
	"acpfs/internal/event"
	"acpfs/internal/jsonv"
	"acpfs/internal/ndjson"
)

// header is what a rollout's first line says.
type header struct {
	created             event.Time
	cwd, branch, forkOf string

	base    string // the id of the rollout that this one continues
	baseEnd int64  // the first ordinal of it that is not part of this history

	parent, nickname, agentPath, role string
	firstOrdinal                      int64 // the lines before it are a copy of the parent's
}

// header reads a rollout's first line once. While there is none it is empty.
func (s *codexStore) header(r rollout) header {
	known := s.headers.Get(r.path, func() *cache.Derived[bool, header] { return new(cache.Derived[bool, header]) })
	h, _ := known.Get(true, func() (header, error) {
		line, err := ndjson.FirstLine(r.source(s.root), ndjson.MaxLine)
		object, _ := jsonv.Object(line)
		return parseHeader(cmp.Or(object.Get("payload"), object)), err // 0.20 has no envelope
	})
	return h
}

func parseHeader(payload jsonv.Value) (h header) {
	var spawn jsonv.Value
	for key, value := range payload.Members() {
		switch key {
		case "timestamp":
			h.created = event.ParseTime(value.Text())
		case "cwd":
			h.cwd = value.Copy()
		case "git":
			h.branch = value.Get("branch").Copy()
		case "forked_from_id":
			h.forkOf = value.Copy()
		case "history_base":
			h.base, h.baseEnd = value.Get("thread_id").Copy(), value.Get("end_ordinal_exclusive").Int()
		case "parent_thread_id":
			h.parent = value.Copy()
		case "source":
			spawn, h.role = value.Get("subagent", "thread_spawn"), value.Get("subagent").Copy()
		case "subagent_history_start_ordinal":
			h.firstOrdinal = value.Int()
		}
	}
	h.parent, h.role = cmp.Or(h.parent, spawn.Get("parent_thread_id").Copy()), cmp.Or(h.role, spawn.Get("agent_role").Copy())
	h.nickname, h.agentPath = spawn.Get("agent_nickname").Copy(), spawn.Get("agent_path").Copy()
	return h
}
