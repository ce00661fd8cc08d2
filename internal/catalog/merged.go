package catalog

import (
	"cmp"
	"io/fs"
	"slices"
	"sync"

	"acpfs/internal/event"
	"acpfs/internal/log/transcript"
	"acpfs/internal/store"
	"acpfs/safeopen"
)

// merged is a session that has several copies.
type merged struct {
	copies[*store.Session]
	session store.Session
	agents  sync.Map // of *mergedAgent, by mergedAgentKey
}

// merge makes one session of some copies. Where they lack an ability, it answers as they would.
func merge(sessions []*store.Session) *merged {
	m := new(merged)
	m.set(sessions)
	m.session = store.Session{
		ID: sessions[0].ID,
		Log: store.Log{
			Current:     func() (*store.Snapshot, error) { return m.follow(func(*transcript.Shape) {}) },
			SourcePaths: m.sourcePaths,
			TaskOutput:  m.taskOutput,
		},
		Location:   func() string { return m.all()[0].Location() },
		Exists:     func() bool { return slices.ContainsFunc(m.all(), func(s *store.Session) bool { return s.Exists() }) },
		Modified:   m.modified,
		Info:       m.info,
		ListRuns:   m.listRuns,
		ListAgents: m.listAgents,
		ListInline: m.listInline,
		FindAgent:  m.findAgent,
		Client:     m.client,
		Observe:    m.observe,
		IsComplete: func() bool { return isComplete(m.longest()) },
		ReadFrom:   func(session *store.Session, current store.Current) { session.Current = current },
	}
	return m
}

func (m *merged) modified() event.Time {
	var newest event.Time
	for _, session := range m.all() {
		newest = max(newest, session.Modified())
	}
	return newest
}

func (m *merged) sourcePaths() []string {
	var paths []string
	for _, session := range m.longestFirst() {
		for _, path := range session.SourcePaths() {
			if !slices.Contains(paths, path) {
				paths = append(paths, path)
			}
		}
	}
	return paths
}

// info is the longest copy's, but the live client may have the session open in another store.
func (m *merged) info() (store.Info, error) {
	info, err := m.longest().Info()
	if err != nil {
		m.chosen.Expire()
	}
	info.Status = cmp.Or(info.Status, m.client().Status)
	return info, err
}

func (m *merged) client() store.Client {
	var client store.Client
	for _, session := range m.all() {
		if session.Client != nil {
			client = cmp.Or(client, session.Client())
		}
	}
	return client
}

func (m *merged) observe(process event.Process) event.Process {
	for _, session := range m.all() {
		if session.Observe == nil {
			continue
		}
		if observed := session.Observe(process); observed != process {
			return observed
		}
	}
	return process
}

// taskOutput opens the longest output that any copy has.
func (m *merged) taskOutput(taskID string) (*safeopen.Pieces, error) {
	var longest *safeopen.Pieces
	var failure error
	for _, session := range m.longestFirst() {
		if session.TaskOutput == nil {
			continue
		}
		output, err := session.TaskOutput(taskID)
		switch {
		case err != nil:
			failure = cmp.Or(failure, err)
		case longest == nil:
			longest = output
		case output.Stamp.Size > longest.Stamp.Size:
			longest.Close()
			longest = output
		default:
			output.Close()
		}
	}
	if longest == nil {
		return nil, cmp.Or(failure, fs.ErrNotExist)
	}
	return longest, nil
}

func isComplete(session *store.Session) bool {
	return session.IsComplete != nil && session.IsComplete()
}
