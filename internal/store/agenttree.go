package store

import (
	"errors"
	"path"

	"acpfs/internal/log/ndjson"
)

// agentsInTree returns the files that Logs.AgentInTree names for a session, in the order of their paths.
func (s *fileStore) agentsInTree(session File) ([]File, error) {
	top := stem(session.Name)
	if found, isFresh := s.listed.Peek(); isFresh && !found.lister.mayHold(session.home, top) {
		return nil, nil
	}
	walk := treeWalk{store: s, home: session.home, top: below(session.home.name, top), isTaken: map[string]bool{}}
	walk.enter(".", 0)
	return walk.found, walk.err
}

// treeWalk looks through the folder of one session's agents. It follows no link.
type treeWalk struct {
	store   *fileStore
	home    *folder
	top     string
	found   []File
	isTaken map[string]bool // by id
	err     error
}

func (w *treeWalk) enter(dir string, depth int) {
	entries, err := Optional(w.home.root.ReadDir(path.Join(w.top, dir)))
	w.err = errors.Join(w.err, err)
	for _, entry := range entries {
		name := below(dir, entry.Name)
		switch {
		case entry.Type.IsDir() && depth < MaxDepth:
			w.enter(name, depth+1)
		case entry.Type.IsRegular():
			w.add(name)
		}
	}
}

func (w *treeWalk) add(name string) {
	id := w.store.kind.Logs.AgentInTree(name)
	if id == "" || w.isTaken[id] {
		return
	}
	w.isTaken[id] = true
	log := ndjson.File{Root: w.home.root, Name: below(w.top, name)}
	w.found = append(w.found, w.store.agentFile(id, w.home, log, new(Pattern)))
}
