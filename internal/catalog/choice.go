package catalog

import (
	"errors"
	"iter"
	"slices"
	"sync"

	"acpfs/internal/base/parallel"
	"acpfs/internal/event"
	"acpfs/internal/store"
)

// Filter says which sessions are wanted. Its zero value wants all.
type Filter struct {
	// Project is a name in projects/, or a directory in a project.
	Project string
	// Since leaves out the sessions that ended before it, unless one of their agents did not.
	Since event.Time
	// Until leaves out the sessions that began at it or later.
	Until event.Time
	// Source is the name of a kind, and Branch that of a git branch.
	Source, Branch string
	// Live wants only the sessions that have a live client. Those that wait for the person then come first.
	Live bool
}

// HasTime reports whether a record of this time is wanted. One with no time is.
func (f Filter) HasTime(at event.Time) bool {
	return at == 0 || at >= f.Since && (f.Until == 0 || at < f.Until)
}

func (f Filter) rulesOut(session Described) bool {
	return f.Source != "" && session.Source.Kind.Name != f.Source ||
		f.Branch != "" && session.Info.Branch != f.Branch ||
		f.Until != 0 && session.Info.CreatedAt >= f.Until
}

// Choice is the sessions that a command is to read.
type Choice struct {
	catalog  *Catalog
	sessions []Described // newest first, unless they are the live ones
	// among is every session, if Choose made the choice.
	among []Described

	mu      sync.Mutex      // guards the fields below
	names   map[string]bool // of sessions, once they are asked for
	leftOut []Omission
	taken   int // how many of them TakeLeftOut has returned
}

// Choose returns the sessions that a filter wants. It goes by the description of every session,
// since a copy or a restore leaves mtimes that say nothing of the records.
func (c *Catalog) Choose(filter Filter) (*Choice, error) {
	all, leftOut := c.DescribeAll()
	sessions := slices.Clone(all)
	if filter.Project != "" {
		var err error
		sessions, err = c.inProject(sessions, filter.Project)
		if err != nil {
			return nil, err
		}
	}
	choice := &Choice{catalog: c, sessions: slices.DeleteFunc(sessions, filter.rulesOut), among: all, leftOut: leftOut}
	if filter.Since != 0 {
		choice.dropEndedBefore(filter.Since)
	}
	if filter.Live {
		choice.keepLive()
	}
	return choice, nil
}

// Exactly is the choice of sessions that were asked for by name. Nothing of them counts as a repeat.
func (c *Catalog) Exactly(entries []Entry) *Choice {
	sessions, leftOut := c.describe(sourcesOf(entries), entries, Describe)
	sortNewestFirst(sessions)
	return &Choice{catalog: c, sessions: sessions, leftOut: append(leftOut, undescribed(sessions)...)}
}

// WithWrapped is the choice of some listed sessions and of those that they wrap, which may
// hold history that they lack.
func (c *Catalog) WithWrapped(entries []Entry) *Choice {
	isChosen := map[string]bool{}
	for _, entry := range entries {
		isChosen[entry.ID] = true
	}
	all := slices.Clone(entries)
	var leftOut []Omission
	for id, wrappers := range c.wrappers() {
		if isChosen[id] || !slices.ContainsFunc(wrappers, func(w *Described) bool { return isChosen[w.ID] }) {
			continue
		}
		wrapped, err := c.Find(id)
		var omission Omission
		if errors.As(err, &omission) {
			leftOut = append(leftOut, omission)
		}
		if err == nil {
			all = append(all, wrapped)
		}
	}
	choice := c.Exactly(all)
	c.markWrapped(choice.sessions)
	choice.leaveOut(leftOut)
	return choice
}

// dropEndedBefore drops the sessions in which neither the log nor an agent has a record since a time.
func (c *Choice) dropEndedBefore(since event.Time) {
	var ended []Entry
	for i := range c.sessions {
		if c.sessions[i].Info.UpdatedAt < since {
			ended = append(ended, c.sessions[i].Entry)
		}
	}
	outlived, leftOut := askAll(c.catalog, sourcesOf(ended), func(source *Source, progress func()) ([]string, error) {
		return parallel.Gather(entriesOf(source, ended), func(entry Entry) ([]string, error) {
			defer progress()
			if hasAgentSince(entry.Session, since) {
				return []string{entry.Name}, nil
			}
			return nil, nil
		})
	})
	c.leaveOut(leftOut)
	isOutlived := map[string]bool{}
	for _, name := range outlived {
		isOutlived[name] = true
	}
	c.sessions = slices.DeleteFunc(c.sessions, func(session Described) bool {
		return session.Info.UpdatedAt < since && !isOutlived[session.Name]
	})
}

// hasAgentSince is true of what cannot be read, so that searching it says why.
func hasAgentSince(session *store.Session, since event.Time) bool {
	agents, err := session.ListedByDir()
	for _, agent := range agents {
		updated := agent.UpdatedAt()
		if updated >= since || updated == 0 && isUnreadable(agent) {
			return true
		}
	}
	return err != nil
}

func isUnreadable(agent *store.Agent) bool {
	_, err := agent.Info()
	return err != nil
}

// ProjectNames returns the names in projects/, which depend on the sessions that Choose has left out too.
func (c *Choice) ProjectNames() map[string]string { return ProjectNames(c.among) }

// Len returns how many sessions there are.
func (c *Choice) Len() int { return len(c.sessions) }

// Has reports whether the session of this name is chosen.
func (c *Choice) Has(name string) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.names == nil {
		c.names = make(map[string]bool, len(c.sessions))
		for i := range c.sessions {
			c.names[c.sessions[i].Name] = true
		}
	}
	return c.names[name]
}

// Drop takes sessions out of the choice by name. A wrapper can go while the session that it ran stays.
func (c *Choice) Drop(isLeftOut func(name string) bool) {
	c.sessions = slices.DeleteFunc(c.sessions, func(session Described) bool { return isLeftOut(session.Name) })
	c.names = nil
}

func (c *Choice) leaveOut(omissions []Omission) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.leftOut = append(c.leftOut, omissions...)
}

// TakeLeftOut returns what has proved unreadable since the last call, which a caller must
// not pass over in silence.
func (c *Choice) TakeLeftOut() []Omission {
	c.mu.Lock()
	defer c.mu.Unlock()
	all := distinct(c.leftOut)
	news := all[c.taken:]
	c.taken = len(all)
	return news
}

// Newest yields the sessions that keep accepts, newest first. keep may be nil. It runs on all
// cores, a little ahead of the consumer.
func (c *Choice) Newest(keep func(*Described) bool) iter.Seq[*Described] {
	const batchSize, batchesAhead = 32, 4
	all := make([]*Described, len(c.sessions))
	for i := range all {
		all[i] = &c.sessions[i]
	}
	if keep == nil {
		return slices.Values(all)
	}
	isRuledOut := func(session *Described) bool { return !keep(session) }
	batches := slices.Collect(slices.Chunk(all, batchSize))
	filtered := parallel.Stream(batches, batchesAhead, func(batch []*Described) ([]*Described, error) {
		return slices.DeleteFunc(slices.Clone(batch), isRuledOut), nil
	})
	return func(yield func(*Described) bool) {
		next := 0
		for batch, err := range filtered {
			c.leaveOut(omissions(all[next].Source.Root, err)) // keep has panicked
			next += batchSize
			for _, session := range batch {
				if !yield(session) {
					return
				}
			}
		}
	}
}
