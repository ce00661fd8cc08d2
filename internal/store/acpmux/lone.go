package acpmux

import (
	"cmp"

	"acpfs/internal/store"
)

func openFile(file *store.LoneFile, engine *store.Engine) store.Store {
	empty := &muxStore{root: store.Nowhere, engine: engine}
	s := empty.session(file.SessionID("")) // only the name of its directory has the daemon's id
	s.lone = file
	return file.Only(&s.exported)
}

// loneMetadata is what the first records say in place of session.json.
func loneMetadata(file *store.LoneFile) *metadata {
	m := parseMetadata("")
	m.cwd = cmp.Or(store.First(file.Head, "msg", "params", "cwd"), store.First(file.Head, "msg", "cwd"))
	m.agentIDs = []string{store.First(file.Head, "msg", "result", "sessionId")}
	m.habits = habitsOf(m, store.First(file.Head, "msg", "result", "agentInfo", "name"))
	return m
}
