package transcript

import (
	"slices"

	"acpfs/internal/base/cache"
	"acpfs/internal/event"
	"acpfs/internal/log/ndjson"
)

// NeedsSpool reports whether the log has archives that are not in a spool yet. Any read of
// them would decode them into one, unless it goes through Streamed.
func (t *Transcript) NeedsSpool() bool {
	return slices.ContainsFunc(t.view.Segments, (*ndjson.Segment).NeedsSpool)
}

// Streamed returns the transcript for one forward pass, by one goroutine, until done is
// called. Its Blocks and Records decode each archive once as they go, with no spool. During
// the pass any span within a look-back's reach can be read again for nothing. The log's
// end, and so its sections and pages, take the transcript itself, or StreamSections.
func (t *Transcript) Streamed() (streamed *Transcript, done func()) {
	if t.whole != nil || !t.NeedsSpool() {
		return t, func() {}
	}
	streamed = new(*t)
	streamed.whole = t
	streamed.view, done = t.view.Streamed()
	return streamed, done
}

// HasArchive reports whether any segment is in an archive, spooled or not.
func (t *Transcript) HasArchive() bool { return t.afterArchives() != Place{} }

// Archived returns the part of the transcript up to the end of its last archive.
func (t *Transcript) Archived() Span { return Span{From: t.All().From, To: t.clamp(t.afterArchives())} }

// afterArchives returns the place from which no segment is in an archive.
func (t *Transcript) afterArchives() Place {
	for i, segment := range slices.Backward(t.view.Segments) {
		if segment.IsArchive() {
			return Place{Segment: i + 1}
		}
	}
	return Place{}
}

// archivesMemo is for what is worked out from the segments up to the last archive.
func (t *Transcript) archivesMemo() cache.Memo {
	if t.afterArchives() == t.view.All().To {
		return t.Current()
	}
	return t.Lasting()
}

// ArchivedAt returns the time of the last archive's file, or 0 if the log has none.
func (t *Transcript) ArchivedAt() (event.Time, error) {
	if !t.HasArchive() {
		return 0, nil
	}
	segment := t.view.Segments[t.afterArchives().Segment-1]
	modified, err := segment.Modified()
	if err != nil {
		return 0, &ndjson.UnreadableError{Path: segment.Storage.Path(), Cause: err}
	}
	return event.Time(modified.UnixMilli()), nil
}
