package catalog

import (
	"slices"

	"acpfs/internal/store"
)

// Recent returns the newest sessions that are not empty, and that no other wraps.
func (c *Catalog) Recent(count int) []*Described {
	choice := c.chooseUnjoined()
	wrappers := c.wrappers()
	choice.narrow(func(entry Entry) bool { return wrappers[entry.ID()] == nil })
	var recent []*Described
	for session := range choice.Newest(nil) {
		if session.Empty {
			continue
		}
		recent = append(recent, session)
		if len(recent) >= count {
			break
		}
	}
	c.report(choice.TakeLeftOut())
	return recent[:min(count, len(recent))]
}

// chooseUnjoined is Choose for a caller that wants only the newest few. Copies are compared, and
// sessions told from agents, only for the ids that it gets to.
func (c *Catalog) chooseUnjoined() *Choice {
	stores := c.stores()
	entries, leftOut := askAll(c, stores.Sources, (*Source).listUnread)
	choice := &Choice{
		catalog:  c,
		leftOut:  slices.Concat(stores.LeftOut, leftOut),
		unjoined: make(map[string][]Entry, len(entries)),
	}
	for _, entry := range entries {
		choice.unjoined[entry.ID()] = append(choice.unjoined[entry.ID()], entry)
	}
	choice.setCandidates(stores.Sources, entries)
	isMet := make(map[string]bool, len(entries))
	choice.narrow(func(entry Entry) bool { // the first of an id has its newest bound
		isFirst := !isMet[entry.ID()]
		isMet[entry.ID()] = true
		return isFirst
	})
	return choice
}

func (s *Source) listUnread(progress func()) ([]Entry, error) {
	if mixed, isMixed := s.Store.(store.Mixed); isMixed {
		return s.entries(mixed.ListUnread(progress))
	}
	return s.entries(s.Store.List(progress))
}

// join returns the sessions that some candidates stand for.
func (c *Choice) join(batch []candidate) []candidate {
	var logs []Entry
	for _, one := range batch {
		logs = append(logs, c.unjoined[one.ID()]...)
	}
	logs = slices.DeleteFunc(logs, c.isNoSession)
	var sessions []candidate
	for _, entry := range c.catalog.join(logs) {
		sessions = append(sessions, candidate{Entry: entry, bound: store.AnyTime})
	}
	return sessions
}

// isNoSession is true of an agent's log, and of one whose store no longer answers.
func (c *Choice) isNoSession(log Entry) bool {
	if _, isMixed := log.Source.Store.(store.Mixed); !isMixed {
		return false
	}
	sessions, leftOut := ask(c.catalog, log.Source, func(progress func()) ([]store.Session, error) {
		return log.Source.Store.Find(log.ID(), progress)
	})
	c.leaveOut(leftOut)
	return !slices.Contains(sessions, log.Session)
}
