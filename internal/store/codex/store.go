// Package codex reads the Codex CLI's store, from release 0.20 on.
//
// A session is a thread, and a file is a rollout. A thread may span several rollouts,
// after reverts, and may start in another thread's, after a fork. Sub-agents are
// rollouts like any other, told apart by their first line.
package codex

import (
	"slices"
	"strconv"

	"acpfs/internal/cache"
	"acpfs/internal/jsonv"
	"acpfs/internal/ndjson"
	"acpfs/internal/store"
	"acpfs/safeopen"
)

// Kind is the Codex CLI.
var Kind = store.Kind{
	Name:     "codex",
	Env:      "CODEX_HOME",
	Defaults: []string{".codex"},
	Recognises: func(root safeopen.Root) bool {
		return root.HasDir(archiveDir) || root.HasFile("session_index.jsonl") || slices.ContainsFunc(root.Sample(liveDir), func(entry safeopen.Entry) bool {
			_, err := strconv.Atoi(entry.Name)
			return err == nil && len(entry.Name) == len("2006") && entry.Type.IsDir()
		})
	},
	Open: func(root safeopen.Root) store.Store { return &codexStore{root: root} },
}

type codexStore struct {
	root    safeopen.Root
	finder  finder
	headers cache.Registry[string, *cache.Derived[bool, header]]
	threads cache.Registry[threadKey, *thread]
	names   store.SideLog
}

func (s *codexStore) thread(key threadKey) *thread {
	return s.threads.Get(key, func() *thread { return &thread{store: s, threadKey: key} })
}

func (s *codexStore) List(progress func()) (sessions []store.Session, _ error) {
	files, err := s.files(everything, progress)
	if err != nil {
		return nil, err
	}
	family, err := files.family(s, progress)
	for _, key := range family.roots {
		sessions = append(sessions, s.thread(key))
	}
	for key := range files.byThread {
		s.thread(key) // sub-agents outlast the sweep too, or a reader of one would see a rewrite
	}
	s.threads.Sweep()
	return sessions, err
}

func (s *codexStore) Find(id string, progress func()) (sessions []store.Session, _ error) {
	files, err := s.filesWith(id, progress)
	for key := (threadKey{id: id}); err == nil && files.byThread[key] != nil; key.copy++ {
		if first := files.byThread[key][0]; files.parentOf(s, first) == "" {
			sessions = append(sessions, s.thread(threadKey{first.thread, key.copy}))
		}
	}
	return sessions, err
}

// nameOf reads session_index.jsonl, where renames and generated titles go.
func (s *codexStore) nameOf(id string) string {
	source := ndjson.Source{Root: s.root, Path: "session_index.jsonl", LooseEnd: true}
	return s.names.Get(source, func(names map[string]string, entry jsonv.Value) {
		names[entry.Get("id").Copy()] = store.Title(entry.Get("thread_name").Text())
	})[id]
}
