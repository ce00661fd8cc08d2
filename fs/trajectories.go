package fs

import (
	"cmp"
	"errors"
	"slices"

	"acpfs/trajectories"
)

// trajectoriesDir is trajectories/, or a workflow run's directory in it.
type trajectoriesDir struct{ logRef }

const trajectoryIndex = "index.md"

func (d trajectoriesDir) List() ([]Entry, error) {
	session, err := d.entry()
	if err != nil {
		return nil, err
	}
	var entries []Entry
	var runs []string
	if d.run == "" {
		entries = append(entries, Entry{Name: trajectoryIndex})
		runs, err = session.Runs()
	}
	agents, agentsErr := session.Agents(d.run)
	for _, agent := range agents {
		// A store lists an agent without opening its log, which may be refused, as a hard link is.
		if _, err := session.Agent(d.run, agent.ID); !errors.Is(err, ErrNotExist) {
			entries = append(entries, Entry{Name: agent.ID, Kind: KindDir})
		}
	}
	for _, run := range runs {
		entries = append(entries, Entry{Name: run, Kind: KindDir})
	}
	return entries, cmp.Or(err, agentsErr)
}

func (d trajectoriesDir) lookup(name string) (Node, error) {
	session, err := d.entry()
	if err != nil {
		return nil, err
	}
	if d.run == "" && name == trajectoryIndex {
		index, modified, err := trajectories.Index(session.Session)
		return newBytesFile(index, cmp.Or(modified, d.modified())), err
	}
	if isRun, err := trajectories.HasRun(session.Session, name); d.run == "" && (isRun || err != nil) {
		return trajectoriesDir{logRef{&logName{tree: d.tree, session: d.session, run: name}}}, err
	}
	_, err = trajectories.Find(session.Session, d.run, name)
	if d.run == "" && isNotExist(err) && !slices.Contains(startsInSession, name) {
		text, err := trajectories.Absence(session.Session, name)
		return absentAgentDir{newBytesFile(text, d.modified())}, err
	}
	return sessionDir{logRef{&logName{d.tree, d.session, d.run, name}}}, err
}

// absentAgentDir stands for an agent that pages link to, and of which the store has nothing. It is not listed.
type absentAgentDir struct{ latest Node }

var absentAgentChildren = children[absentAgentDir]{
	{"latest.md", KindFile, func(d absentAgentDir) (Node, error) { return d.latest, nil }},
}

func (d absentAgentDir) Stat() (Attr, error) {
	attr, err := d.latest.Stat()
	return Attr{Kind: KindDir, Modified: attr.Modified}, err
}

func (d absentAgentDir) List() ([]Entry, error) { return absentAgentChildren.list(d), nil }

func (d absentAgentDir) lookup(name string) (Node, error) { return absentAgentChildren.lookup(d, name) }
