package transcript

import (
	"iter"
	"slices"

	"acpfs/internal/cache"
	"acpfs/internal/event"
	"acpfs/internal/ndjson"
	"acpfs/internal/needle"
)

// NeedsSpool reports whether the log has archives that are not in a spool yet. Any read of
// them would decode them into one, unless it goes through Streamed.
func (t *Transcript) NeedsSpool() bool {
	return slices.ContainsFunc(t.view.Segments, (*ndjson.Segment).NeedsSpool)
}

// Streamed returns the transcript for one forward pass, by one goroutine, until done is
// called. Its Blocks and Records decode each archive once as they go, with no spool. During
// the pass any span within a look-back's reach can be read again for nothing. Nothing else
// is for it: sections, pages and the log's end take the transcript itself.
func (t *Transcript) Streamed() (streamed *Transcript, done func()) {
	if t.whole != nil || !t.NeedsSpool() {
		return t, func() {}
	}
	view, done := t.view.Streamed()
	return &Transcript{
		Shape: t.Shape, engine: t.engine, view: view, within: t.within, whole: t,
		tables: t.tables, rendered: t.rendered, title: t.title, sides: t.sides,
	}, done
}

// HasArchive reports whether any segment is in an archive, spooled or not.
func (t *Transcript) HasArchive() bool { return t.afterArchives() != Place{} }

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

// blocks is View.Blocks. A search or a check wants a session's own lines, and then those of
// the agents among them. Looking for agents would decode an archive a second time, so a
// whole streamed pass notes if there can be none.
func (t *Transcript) blocks(span Span, direction Direction, maxLine int64) iter.Seq2[Block, error] {
	blocks := t.view.Blocks(span, direction, maxLine)
	if t.whole == nil || t.Format.AgentHints == nil || span != t.All() {
		return blocks
	}
	return func(yield func(Block, error) bool) {
		mayHaveAgents := false
		for block, err := range blocks {
			mayHaveAgents = mayHaveAgents || err != nil || needle.HoldsAny(block.Text, t.Format.AgentHints)
			if !yield(block, err) {
				return
			}
		}
		t.whole.lacksAgents.Store(!mayHaveAgents)
	}
}

// LacksAgents reports whether a pass has shown that no line has one of the format's AgentHints.
func (t *Transcript) LacksAgents() bool { return t.lacksAgents.Load() }
