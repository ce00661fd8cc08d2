package store

import (
	"acpfs/internal/log/ndjson"
	"acpfs/safeopen"
)

// This file is for a kind with Logs.ParentOf, whose subagents' logs lie among those of sessions.

// namesParent reports whether a log is a subagent's, provided that its parent's is there.
func (l *Logs) namesParent(file File) bool { return l.ParentOf != nil && l.ParentOf(file) != "" }

// splitOffChildren returns the logs of sessions, and those of subagents by the id of their parents.
func (l *Logs) splitOffChildren(files []File) (sessions []File, children map[string][]File) {
	if l.ParentOf == nil {
		return files, nil
	}
	parents := make(map[string]string, len(files))
	for _, file := range files {
		parents[file.ID] = l.ParentOf(file)
	}
	listedParent := func(id string) string {
		if _, isListed := parents[parents[id]]; isListed && safeopen.IsPlainName(id) {
			return parents[id]
		}
		return ""
	}
	children = map[string][]File{}
	for _, file := range files {
		var top string
		for id := range Lineage(file.ID, listedParent) {
			top = id
		}
		// A damaged store may make a loop, whose logs no session would lead to.
		if isInLoop := listedParent(top) != ""; top == file.ID || isInLoop {
			sessions = append(sessions, file)
			continue
		}
		children[parents[file.ID]] = append(children[parents[file.ID]], file.asAgents())
	}
	return sessions, children
}

// asAgents returns the file as a subagent's log, which unlike a session's may have no second hard link.
func (f File) asAgents() File {
	return f.store.agentFile(f.ID, f.home, ndjson.File{Root: f.Root, Name: f.Name}, new(Pattern))
}

func (s *fileSession) descendants(string) ([]*Agent, error) {
	found, _ := s.file.store.list(func() {}) // whoever lists the sessions is told of a failure
	defer s.agents.Sweep()
	return Descendants(s.ID, func(parent string) (agents []*Agent, _ error) {
		for _, file := range found.children[parent] {
			agents = append(agents, s.agentIn(file))
		}
		return agents, nil
	})
}
