package codex

import (
	"cmp"
	"sync"

	"acpfs/internal/base/jsonv"
	"acpfs/internal/event"
	"acpfs/internal/store"
	"acpfs/safeopen"
)

// header is what a rollout's first line says.
type header struct {
	_ struct{} `cbor:",toarray"`

	ID                  string
	Created, Written    event.Time // of the thread, and of this line
	Cwd, Branch, ForkOf string

	Base    string // the id of the rollout that this one continues
	BaseEnd int64  // the first ordinal of it that is not part of this history

	Parent, Nickname, AgentPath, Role string
	FirstOrdinal                      int64 // the lines before it are a copy of the parent's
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
	var err error
	known.header, err = store.DescribedFile(s.engine, store.LogFile{Root: s.root, Name: r.path}, func() (header, error) {
		return readHeader(s.root, r)
	})
	known.isRead = err == nil
	return known.header
}

func readHeader(root safeopen.Root, r rollout) (h header, err error) {
	err = r.firstLine(root, func(text string) {
		object, members, _ := jsonv.AppendObject(nil, text)
		l := envelope.OfMembers(members)
		h = parseHeader(cmp.Or(l.Body, object))
		h.Written = l.Time()
	})
	return h, err
}

func parseHeader(payload jsonv.Value) header {
	var h header
	var subagent jsonv.Value // a role, or an object that says how it was spawned
	for key, value := range payload.Members() {
		switch key {
		case "id":
			h.ID = value.Copy()
		case "timestamp":
			h.Created = event.ParseTime(value.Text())
		case "cwd":
			h.Cwd = value.Copy()
		case "git":
			h.Branch = value.Get("branch").Copy()
		case "forked_from_id":
			h.ForkOf = value.Copy()
		case "history_base":
			h.Base = value.Get("thread_id").Copy()
			h.BaseEnd = value.Get("end_ordinal_exclusive").Int()
		case "parent_thread_id":
			h.Parent = value.Copy()
		case "source":
			subagent = value.Get("subagent")
		case "subagent_history_start_ordinal":
			h.FirstOrdinal = value.Int()
		}
	}
	spawn := subagent.Get("thread_spawn")
	h.Parent = cmp.Or(h.Parent, spawn.Get("parent_thread_id").Copy())
	h.Role = cmp.Or(subagent.Copy(), spawn.Get("agent_role").Copy())
	h.Nickname = spawn.Get("agent_nickname").Copy()
	h.AgentPath = spawn.Get("agent_path").Copy()
	return h
}
