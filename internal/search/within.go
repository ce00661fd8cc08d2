package search

import (
	"iter"
	"strings"

	"acpfs/internal/catalog"
	"acpfs/internal/store"
	"acpfs/trajectories"
)

// Within yields the files that match below one directory of a session, such as "pages/" or
// "trajectories/a1/". It reads only the logs that have files there.
func (s *Search) Within(session catalog.Entry, dir string) iter.Seq[File] {
	top := "sessions/" + session.Name + "/"
	return func(yield func(File) bool) {
		logs, err := logsWithin(session.Session, dir)
		if err != nil && !yield(File{Path: top + "trajectories", Err: err}) {
			return
		}
		for _, log := range logs {
			for file := range s.log(top, log) {
				isWanted := file.Err != nil || strings.HasPrefix(file.Path, top+dir)
				if isWanted && !yield(file) {
					return
				}
			}
		}
	}
}

func logsWithin(session *store.Session, dir string) ([]*store.Log, error) {
	if !strings.HasPrefix(dir, "trajectories/") {
		return []*store.Log{&session.Log}, nil
	}
	agents, err := trajectories.All(session)
	var logs []*store.Log
	for _, agent := range agents {
		agentDir := strings.TrimSuffix(agent.Dir(), "/") + "/"
		if strings.HasPrefix(agentDir, dir) || strings.HasPrefix(dir, agentDir) {
			logs = append(logs, &agent.Log)
		}
	}
	return logs, err
}
