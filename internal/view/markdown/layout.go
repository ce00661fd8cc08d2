// Package markdown writes events as text that reads well raw and in a preview.
//
// Heading levels 1 to 3 are acpfs's own. No logged text can pass for one of them,
// close its code block, drive a terminal, or make a preview load anything.
//
// The blocks are laid out once, in blocks.go, call.go and notice.go. AppendPage folds a range
// of events into them, Stream writes them as events arrive, and Measure bounds them.
package markdown

import (
	"slices"

	"acpfs/internal/event"
)

// Layout says what to show, and where the files lie that the text refers to.
type Layout struct {
	// Dir is the transcript's directory, relative to its session's.
	Dir string
	// Chat shows prompts and answers, and one line for each tool call.
	Chat bool
	// Cwd, if the file's header gives it, is left out of those lines.
	Cwd string
}

// Item is an event with what the layout needs of its record.
type Item struct {
	event.Event
	Position event.Position
	At       event.Time
	// TooLarge is the record's size, on the first item of a stub.
	TooLarge int64
}

// isPlainChunk reports whether the item is only some text of a streamed message.
func (it *Item) isPlainChunk() bool { return it.Streamed && it.TooLarge == 0 && it.Attachments == nil }

// AppendItems appends a record's events that are the transcript's own, not a subagent's.
func AppendItems(items []Item, record *event.Record) []Item {
	for i := range record.Events {
		if record.Events[i].Owner == "" {
			items = slices.Grow(items, 1)[:len(items)+1]
			it := &items[len(items)-1] // filled in place, as an item is large
			it.Event = record.Events[i]
			it.Position = record.Position
			it.At = record.At
			it.TooLarge = 0
		}
	}
	return items
}

// Shows reports whether an event puts anything on a page.
func (l Layout) Shows(e *event.Event) bool {
	if e.Owner != "" || e.Kind == event.TurnStart || e.Kind == event.TurnEnd {
		return false
	}
	if l.Chat {
		return showsInChat(e)
	}
	return e.Kind != event.Update || changesCall(e)
}

func showsInChat(e *event.Event) bool {
	switch e.Kind {
	case event.Update:
		return hasName(e) || hasFailed(e) || e.AsksPerson || e.IsReport
	case event.Notice:
		return e.AsksPerson || e.Title != "" && e.Topic != event.Permission && e.Topic != event.ProcessStart
	case event.Thought, event.Plan:
		return false
	}
	return true
}

// changesCall reports whether an update has anything for its call's block.
func changesCall(e *event.Event) bool {
	return hasInput(e) || hasResult(e) || hasName(e) || e.Change == event.ReplaceOutput || e.Status.Ended()
}

// Keep returns a copy of an item that outlives its line, with only what the layout shows.
func (l Layout) Keep(it *Item) *Item {
	kept := *it
	switch {
	case !l.Shows(&it.Event):
		kept.Event = event.Event{Kind: it.Kind, ID: it.ID, Streamed: it.Streamed, Resets: it.Resets}
	case l.Chat && isCallOrUpdate(&it.Event):
		kept.Event = event.Event{
			Kind:    it.Kind,
			ID:      it.ID,
			Title:   it.Title,
			Subject: it.Subject.Head(keptSubjectLimit),
			Status:  it.Status,
			Exit:    it.Exit,

			IsCommand: it.IsCommand,
		}
		if it.AsksPerson {
			kept.AsksPerson, kept.Body, kept.BodyStyle = true, it.Body, it.BodyStyle
		}
		if it.IsReport {
			kept.IsReport, kept.Text, kept.Change, kept.SideFile = true, it.Text, it.Change, it.SideFile
		}
	}
	kept.Diffs = patched(kept.Diffs)
	kept.Detach()
	return &kept
}
