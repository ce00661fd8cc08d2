package catalog

import (
	"slices"

	"acpfs/internal/base/parallel"
)

// Live returns the sessions that have a live client, newest first. It describes no others.
func (c *Catalog) Live() []Described {
	listed := c.listing()
	live, leftOut := c.liveAmong(listed.entries)
	c.report(slices.Concat(listed.leftOut, leftOut))
	return live
}

func (c *Catalog) liveAmong(entries []Entry) ([]Described, []Omission) {
	live, leftOut := askAll(c, sourcesOf(entries), func(source *Source, progress func()) ([]Described, error) {
		return parallel.Gather(entriesOf(source, entries), func(entry Entry) ([]Described, error) {
			defer progress()
			return describeIfLive(entry), nil
		})
	})
	// acpmux starts a Claude Code that leaves its own sign of life, but the person has one conversation.
	isRunByAnother := map[string]bool{}
	for i := range live {
		if wraps := live[i].Info.Wraps; len(wraps) > 0 && wraps[0] != live[i].ID {
			isRunByAnother[wraps[0]] = true
		}
	}
	live = slices.DeleteFunc(live, func(session Described) bool { return isRunByAnother[session.ID] })
	sortNewestFirst(live)
	return live, leftOut
}

func describeIfLive(entry Entry) []Described {
	if entry.Client == nil {
		return nil
	}
	client := entry.Client()
	if client.Status == "" {
		return nil
	}
	session := Describe(entry)
	if session.Empty {
		return nil
	}
	session.Info.Status = client.Status
	return []Described{session}
}

// keepLive drops the sessions that have no live client, and puts those first that wait for the person.
func (c *Choice) keepLive() {
	entries := make([]Entry, len(c.sessions))
	for i := range c.sessions {
		entries[i] = c.sessions[i].Entry
	}
	live, leftOut := c.catalog.liveAmong(entries)
	c.leaveOut(leftOut)
	for i := range live {
		turn, err := live[i].readTurn()
		live[i].Turn = &turn
		if live[i].Problem == nil { // else it has been named already
			c.leaveOut(live[i].omissions(err))
		}
	}
	slices.SortStableFunc(live, func(a, b Described) int { return a.Turn.rank() - b.Turn.rank() })
	c.sessions = live
	c.names = nil
}
