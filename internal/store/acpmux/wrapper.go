package acpmux

import (
	"slices"

	"acpfs/internal/decode"
	"acpfs/internal/store"
	"acpfs/internal/transcript"
)

var _ store.Wrapper = (*session)(nil)

// takeovers are the events with which the daemon takes over or mirrors a chat that another
// program began. It then copies only part of that chat.
var takeovers = []string{"adopted", "watch_started", "native_history"}

// IsComplete implements store.Wrapper.
func (s *session) IsComplete() bool {
	t, err := s.own()
	if err != nil || s.metadata().isWatching || s.hasLostText() {
		return false
	}
	ran, err := transcript.Described(t, func() (ranAll, error) { return readRanAll(t) })
	return err == nil && bool(ran)
}

// ranAll is set if a log has its start, and the daemon has copied no turn into it.
type ranAll bool

func readRanAll(t *transcript.Transcript) (ranAll, error) {
	first, err := endRecord(t, transcript.Forward)
	if err != nil || first.position != 1 {
		return false, err
	}
	for record, err := range t.Records(transcript.Scan{Span: t.All(), Hints: decode.Hints(takeovers...)}) {
		if err != nil || slices.Contains(takeovers, string(record.Native.Kind)) {
			return false, err
		}
	}
	return true, nil
}

// compactedName is the file that a compaction leaves in events/.
const compactedName = "compacted.json"

// hasLostText reports a gap in the numbers of events/, or a compaction, which cuts long texts short.
func (s *session) hasLostText() bool {
	entries, err := store.Optional(s.store.root.ReadDir(s.dir + "/events"))
	var previous uint64
	for _, entry := range entries {
		if entry.Name == compactedName {
			return true
		}
		number, form := parseSegmentName(entry.Name)
		if form == notSegment {
			continue
		}
		if number > previous+1 {
			return true
		}
		previous = number
	}
	return err != nil
}
