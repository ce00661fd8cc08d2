package markdown

import (
	"slices"

	"acpfs/internal/event"
)

// A client may log a result just before its call. An update is taken for such an early
// result if no older start of its call is found, and only calls lie between it and the
// start. The two are measured apart, which bounds the one block that they make.

// takeEarlyResult folds in the updates that came before the call's start.
func (c *call) takeEarlyResult(early *call) {
	failed := c.Status == event.Failed
	c.fold(&early.Item)
	if failed {
		c.Status = event.Failed
	}
	c.output = early.output
	c.Style = early.Style
	c.Attachments = early.Attachments
	c.stubs = append(c.stubs, early.stubs...)
	c.sideFileAt = early.sideFileAt
}

// lacksResult reports whether an early result would replace nothing.
func (c *call) lacksResult() bool {
	hasOutput := slices.ContainsFunc(c.output, isNotEmpty)
	return !hasOutput && c.sideFileAt == 0 && !hasResult(&c.Event)
}

// joinEarlyResults moves early results to their calls. It must follow any look-back.
func (f *Folded) joinEarlyResults() {
	waiting := map[event.CallKey]int{} // the entries of results with no start
	for i, e := range f.entries {
		switch {
		case e.call == nil:
			clear(waiting)
		case e.started:
			early, found := waiting[e.key]
			delete(waiting, e.key)
			if found && e.lacksResult() && f.entries[early].turn == e.turn {
				e.takeEarlyResult(f.entries[early].call)
				f.entries[early] = entry{}
			}
		case !e.startFound:
			waiting[e.key] = i
		}
	}
	f.entries = slices.DeleteFunc(f.entries, func(e entry) bool { return e.call == nil && e.item == nil })
}

// releaseEarly writes the results whose calls have not come.
func (s *Stream) releaseEarly() {
	for _, c := range s.early {
		if c.mayBeEarly && c.Status.Ended() {
			s.finish(c)
		}
		c.mayBeEarly = false
	}
	s.early = s.early[:0]
}
