package store

import (
	"acpfs/internal/event"
)

// Related is the other files of a session, where only Logs.Choose can tell them from rival copies.
type Related struct {
	// Later are the files in which the session's log goes on, oldest first.
	Later []File
	// Agents are the logs of its agents. Each agent is named after its file.
	Agents []File
}

// With returns the file as the start of a session that has other files too. Logs.Choose may return it.
func (f File) With(related Related) File {
	f.chosen = &related
	return f
}

// relatives returns what the last listing has chosen for the file.
func (f File) relatives() Related {
	if related := f.related.Load(); related != nil {
		return *related
	}
	return Related{}
}

// newestModified is Modified for all the files of a log.
func (f File) newestModified() event.Time {
	newest := f.Modified()
	for _, later := range f.relatives().Later {
		newest = max(newest, later.Modified())
	}
	return newest
}

func (f File) relatedAgents() []File {
	var agents []File
	for _, agent := range f.relatives().Agents {
		agent.ID = stem(agent.Name)
		agent.IsAgent = true
		agents = append(agents, agent)
	}
	return agents
}
