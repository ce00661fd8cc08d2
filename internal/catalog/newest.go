package catalog

import (
	"cmp"
	"errors"
	"iter"
	"slices"
	"strings"
	"sync"

	"acpfs/internal/event"
	"acpfs/internal/parallel"
	"acpfs/internal/store"
)

// Filter says which sessions are wanted. Its zero value wants all.
type Filter struct {
	// Project is a name in projects/, or a directory in a project.
	Project string
	// Since leaves out the sessions that ended before it, unless one of their agents did not.
	Since event.Time
}

// Choice is the sessions that a filter may want, few of which are described yet.
//
// A log's mtime is rarely older than its newest record, so it bounds how new the session can
// be. It cannot order sessions, since a restore makes every mtime new. So they are described
// in the order of their mtimes, and each is given out once no bound that is left is as new.
type Choice struct {
	catalog    *Catalog
	since      event.Time
	candidates []candidate // by falling bound
	isExact    bool        // the sessions were asked for by name
	// unjoined, if it is set, has all the logs of each id. A candidate then stands for all of its id's.
	unjoined map[string][]Entry

	mu      sync.Mutex // guards the fields below
	leftOut []Omission
	taken   int // how many of them TakeLeftOut has returned
}

type candidate struct {
	Entry
	bound event.Time // no record of its own log is newer
	// isOutlived is set if one of its agents has a record since the filter's time.
	isOutlived bool
}

// mtimeSlack, in milliseconds, allows for filesystems that round an mtime down.
const mtimeSlack = 2000

// Choose costs a stat for each session. With a project it describes them all, since a
// project's name depends on all the others.
func (c *Catalog) Choose(filter Filter) (*Choice, error) {
	listed := c.listing()
	choice := &Choice{catalog: c, since: filter.Since, leftOut: slices.Clone(listed.leftOut)}
	entries := listed.entries
	if filter.Project != "" {
		index, leftOut := c.DescribeAll()
		choice.leaveOut(leftOut)
		var err error
		entries, err = inProject(index, filter.Project)
		if err != nil {
			return nil, err
		}
	}
	choice.setCandidates(listed.sources, entries)
	return choice, nil
}

func (c *Choice) setCandidates(sources []*Source, entries []Entry) {
	candidates, leftOut := askAll(c.catalog, sources, func(source *Source, progress func()) ([]candidate, error) {
		return candidatesOf(entriesOf(source, entries), c.since, progress)
	})
	slices.SortFunc(candidates, func(a, b candidate) int { return cmp.Compare(b.bound, a.bound) })
	c.candidates = candidates
	c.leaveOut(leftOut)
}

// Exactly is the choice of sessions that were asked for by name. Nothing of them counts as a repeat.
func (c *Catalog) Exactly(entries []Entry) *Choice {
	choice := &Choice{catalog: c, isExact: true}
	for _, entry := range entries {
		choice.candidates = append(choice.candidates, candidate{Entry: entry, bound: store.AnyTime})
	}
	return choice
}

// WithWrapped is the choice of some listed sessions and of those that they wrap, which may
// hold history that they lack.
func (c *Catalog) WithWrapped(entries []Entry) *Choice {
	choice := c.Exactly(entries)
	choice.isExact = false
	isChosen := map[string]bool{}
	for _, entry := range entries {
		isChosen[entry.ID()] = true
	}
	for id, wrappers := range c.wrappers() {
		if isChosen[id] || !slices.ContainsFunc(wrappers, func(w *Described) bool { return isChosen[w.ID()] }) {
			continue
		}
		wrapped, err := c.Find(id)
		var omission Omission
		if errors.As(err, &omission) {
			choice.leaveOut([]Omission{omission})
		}
		if err == nil {
			choice.candidates = append(choice.candidates, candidate{Entry: wrapped, bound: store.AnyTime})
		}
	}
	return choice
}

func entriesOf(source *Source, entries []Entry) []Entry {
	return slices.DeleteFunc(slices.Clone(entries), func(e Entry) bool { return e.Source != source })
}

