// Package acpmux reads the store of acpmux, the agent daemon of cmux.
//
// A session is a directory: session.json, and a log of numbered records in segments
// that the daemon rolls, compacts, archives and cuts. The records already have the
// shape of events/, so they pass through as logged.
package acpmux

import (
	"errors"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"acpfs/internal/store"
	"acpfs/safeopen"
)

// Claude says how to reach the Claude Code stores that hold sessions' agents.
type Claude struct {
	Open func(root safeopen.Root, engine *store.Engine) store.Store
	// Override is the one store to use, whatever a session's settings say.
	Override string
	// Defaults are the stores to try for a session whose settings name none.
	Defaults []string
	Home     string
}

// Kind returns acpmux as a kind of store.
func Kind(claude Claude) store.Kind {
	return store.Kind{
		Name: "acpmux",
		Places: store.UsualPlaces("ACPMUX_HOME",
			".acpmux", ".acpmux/builds/*", ".acpmux/tags/*", ".cmux/chief/*/acpmux"),
		Wraps:   true,
		History: []string{"sessions"},
		Known: []string{
			"sessions/*/session.json", "sessions/*/" + archiveName,
			"sessions/*/events/cut.json", "sessions/*/events/" + compactedName,
			"sessions/*/events/[0-9]*.ndjson", "sessions/*/events/[0-9]*.ndjson.zst", "sessions/*/cold-segments",
		},
		IsStore:   recognises,
		IsOwnLine: isRecord,
		OpenLone:  openFile,
		OpenStore: func(root safeopen.Root, engine *store.Engine) store.Store {
			return &muxStore{root: root, engine: engine, claude: claude}
		},
	}
}

// isUnusedHome rules out the other agents that have a config.json. Copilot CLI's holds its login.
func isUnusedHome(root safeopen.Root) bool {
	if !root.Lists("config.json") || filepath.Base(string(root)) == ".copilot" {
		return false
	}
	return !root.Lists("config.toml") && !root.HasDir("projects") && !root.HasDir("session-state")
}

// recognises goes by a session's own files, since other agents too have a sessions/.
func recognises(root safeopen.Root) bool {
	entries := root.Sample("sessions")
	if len(entries) == 0 {
		return isUnusedHome(root)
	}
	return slices.ContainsFunc(entries, func(entry safeopen.Entry) bool {
		if !entry.Type.IsDir() {
			return false
		}
		dir := "sessions/" + entry.Name
		return root.HasDir(dir+"/events") || root.HasFile(dir+"/session.json") || root.HasFile(dir+"/"+archiveName)
	})
}

type muxStore struct {
	root     safeopen.Root
	engine   *store.Engine
	claude   Claude
	sessions store.Registry[string, *session]
	daemon   store.Fresh[daemon]
}

func (s *muxStore) session(id string) *session {
	return s.sessions.Get(id, func() *session { return newSession(s, strings.Clone(id)) })
}

func (s *muxStore) List(progress func()) ([]*store.Session, error) {
	entries, err := s.root.ReadDir("sessions")
	if err != nil {
		return nil, err
	}
	found, err := store.ListEach(entries, func(entry safeopen.Entry) ([]*store.Session, error) {
		return s.Find(entry.Name, progress)
	})
	s.sessions.Sweep()
	return found, err
}

func (s *muxStore) Find(id string, progress func()) ([]*store.Session, error) {
	defer progress()
	isLeftover := strings.Contains(id, ".tmp-") || strings.HasSuffix(id, ".cold-drop")
	if !store.IsListable(id) || isLeftover || !s.holds("sessions/"+id) {
		return nil, nil
	}
	return []*store.Session{&s.session(id).exported}, nil
}

// holds tells a session from a stray directory, and from the residue of a deletion:
// a closed session with nothing in its log.
func (s *muxStore) holds(dir string) bool {
	first, err := s.root.Stat(dir + "/events/000001.ndjson")
	if first.Size > 0 {
		return true
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return s.root.HasDir("sessions") // a folder that cannot be read is a session with a problem
	}
	if !s.root.HasDir(dir) {
		return false
	}
	if s.mayHaveSegments(dir) || s.root.HasFile(dir+"/"+archiveName) || s.root.HasFile(dir+"/"+cloudName) {
		return true
	}
	meta := store.Sidecar(s.root, dir+"/session.json")
	return meta != "" && (meta.Get("status") != `"closed"` || meta.Get("historyFrom").IsObject())
}

// mayHaveSegments counts what cannot be read, and what a compaction has emptied.
func (s *muxStore) mayHaveSegments(dir string) bool {
	entries, err := store.Optional(s.root.ReadDir(dir + "/events"))
	if err != nil {
		return true
	}
	return slices.ContainsFunc(entries, func(entry safeopen.Entry) bool {
		if _, form := parseSegmentName(entry.Name); form != plainForm {
			return form != notSegment || entry.Name == compactedName
		}
		segment, err := s.root.Stat(dir + "/events/" + entry.Name)
		return err != nil || segment.Size > 0
	})
}
