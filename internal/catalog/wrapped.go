package catalog

import (
	"maps"
	"slices"

	"acpfs/internal/base/parallel"
)

// wrappers returns the sessions that run other stores' sessions, by the ids of those. It reads
// only the stores whose sessions can.
func (c *Catalog) wrappers() map[string][]*Described {
	byID, _ := c.wrapping.Get(func(map[string][]*Described) (map[string][]*Described, error) {
		sources := c.stores().Sources
		wrapping := slices.DeleteFunc(slices.Clone(sources), func(s *Source) bool { return !s.Kind.Wraps })
		if len(wrapping) == 0 || len(wrapping) == len(sources) {
			return nil, nil
		}
		// What cannot be read here hides nothing: the sessions that it repeats then show.
		entries, _ := c.list(wrapping)
		sessions, _ := c.describe(wrapping, entries, Describe)
		byID := map[string][]*Described{}
		for i := range sessions {
			if sessions[i].Empty {
				continue // it is not listed, so it can stand for no other
			}
			for _, id := range sessions[i].Info.Wraps {
				byID[id] = append(byID[id], &sessions[i])
			}
		}
		for i := range sessions {
			delete(byID, sessions[i].ID)
		}
		return byID, nil
	})
	return byID
}

func (c *Catalog) markWrapped(sessions []Described) {
	wrappers := c.wrappers()
	for i := range sessions {
		sessions[i].Wrapped = wrappers[sessions[i].ID] != nil
	}
}

// Repeat is the part of a session that a wrapper is known to show too, and that a search
// therefore skips.
type Repeat struct {
	Log bool
	// Agents are the directories of agents, sorted.
	Agents []string
	// All is set if that is the whole session.
	All bool
}

// repeatOf returns what some wrappers of a session show of it.
func repeatOf(entry Entry, wrappers []*Described) Repeat {
	if len(wrappers) == 0 {
		return Repeat{}
	}
	session := Describe(entry)
	agents, err := entry.ListedByDir()
	repeat := Repeat{Log: slices.ContainsFunc(wrappers, session.isHeldBy)}
	for _, wrapper := range wrappers {
		shown, _ := wrapper.ListedByDir()
		for dir, agent := range agents {
			if shown[dir] != nil && slices.Equal(shown[dir].SourcePaths(), agent.SourcePaths()) {
				repeat.Agents = append(repeat.Agents, dir)
				delete(agents, dir)
			}
		}
	}
	slices.Sort(repeat.Agents)
	repeat.All = repeat.Log && err == nil && len(agents) == 0
	return repeat
}

// WrapperSlack is how many milliseconds apart an agent and its wrapper may log one moment.
const WrapperSlack = 5000

// isHeldBy reports whether a wrapper is known to have run all of the session, and to have kept all of it.
func (d *Described) isHeldBy(wrapper *Described) bool {
	if d.Problem != nil || wrapper.Problem != nil || wrapper.IsComplete == nil {
		return false
	}
	inner, err := d.Transcript()
	if err != nil {
		return false
	}
	outer, err := wrapper.Transcript()
	if err != nil {
		return false
	}
	beganEarlier := d.Info.CreatedAt < wrapper.Info.CreatedAt-WrapperSlack
	isDatedByFile := inner.HasArchive() || outer.HasArchive() // which may be long after its last record
	wentOn := !isDatedByFile && d.Info.UpdatedAt > wrapper.Info.UpdatedAt+WrapperSlack
	return !beganEarlier && !wentOn && wrapper.IsComplete() && isActiveOnlyWith(inner, outer)
}

// Repeats returns repeatOf for every wrapped session, by name.
func (c *Catalog) Repeats() map[string]Repeat {
	repeats, _ := c.repeats.Get(func(map[string]Repeat) (map[string]Repeat, error) {
		wrappers := c.wrappers()
		if len(wrappers) == 0 {
			return nil, nil
		}
		listed := c.listing()
		isAlone := func(entry Entry) bool { return wrappers[entry.ID] == nil }
		wrapped := slices.DeleteFunc(slices.Clone(listed.entries), isAlone)
		each, _ := askAll(c, listed.sources, func(source *Source, progress func()) ([]map[string]Repeat, error) {
			return parallel.Map(entriesOf(source, wrapped), func(entry Entry) (map[string]Repeat, error) {
				defer progress()
				return map[string]Repeat{entry.Name: repeatOf(entry, wrappers[entry.ID])}, nil
			})
		})
		byName := map[string]Repeat{}
		for _, one := range each {
			maps.Copy(byName, one)
		}
		return byName, nil
	})
	return repeats
}

// RepeatOf returns what a search of the choice skips of a session. A wrapper that was not chosen hides
// nothing, so --source claude finds what acpmux ran.
func (c *Choice) RepeatOf(session *Described) Repeat {
	if !session.Wrapped {
		return Repeat{}
	}
	wrappers := slices.Clone(c.catalog.wrappers()[session.ID])
	return repeatOf(session.Entry, slices.DeleteFunc(wrappers, func(w *Described) bool { return !c.Has(w.Name) }))
}
