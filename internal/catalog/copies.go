package catalog

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"acpfs/internal/event"
	"acpfs/internal/ndjson"
	"acpfs/internal/parallel"
	"acpfs/internal/store"
)

// Logs of one id and kind, of which one is the start of the other, are copies, and make one
// session. Logs of one id that differ are rivals for its name.

// compare takes logs that cannot be read to differ, so that neither hides the other.
func compare(ours, theirs store.Log) ndjson.Relation {
	ourLog, ourErr := ours.Transcript()
	theirLog, theirErr := theirs.Transcript()
	if ourErr != nil || theirErr != nil {
		return ndjson.Different
	}
	relation, _ := ourLog.Compare(theirLog)
	return relation
}

// copySet is some copies of one log.
type copySet[Log any] struct {
	all     []Log
	longest Log // the first of those that tie
}

// copySets sorts logs into sets of copies, and keeps their order.
func copySets[Log any](logs []Log, compare func(ours, theirs Log) ndjson.Relation) []copySet[Log] {
	var sets []copySet[Log]
nextLog:
	for _, log := range logs {
		for i := range sets {
			relation := compare(log, sets[i].longest)
			if relation == ndjson.Different {
				continue
			}
			if relation == ndjson.Longer {
				sets[i].longest = log
			}
			sets[i].all = append(sets[i].all, log)
			continue nextLog
		}
		sets = append(sets, copySet[Log]{all: []Log{log}, longest: log})
	}
	return sets
}

// keyOf returns a value that is equal for the same logs in the same order.
func keyOf[Log store.Log](logs []Log) any {
	var key any
	for _, log := range logs {
		key = [2]any{key, log}
	}
	return key
}

// join makes one entry of each session's copies, and names every entry.
func (c *Catalog) join(entries []Entry) []Entry {
	var byID [][]Entry
	places := make(map[string]int, len(entries))
	for i, entry := range entries {
		if place, isKnown := places[entry.ID()]; isKnown {
			byID[place] = append(byID[place], entry)
			continue
		}
		places[entry.ID()] = len(byID)
		byID = append(byID, entries[i:i+1:i+1])
	}
	if len(byID) < len(entries) {
		byID = c.settleAll(byID)
	}
	joined := make([]Entry, 0, len(entries))
	for _, rivals := range byID {
		for i, entry := range rivals {
			entry.Name = entry.ID()
			if i > 0 {
				entry.Name = longName(entry.Session)
			}
			joined = append(joined, entry)
		}
	}
	return joined
}

// settleAll leaves all as it is if a store stalls: a session shown twice is better than none.
func (c *Catalog) settleAll(byID [][]Entry) [][]Entry {
	settled, err := await(&c.comparing, func(progress func()) ([][]Entry, error) {
		return parallel.Map(byID, func(entries []Entry) ([]Entry, error) {
			defer progress()
			return c.settle(entries), nil
		})
	})
	if err != nil {
		return byID
	}
	return settled
}

// settle returns the sessions that the logs of one id make. The first is to have the id.
func (c *Catalog) settle(entries []Entry) []Entry {
	if len(entries) == 1 {
		return entries
	}
	isLive := func(entry Entry) bool { return entry.Source.isLive }
	isKept := func(entry Entry) bool { return !entry.Source.isLive }
	liveFirst := slices.Concat(
		slices.DeleteFunc(slices.Clone(entries), isKept), slices.DeleteFunc(slices.Clone(entries), isLive))
	var rivals []Entry
	for _, set := range copySets(liveFirst, compareEntries) {
		rivals = append(rivals, c.entryOf(set))
	}
	if len(rivals) == 1 {
		return rivals
	}
	times := map[store.Session]event.Time{}
	for _, rival := range rivals {
		times[rival.Session] = newestRecord(rival)
	}
	slices.SortFunc(rivals, func(a, b Entry) int {
		return cmp.Or(cmp.Compare(times[b.Session], times[a.Session]), strings.Compare(a.Location(), b.Location()))
	})
	return rivals
}

func compareEntries(ours, theirs Entry) ndjson.Relation {
	if ours.Source.Kind.Name != theirs.Source.Kind.Name {
		return ndjson.Different
	}
	return compare(ours, theirs)
}

func (c *Catalog) entryOf(set copySet[Entry]) Entry {
	entry := set.longest
	if len(set.all) == 1 {
		return entry
	}
	sessions := make([]store.Session, len(set.all))
	for i, one := range set.all {
		sessions[i] = one.Session
	}
	entry.Session = c.merged.Get(keyOf(sessions), func() *merged { return newMerged(sessions) })
	return entry
}

// newestRecord is 0 for a log with no times, however new its file is.
func newestRecord(entry Entry) event.Time {
	t, err := entry.Transcript()
	if err != nil {
		return 0
	}
	last, _ := t.LastTime()
	if last == 0 && t.HasArchive() {
		return Describe(entry).Info.UpdatedAt
	}
	return last
}

func longName(session store.Session) string { return withHash(session.ID(), session.Location()) }

// answersTo reports whether name is the entry's, or the long name of any of its copies.
func (e Entry) answersTo(name string) bool {
	copies := []store.Session{e.Session}
	if session, isMerged := e.Session.(*merged); isMerged {
		copies = session.all
	}
	return e.Name == name || slices.ContainsFunc(copies, func(one store.Session) bool { return longName(one) == name })
}

// isUsualPlace reports whether root is where a kind's agent writes.
func isUsualPlace(kind store.Kind, root string) bool {
	if kind.Places == nil {
		return false
	}
	return slices.ContainsFunc(kind.Places(os.Getenv), func(place string) bool {
		matches, _ := filepath.Match(filepath.Clean(place), root)
		return matches
	})
}
