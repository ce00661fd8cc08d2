package store

import (
	"errors"
	"io/fs"
	"math"
	"slices"

	"acpfs/internal/event"
	"acpfs/safeopen"
)

// AnyTime is later than every record. It is the mtime of what stat cannot date.
const AnyTime = event.Time(math.MaxInt64 / 2)

// Modified returns the newest mtime of those of some files that are there, or AnyTime if none
// is, or one cannot be looked at.
func Modified(root safeopen.Root, names ...string) event.Time {
	times := make([]event.Time, 0, 1)
	for _, name := range names {
		modified, err := root.Modified(name)
		if errors.Is(err, fs.ErrNotExist) {
			continue
		}
		if err != nil {
			return AnyTime
		}
		times = append(times, event.Time(modified.UnixMilli()))
	}
	if len(times) == 0 {
		return AnyTime
	}
	return slices.Max(times)
}

// AgentsApart returns the agents of a session that have logs of their own, by their directories.
// Unlike a list of all its agents, it costs no pass over the session's log.
func AgentsApart(session Session) (map[string]Agent, error) {
	parent := AsParent(session)
	runs, err := parent.Runs()
	if err != nil {
		return nil, err
	}
	byDir := map[string]Agent{}
	for _, run := range slices.Insert(runs, 0, "") {
		agents, err := AgentsApartIn(parent, run)
		if err != nil {
			return nil, err
		}
		for _, agent := range agents {
			byDir[AgentDir(run, agent.ID())] = agent
		}
	}
	return byDir, nil
}

// AgentsApartIn is Parent.Agents without those whose lines are in the parent's own log.
func AgentsApartIn(parent Parent, run string) ([]Agent, error) {
	if host, isHost := parent.(Host); isHost && run == "" {
		return host.AgentsApart()
	}
	return parent.Agents(run)
}
