// Package codex reads the Codex CLI's store, from release 0.20 on.
//
// A session is a thread, and a file is a rollout. A thread may span several rollouts,
// after reverts, and may start in another thread's, after a fork. Sub-agents are
// rollouts like any other, told apart by their first line.
package codex

import (
	"errors"

	"acpfs/internal/base/jsonv"
	"acpfs/internal/store"
	"acpfs/safeopen"
)

// Kind is the Codex CLI.
var Kind = store.Kind{
	Name:    "codex",
	Places:  store.UsualPlaces("CODEX_HOME", ".codex"),
	History: []string{liveDir, archiveDir},
	Home:    ".codex",
	// Only Codex writes these, some of them before its first session.
	Marks: []string{
		archiveDir + "/", namesFile, "config.toml", "installation_id", "version.json", liveDir + "/[0-9][0-9][0-9][0-9]/",
	},
	IsOwnLine: isRecord,
	OpenLone:  openFile,
	OpenStore: func(root safeopen.Root, engine *store.Engine) store.Store {
		return &codexStore{root: root, engine: engine}
	},
}

// namesFile is where renames and generated titles go.
const namesFile = "session_index.jsonl"

type codexStore struct {
	root    safeopen.Root
	engine  *store.Engine
	finder  finder
	headers store.Registry[string, *knownHeader]
	threads store.Registry[threadKey, *thread]
	names   store.SideLog
	clients store.Clients
}

func (s *codexStore) thread(key threadKey) *thread {
	return s.threads.Get(key, func() *thread { return newThread(s, key) })
}

func (s *codexStore) List(progress func()) ([]*store.Session, error) {
	files, err := s.files(everything, progress)
	if err != nil {
		return nil, err
	}
	family, err := s.familyIn(files, progress)
	s.forgetGoneThreads(files)
	return s.sessions(family.roots), errors.Join(files.unread, err)
}

func (s *codexStore) sessions(keys []threadKey) []*store.Session {
	sessions := make([]*store.Session, len(keys))
	for i, key := range keys {
		sessions[i] = &s.thread(key).exported
	}
	return sessions
}

// forgetGoneThreads keeps sub-agents too, or a reader of one would see a rewrite.
func (s *codexStore) forgetGoneThreads(all *listing) {
	for _, key := range all.threads {
		s.thread(key)
	}
	s.threads.Sweep()
}

func (s *codexStore) Find(id string, progress func()) ([]*store.Session, error) {
	files, err := s.filesWith(id, progress)
	if err != nil {
		return nil, err
	}
	var sessions []*store.Session
	for key := (threadKey{id: id}); files.byThread[key] != nil; key.copy++ {
		first := files.byThread[key][0]
		if s.parentOf(files, first) == "" {
			// The thread keeps its key, and id may be in memory that the caller reuses.
			sessions = append(sessions, &s.thread(threadKey{id: first.thread, copy: key.copy}).exported)
		}
	}
	return sessions, nil
}

func (s *codexStore) nameOf(id string) string {
	file := store.LogFile{Root: s.root, Name: namesFile}
	names := s.names.Get(s.engine, file, func(names map[string]string, entry jsonv.Value) {
		names[entry.Get("id").Copy()] = store.Title(entry.Get("thread_name").Text())
	})
	return names[id]
}
