package catalog

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"acpfs/internal/base/parallel"
	"acpfs/internal/event"
	"acpfs/internal/log/transcript"
	"acpfs/internal/store"
)

// A session that is both in ~/.claude and in last week's backup has two logs, and the older is the
// start of the newer. Such logs are copies, and are shown as one session. If two logs have one id
// but differ, both are shown: the newer under the id, the other with a hash after it.

// compare takes logs that cannot be read to differ, so that neither hides the other.
func compare[Log sessionOrAgent](ours, theirs Log) transcript.Relation {
	// A try may find that a log has just been rewritten. The next one has its new transcript.
	const tries = 3
	for range tries {
		ourLog, ourErr := ours.Transcript()
		theirLog, theirErr := theirs.Transcript()
		if ourErr != nil || theirErr != nil {
			break
		}
		if relation, err := ourLog.Compare(theirLog); !errors.Is(err, transcript.ErrStale) {
			return relation
		}
	}
	return transcript.Different
}

// copySet is some copies of one log.
type copySet[Log any] struct {
	all     []Log
	longest Log // the first of those that tie
}

// copySets sorts logs into sets of copies, and keeps their order.
func copySets[Log any](logs []Log, compare func(ours, theirs Log) transcript.Relation) []copySet[Log] {
	var sets []copySet[Log]
nextLog:
	for _, log := range logs {
		for i := range sets {
			relation := compare(log, sets[i].longest)
			if relation == transcript.Different {
				continue
			}
			if relation == transcript.Longer {
				sets[i].longest = log
			}
			sets[i].all = append(sets[i].all, log)
			continue nextLog
		}
		sets = append(sets, copySet[Log]{all: []Log{log}, longest: log})
	}
	return sets
}

// join makes one entry of each session's copies, and names every entry.
func (c *Catalog) join(entries []Entry) []Entry {
	joined := make([]Entry, 0, len(entries))
	for _, sets := range c.settleAll(groupByID(entries)) {
		for i, set := range sets {
			name := set.longest.ID
			if i > 0 {
				name = longName(set.all[0].Session)
			}
			entry := c.entryOf(name, set)
			entry.rules = c.Projects
			joined = append(joined, entry)
		}
	}
	return joined
}

func groupByID(entries []Entry) [][]Entry {
	groups := make([][]Entry, 0, len(entries))
	places := make(map[string]int, len(entries))
	for i, entry := range entries {
		if place, isKnown := places[entry.ID]; isKnown {
			groups[place] = append(groups[place], entry)
			continue
		}
		places[entry.ID] = len(groups)
		groups = append(groups, entries[i:i+1:i+1])
	}
	return groups
}

// settleAll leaves all logs apart if a store stalls: a session shown twice is better than none.
func (c *Catalog) settleAll(groups [][]Entry) [][]copySet[Entry] {
	if slices.ContainsFunc(groups, func(entries []Entry) bool { return len(entries) > 1 }) {
		settled, err := await(&c.comparing, func(progress func()) ([][]copySet[Entry], error) {
			return parallel.Map(groups, func(entries []Entry) ([]copySet[Entry], error) {
				defer progress()
				return settleForms(entries), nil
			})
		})
		if err == nil {
			return settled
		}
	}
	apart := make([][]copySet[Entry], len(groups))
	for i, entries := range groups {
		apart[i] = copySets(entries, func(Entry, Entry) transcript.Relation { return transcript.Different })
	}
	return apart
}

// settle returns the sessions that the logs of one id make. The first is to have the id.
func settle(entries []Entry) []copySet[Entry] {
	isLive := func(entry Entry) bool { return entry.Source.isLive }
	isKept := func(entry Entry) bool { return !entry.Source.isLive }
	live := slices.DeleteFunc(slices.Clone(entries), isKept)
	kept := slices.DeleteFunc(slices.Clone(entries), isLive)
	sets := copySets(slices.Concat(live, kept), compareEntries)
	slices.SortFunc(sets, func(a, b copySet[Entry]) int {
		byTime := cmp.Compare(newestRecord(b.longest), newestRecord(a.longest))
		return cmp.Or(byTime, strings.Compare(a.longest.Location(), b.longest.Location()))
	})
	return sets
}

func compareEntries(ours, theirs Entry) transcript.Relation {
	if ours.Source.Kind.Name != theirs.Source.Kind.Name {
		return transcript.Different
	}
	return compare(ours.Session, theirs.Session)
}

// entryOf keeps a session merged once it has been, even if only one copy is left.
func (c *Catalog) entryOf(name string, set copySet[Entry]) Entry {
	entry := set.longest
	entry.Name = name
	key := [2]string{entry.Source.Kind.Name, name}
	known, wasMerged := c.merged.Load(key)
	if len(set.all) == 1 && !wasMerged {
		return entry
	}
	sessions := make([]*store.Session, len(set.all))
	for i, one := range set.all {
		sessions[i] = one.Session
	}
	if !wasMerged {
		known, _ = c.merged.LoadOrStore(key, merge(sessions))
	}
	entry.merged = known.(*merged)
	entry.merged.set(sessions)
	entry.Session = &entry.merged.session
	return entry
}

// newestRecord is 0 for a log with no times, however new its file is.
func newestRecord(entry Entry) event.Time {
	log, err := entry.Current()
	if err != nil {
		return 0
	}
	last, _ := log.LastTime()
	if last == 0 && log.IsCompressed() {
		return Describe(entry).Info.UpdatedAt
	}
	return last
}

func longName(session *store.Session) string { return withHash(session.ID, session.Location()) }

// answersTo reports whether name is the entry's, or the long name of any of its copies.
func (e Entry) answersTo(name string) bool {
	copies := []*store.Session{e.Session}
	if e.merged != nil {
		copies = e.merged.all()
	}
	return e.Name == name || slices.ContainsFunc(copies, func(one *store.Session) bool { return longName(one) == name })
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