// candidatesOf returns those of one store's sessions that may have a record since a time.
func candidatesOf(entries []Entry, since event.Time, progress func()) ([]candidate, error) {
	all, err := parallel.Map(entries, func(entry Entry) (candidate, error) {
		defer progress()
		return candidate{Entry: entry, bound: entry.Modified() + mtimeSlack}, nil
	})
	if len(all) == 0 {
		return nil, err
	}
	trustsMtimes := boundHolds(slices.MaxFunc(all, func(a, b candidate) int { return cmp.Compare(a.bound, b.bound) }))
	if !trustsMtimes {
		for i := range all {
			all[i].bound = store.AnyTime
		}
	}
	if since == 0 {
		return all, nil
	}
	all, err = parallel.Map(all, func(one candidate) (candidate, error) {
		defer progress()
		one.isOutlived = one.bound < since && hasAgentSince(one.Session, since, trustsMtimes)
		return one, nil
	})
	return slices.DeleteFunc(all, func(one candidate) bool { return one.bound < since && !one.isOutlived }), err
}

// boundHolds tests a store's mtimes on one session. They are all too old in a copy that reset
// them, or on a file server whose clock is behind.
func boundHolds(sample candidate) bool { return Describe(sample.Entry).Info.UpdatedAt <= sample.bound }

// hasAgentSince is true of what cannot be read, so that searching it says why.
func hasAgentSince(session store.Session, since event.Time, trustsMtimes bool) bool {
	agents, err := store.AgentsApart(session)
	for _, agent := range agents {
		if trustsMtimes && store.ModifiedOf(agent)+mtimeSlack < since {
			continue
		}
		if info, err := agent.Info(); err != nil || info.UpdatedAt >= since {
			return true
		}
	}
	return err != nil
}

// Len returns how many sessions Newest will consider.
func (c *Choice) Len() int { return len(c.candidates) }

// narrow drops the sessions that are not wanted.
func (c *Choice) narrow(isWanted func(Entry) bool) {
	c.candidates = slices.DeleteFunc(c.candidates, func(one candidate) bool { return !isWanted(one.Entry) })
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

// Newest yields the sessions, newest first. keep, which runs on all cores and may be nil,
// spares the sessions that it rules out their description.
func (c *Choice) Newest(keep func(Entry) bool) iter.Seq[*Described] {
	const batchSize, batchesAhead = 8, 4
	batches := slices.Collect(slices.Chunk(c.candidates, batchSize))
	stream := parallel.Stream(batches, batchesAhead, func(batch []candidate) ([]Described, error) {
		return c.describe(batch, keep), nil
	})
	return func(yield func(*Described) bool) {
		var waiting []*Described // newest last
		next := 0
		for described, err := range stream {
			c.leaveOut(omissions(c.candidates[next].Source.Root, err))
			for i := range described {
				at, _ := slices.BinarySearchFunc(waiting, &described[i], oldestFirst)
				waiting = slices.Insert(waiting, at, &described[i])
			}
			next += batchSize
			for len(waiting) > 0 {
				newest := waiting[len(waiting)-1]
				if next < len(c.candidates) && c.candidates[next].bound >= newest.Info.UpdatedAt {
					break
				}
				waiting = waiting[:len(waiting)-1]
				if !yield(newest) {
					return
				}
			}
		}
	}
}

func newestFirst(a, b *Described) int {
	return cmp.Or(cmp.Compare(b.Info.UpdatedAt, a.Info.UpdatedAt), strings.Compare(a.Name, b.Name))
}

func oldestFirst(a, b *Described) int { return newestFirst(b, a) }

// describe returns those of some candidates that are wanted.
func (c *Choice) describe(batch []candidate, keep func(Entry) bool) []Described {
	if c.unjoined != nil {
		batch = c.join(batch)
	}
	var wanted []Described
	for _, source := range sourcesOf(batch) {
		described, leftOut := ask(c.catalog, source, func(progress func()) ([]Described, error) {
			var own []Described
			for _, one := range batch {
				if one.Source == source && (keep == nil || keep(one.Entry)) {
					own = c.appendIfWanted(own, one)
				}
				progress()
			}
			return own, nil
		})
		c.leaveOut(leftOut)
		wanted = append(wanted, described...)
	}
	for i := range wanted {
		wanted[i].Wrapped = !c.isExact && c.catalog.wrappers()[wanted[i].ID()] != nil
	}
	return wanted
}

func (c *Choice) appendIfWanted(wanted []Described, one candidate) []Described {
	session := Describe(one.Entry)
	c.leaveOut(undescribed([]Described{session}))
	isNewEnough := one.isOutlived || session.Info.UpdatedAt >= c.since
	if isNewEnough || hasAgentSince(one.Session, c.since, one.bound < store.AnyTime) {
		return append(wanted, session)
	}
	return wanted
}

func sourcesOf(batch []candidate) []*Source {
	var sources []*Source
	for _, one := range batch {
		if !slices.Contains(sources, one.Source) {
			sources = append(sources, one.Source)
		}
	}
	return sources
}
