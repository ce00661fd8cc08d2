package acpmux

import (
	"cmp"
	"slices"

	"acpfs/internal/log/transcript"
	"acpfs/internal/store"
)

func recognisesFile(file *store.LoneFile) bool { return slices.ContainsFunc(file.Head, isRecord) }

// loneSession is a session in an empty store, whose log is a lone file of events.
type loneSession struct {
	*store.LoneFile
	inEmptyStore
}

// inEmptyStore puts the session's methods behind the file's.
type inEmptyStore struct{ *session }

// IsComplete implements store.Wrapper. The file may be one segment of many.
func (*loneSession) IsComplete() bool { return false }

func openFile(file *store.LoneFile, engine *transcript.Engine) store.Store {
	empty := &muxStore{root: store.Nowhere, engine: engine}
	s := empty.session(file.SessionID("")) // only the name of its directory has the daemon's id
	s.lone = file
	return store.Only(&loneSession{file, inEmptyStore{s}})
}

// loneMetadata is what the first records say in place of session.json.
func loneMetadata(file *store.LoneFile) *metadata {
	m := parseMetadata("")
	m.cwd = cmp.Or(store.First(file.Head, "msg", "params", "cwd"), store.First(file.Head, "msg", "cwd"))
	m.agentIDs = []string{store.First(file.Head, "msg", "result", "sessionId")}
	m.habits = habitsOf(m, store.First(file.Head, "msg", "result", "agentInfo", "name"))
	return m
}
