package acpmux

import (
	"slices"

	"acpfs/internal/store"
)

// takeovers are the events with which the daemon takes over or mirrors a chat that another
// program began. It then copies only part of that chat.
var takeovers = []string{"adopted", "watch_started", "native_history"}

// IsComplete is false of a lone file, which may be one segment of many.
func (s *session) IsComplete() bool {
	t, err := s.own()
	if err != nil || s.lone != nil || s.metadata().isWatching || s.hasLostText() {
		return false
	}
	has, err := store.Described(t, readHasStart)
	if err != nil || !has {
		return false
	}
	found, err := store.Gather(t, &takeoverFacts)
	return err == nil && len(found) == 0
}

// hasStart is set if a log's first record is the first that the daemon wrote.
type hasStart bool

func readHasStart(t *store.Snapshot) (hasStart, error) {
	for record, err := range t.Head() {
		return err == nil && record.Position == 1, err
	}
	return false, nil
}

// takeover is the kind of a record that is one of takeovers.
type takeover string

var takeoverFacts = store.Extractor[takeover]{Hints: store.Hints(takeovers...), Extract: extractTakeover}

func extractTakeover(found []takeover, r *store.Record, _ store.Context) []takeover {
	readEnvelope(r)
	if !slices.Contains(takeovers, string(r.Native.Kind)) {
		return found
	}
	return append(found, takeover(r.Native.Kind.Clone()))
}

// compactedName is the file that a compaction leaves in events/.
const compactedName = "compacted.json"

// hasLostText reports a loss in events/, or in what was archived from there.
func (s *session) hasLostText() bool {
	entries, err := store.Optional(s.store.root.ReadDir(s.dir + "/events"))
	names := make([]string, len(entries))
	for i, entry := range entries {
		names[i] = entry.Name
	}
	if err != nil || showLoss(names) {
		return true
	}
	archived, err := s.readArchive()
	return err != nil || archived != nil && showLoss(archived.names)
}

// showLoss reports whether the sorted names of a log's files have a gap in their numbers, or
// tell of a compaction, which cuts long texts short.
func showLoss(names []string) bool {
	var previous uint64
	for _, name := range names {
		if name == compactedName {
			return true
		}
		number, form := parseSegmentName(name)
		if form == notSegment {
			continue
		}
		if number > previous+1 {
			return true
		}
		previous = number
	}
	return false
}
