package acpmux

import (
	"slices"

	"acpfs/internal/jsonv"
	"acpfs/internal/store"
	"acpfs/internal/transcript"
)

var _ store.Wrapper = (*session)(nil)

// takeovers are the events with which the daemon takes over or mirrors a chat that another
// program began. It then copies only part of that chat.
var takeovers = []jsonv.Text{"adopted", "watch_started", "native_history"}

// IsComplete implements store.Wrapper.
func (s *session) IsComplete() bool {
	t, err := s.own()
	if err != nil || s.metadata().isWatching || s.lacksSegments() {
		return false
	}
	isFirst := true
	for record, err := range t.End(transcript.Scan{Direction: transcript.Forward}) {
		if err != nil {
			return false
		}
		lacksStart := isFirst && record.Position > 1
		if lacksStart || slices.Contains(takeovers, record.Native.Kind) {
			return false
		}
		if record.Native.Kind == "user_message" {
			return true
		}
		isFirst = false
	}
	return false
}

// lacksSegments reports a gap in the numbers of events/.
func (s *session) lacksSegments() bool {
	entries, err := store.Optional(s.store.root.ReadDir(s.dir + "/events"))
	var previous uint64
	for _, entry := range entries {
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
