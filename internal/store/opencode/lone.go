package opencode

import (
	"strings"

	"acpfs/internal/log/sqlitefile"
	"acpfs/internal/store"
)

// --store FILE takes a database, an export, or the saved lines of saved.go.

func isDatabaseOrExport(file *store.LoneFile) bool {
	if file.IsDatabase() {
		hasHistory, _ := sqlitefile.Read(newDatabase(file.File.Root, file.File.Name).file, hasHistoryTables)
		return hasHistory
	}
	if !strings.Contains(file.Start, `"info"`) {
		return false
	}
	found, _ := (&export{file.File}).headers(selection{})
	return found != nil && strings.HasPrefix(found[0].id, "ses_")
}

func hasHistoryTables(r *sqlitefile.Reader) (bool, error) {
	isRelease1 := r.Has("session") && r.Has("message") && r.Has("part")
	return isRelease1 || r.Has("session_v2") && r.Has("session_message"), nil
}

func openLone(file *store.LoneFile, engine *store.Engine) store.Store {
	if savedKind.RecognisesFile(file) {
		return savedKind.OpenFile(file, engine)
	}
	var from origin = &export{file.File}
	if file.IsDatabase() {
		from = newDatabase(file.File.Root, file.File.Name)
	}
	return loneStore{&opencodeStore{root: file.File.Root, outputs: store.Nowhere, engine: engine}, from}
}

// loneStore is the sessions of one file.
type loneStore struct {
	store  *opencodeStore
	origin origin
}

func (s loneStore) List(func()) ([]*store.Session, error) {
	defer s.store.sessions.Sweep()
	return store.Optional(s.store.inOrigin(s.origin, selection{}))
}

func (s loneStore) Find(id string, _ func()) ([]*store.Session, error) {
	if id == "" {
		return nil, nil
	}
	return store.Optional(s.store.inOrigin(s.origin, selection{id: id}))
}
