// Package opencode reads OpenCode's store: a SQLite database, and the JSON files of older releases.
//
// Both hold messages with parts, which change in place. An origin reads them, lines.go makes of
// them a log that only grows, and decode.go says what its lines mean.
package opencode

import (
	"errors"
	"os"
	"path/filepath"
	"slices"

	"acpfs/internal/store"
	"acpfs/safeopen"
)

const kindName = "opencode"

// Kind is OpenCode.
var Kind = store.Kind{
	Name:    kindName,
	Places:  places,
	History: []string{"*.db", "storage", "project/*/storage"},
	Known: []string{
		"opencode.db", "opencode-*.db", sessionsDir + "/*/*.json", messagesDir + "/*/*.json", partsDir + "/*/*.json",
		projectsDir, "storage/session_diff", "storage/session_share", "storage/todo",
	},
	IsStore: recognises,
	OpenStore: func(root safeopen.Root, engine *store.Engine) store.Store {
		s := &opencodeStore{root: root, outputs: root, engine: engine}
		s.files = &fileOrigin{root: root, imported: s.idsInDatabases}
		return s
	},
	// These are for --store FILE.
	Header: savedKind.Header, IsOwnFile: isDatabaseOrExport, OpenLone: openLone,
}

// databaseVariable names a database, by an absolute path or one in the usual place.
const databaseVariable = "OPENCODE_DB"

func places(getenv func(string) string) []string {
	var dirs []string
	for _, data := range store.UsualPlaces("XDG_DATA_HOME", ".local/share")(getenv) {
		dirs = append(dirs, filepath.Join(data, "opencode"))
	}
	named := getenv(databaseVariable)
	if filepath.IsAbs(named) && !slices.Contains(dirs, filepath.Dir(named)) {
		dirs = append(dirs, filepath.Dir(named))
	}
	return dirs
}

func recognises(root safeopen.Root) bool {
	names, _ := databaseNames(root)
	return names != nil || root.HasDir(sessionsDir) && root.HasDir(messagesDir)
}

// databaseNames returns the usual database, those of development builds, and the one that the variable names.
func databaseNames(root safeopen.Root) ([]string, error) {
	entries, err := store.Optional(root.ReadDir("."))
	var names []string
	for _, entry := range entries {
		isChannel, _ := filepath.Match("opencode-*.db", entry.Name)
		if entry.Name == "opencode.db" || isChannel {
			names = append(names, entry.Name)
		}
	}
	if named := namedDatabase(root); named != "" && !slices.Contains(names, named) {
		names = append(names, named)
	}
	return names, err
}

// namedDatabase returns the name in root of the database that the variable names, or "" if it is elsewhere.
func namedDatabase(root safeopen.Root) string {
	name := os.Getenv(databaseVariable)
	isHere := name != "" && slices.Contains(places(os.Getenv), string(root))
	if filepath.IsAbs(name) {
		isHere = filepath.Dir(name) == string(root)
		name = filepath.Base(name)
	}
	if !isHere || !root.HasFile(name) {
		return ""
	}
	return name
}

type opencodeStore struct {
	root      safeopen.Root
	outputs   safeopen.Root // has the files of long outputs
	engine    *store.Engine
	files     *fileOrigin
	databases store.Fresh[[]*database]
	sessions  store.Registry[sessionKey, *session]
	// parents has the ids that a listing of each origin has just seen subagents of.
	parents store.Registry[origin, *store.Fresh[map[string]bool]]
}

type sessionKey struct {
	origin origin
	id     string
}

func (s *opencodeStore) currentDatabases() ([]*database, error) {
	return s.databases.Get(func(known []*database) ([]*database, error) {
		names, err := databaseNames(s.root)
		var found []*database
		for _, name := range names {
			i := slices.IndexFunc(known, func(d *database) bool { return d.file.Path() == s.root.Path(name) })
			if i >= 0 {
				found = append(found, known[i])
			} else {
				found = append(found, newDatabase(s.root, name))
			}
		}
		return found, err
	})
}

// idsInDatabases leaves out a database that cannot be read, of which a listing tells.
func (s *opencodeStore) idsInDatabases() map[string]bool {
	ids := map[string]bool{}
	databases, _ := s.currentDatabases()
	for _, d := range databases {
		found, _ := d.ids()
		for _, id := range found {
			ids[id] = true
		}
	}
	return ids
}

func (s *opencodeStore) List(progress func()) ([]*store.Session, error) {
	defer s.sessions.Sweep()
	defer s.parents.Sweep()
	inDatabases, databaseErr := s.inDatabases(selection{}, progress)
	inFiles, filesErr := s.inOrigin(s.files, selection{})
	return slices.Concat(inDatabases, inFiles), errors.Join(databaseErr, filesErr)
}

func (s *opencodeStore) Find(id string, progress func()) ([]*store.Session, error) {
	if id == "" {
		return nil, nil
	}
	found, databaseErr := s.inDatabases(selection{id: id}, progress)
	if found != nil {
		return found, databaseErr
	}
	found, filesErr := s.inOrigin(s.files, selection{id: id})
	return found, errors.Join(databaseErr, filesErr)
}

func (s *opencodeStore) inDatabases(which selection, progress func()) ([]*store.Session, error) {
	databases, problems := s.currentDatabases()
	var all []*store.Session
	for _, d := range databases {
		found, err := s.inOrigin(d, which)
		all = append(all, found...)
		problems = errors.Join(problems, err)
		progress()
	}
	return all, problems
}

// inOrigin leaves out subagents. One whose parent is gone is a session.
func (s *opencodeStore) inOrigin(from origin, which selection) ([]*store.Session, error) {
	began := safeopen.Now()
	headers, err := from.headers(which)
	isWhole := err == nil && safeopen.ShortageSince(began) == nil // with no descriptors, files pass for absent
	if isWhole && which == (selection{}) {
		s.noteParents(from, headers)
	}
	var found []*store.Session
	for _, h := range headers {
		if !h.hasParent && store.IsListable(h.id) {
			found = append(found, &s.session(from, h).exported)
		}
	}
	return found, err
}

func (s *opencodeStore) session(from origin, h header) *session {
	found := s.sessions.Get(sessionKey{from, h.id}, func() *session { return newSession(s, from, h) })
	found.described.Set(h) // which spares it a read
	return found
}

func (s *opencodeStore) parentsIn(from origin) *store.Fresh[map[string]bool] {
	return s.parents.Get(from, func() *store.Fresh[map[string]bool] { return new(store.Fresh[map[string]bool]) })
}

func (s *opencodeStore) noteParents(from origin, all []header) {
	parents := map[string]bool{}
	for _, h := range all {
		parents[h.parent] = true
	}
	s.parentsIn(from).Set(parents)
}

// mayHaveAgents is false if a listing has just shown that a session has none.
// Benchmark: acpfs grep with a full cache, on opencode-2000.
func (s *session) mayHaveAgents() bool {
	parents, isFresh := s.store.parentsIn(s.origin).Peek()
	return !isFresh || parents[s.id]
}
