package catalog

import (
	"slices"

	"acpfs/internal/store"
)

// Cursor's editor keeps a chat in a database below ~/.config, and exports it to a transcript below
// ~/.cursor. Neither log is the start of the other, yet they are one session. See store.Session.Absorb.

// settleForms is settle for entries of which some may be the exports of others.
func settleForms(entries []Entry) []copySet[Entry] {
	first := slices.IndexFunc(entries, func(entry Entry) bool { return entry.Absorb != nil })
	if first < 0 {
		return settle(entries)
	}
	var originals, exports, strangers []Entry
	for _, entry := range entries {
		switch {
		case entry.Source.Kind.Name != entries[first].Source.Kind.Name:
			strangers = append(strangers, entry)
		case entry.Absorb != nil:
			originals = append(originals, entry)
		default:
			exports = append(exports, entry)
		}
	}
	if exports == nil {
		return settle(entries)
	}
	originalSets, exportSets := settle(originals), settle(exports)
	whole := originalSets[0].longest
	if whole.Session = whole.Absorb(longestFirst(exportSets[0])); whole.Session == nil {
		return slices.Concat(exportSets, originalSets, settle(strangers))
	}
	joined := []copySet[Entry]{{all: []Entry{whole}, longest: whole}}
	return slices.Concat(joined, originalSets[1:], exportSets[1:], settle(strangers))
}

func longestFirst(set copySet[Entry]) []*store.Session {
	sessions := []*store.Session{set.longest.Session}
	for _, entry := range set.all {
		if entry.Session != set.longest.Session {
			sessions = append(sessions, entry.Session)
		}
	}
	return sessions
}
