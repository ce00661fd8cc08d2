// Package markdown writes events as text that reads well raw and in a preview.
//
// Heading levels 1 to 3 are acpfs's own. No logged text can pass for one of them,
// close its code block, drive a terminal, or make a preview load anything.
//
// The blocks are laid out once, in this file and call.go. Page folds a range of events
// into them, Stream writes them as events arrive, and Measure bounds them.
package markdown

import (
	"slices"
	"strconv"

	"github.com/dustin/go-humanize"

	"acpfs/internal/event"
	"acpfs/internal/jsonv"
)

// Layout says what to show, and where the files lie that the text refers to.
type Layout struct {
	// Dir is the transcript's directory, relative to its session's.
	Dir string
	// Chat shows prompts and answers, and one line for each tool call.
	Chat bool
}

// Item is an event with what the layout needs of its record.
type Item struct {
	event.Event
	Position event.Position
	At       event.Time
	// TooLarge is the record's size, on the first item of a stub.
	TooLarge int64
}

// AppendItems appends a record's events that are the transcript's own, not a subagent's.
func AppendItems(items []Item, record *event.Record) []Item {
	for i := range record.Events {
		if record.Events[i].Owner == "" {
			items = slices.Grow(items, 1)[:len(items)+1]
			it := &items[len(items)-1] // filled in place, as an item is large
			it.Event, it.Position, it.At, it.TooLarge = record.Events[i], record.Position, record.At, 0
		}
	}
	return items
}

// Shows reports whether an event puts anything on a page.
func (l Layout) Shows(e *event.Event) bool {
	switch {
	case e.Owner != "" || e.Kind == event.TurnStart || e.Kind == event.TurnEnd:
		return false
	case e.Kind == event.Update && l.Chat:
		return e.Title != "" || e.Subject != "" || e.Status == event.Failed
	case e.Kind == event.Update:
		return hasInput(e) || hasResult(e) || e.Title != "" || e.Subject != "" || e.Change == event.ReplaceOutput || e.Status.Ended()
	case l.Chat && e.Kind == event.Notice:
		return e.Title != "" && e.Topic != event.Permission && e.Topic != event.ProcessStart
	}
	return !l.Chat || e.Kind != event.Thought && e.Kind != event.Plan
}

// Keep returns a copy of an item that outlives its line, with only what the layout shows.
func (l Layout) Keep(it *Item) *Item {
	kept := *it
	switch isCall := it.Kind == event.Call || it.Kind == event.Update; {
	case !l.Shows(&it.Event):
		kept.Event = event.Event{Kind: it.Kind, ID: it.ID, Streamed: it.Streamed, Resets: it.Resets}
	case l.Chat && isCall:
		kept.Event = event.Event{Kind: it.Kind, ID: it.ID, Title: it.Title, Subject: it.Subject.Head(16 * spanLimit), Status: it.Status}
	}
	kept.Detach()
	return &kept
}

// last is the kind of block that was written last.
type last uint8

const (
	lastOther last = iota
	lastUser
	lastAssistant
	lastChatLine
)

// blocks writes one block after another.
type blocks struct {
	writer
	Layout
	last last
	// noticed holds the notices with an id since the last prompt.
	noticed map[string]bool
}

func (b *blocks) time(at event.Time, layout string) {
	switch {
	case b.measuring:
		b.bound += len(" · ") + len(layout)
	case at != 0:
		b.out = at.UTC().AppendFormat(append(b.out, " · "...), layout)
	}
}

const (
	dateAndClock = "2006-01-02 15:04:05Z"
	clock        = "15:04:05"
)

func (b *blocks) remark(text jsonv.Text) {
	if text != "" {
		b.put(" · ")
		b.words(text)
	}
}

func (b *blocks) assistantHeading(at event.Time) {
	b.put("\n## Assistant")
	b.time(at, dateAndClock)
	b.put("\n")
}

// block writes any item that is not part of a tool call.
func (b *blocks) block(it *Item) {
	switch it.Kind {
	case event.Prompt:
		b.put("\n## User")
		b.time(it.At, dateAndClock)
		if it.Arrival == event.MidTurn {
			b.remark("mid-turn")
		}
		b.remark(it.Detail)
		b.put("\n")
		b.message(it, "", "")
		b.last = lastUser
		clear(b.noticed)
	case event.Answer, event.Thought:
		if b.last != lastAssistant && b.last != lastChatLine {
			b.assistantHeading(it.At)
		}
		if it.Kind == event.Thought {
			b.message(it, "> ", "*Thinking:*")
		} else {
			b.message(it, "", "")
		}
		b.last = lastAssistant
	case event.Plan:
		b.put("\n### Plan")
		b.time(it.At, clock)
		b.put("\n")
		b.tooLarge(it.Position, it.TooLarge)
		b.steps(it.Steps)
		b.last = lastOther
	case event.Notice:
		b.notice(it)
	}
}

func (b *blocks) message(it *Item, prefix, label string) {
	b.tooLarge(it.Position, it.TooLarge)
	b.prose(it.Text, prefix, label)
	b.images(it.Images)
}

func (b *blocks) recordPath(position event.Position) {
	b.put("`", b.Dir, "records/", strconv.FormatInt(int64(position), 10), ".md`")
}

func (b *blocks) tooLarge(position event.Position, size int64) {
	if size > 0 {
		b.put("\n**Too large:** ", humanize.IBytes(uint64(size)), ", in full at ")
		b.recordPath(position)
		b.put(". Its head and tail:\n")
	}
}

func (b *blocks) images(images []event.Image) {
	for _, image := range images {
		b.put("\n[Image")
		separator := ": "
		size := ""
		if image.Bytes > 0 {
			size = humanize.IBytes(uint64(image.Bytes))
		}
		for _, fact := range []jsonv.Text{image.Name, image.Type, jsonv.Text(size)} {
			if fact != "" {
				b.put(separator)
				b.words(fact)
				separator = ", "
			}
		}
		b.put("]\n")
	}
}

func (b *blocks) steps(steps []event.Step) {
	var list []jsonv.Text
	for _, step := range steps {
		box, state := jsonv.Text("- [ ] "), jsonv.Text("")
		switch step.Status {
		case event.Completed:
			box = "- [x] "
		case event.Running:
			state = " *(in progress)*"
		}
		list = append(list, box+step.Text+state)
	}
	if list != nil {
		b.prose(jsonv.Join(list...), "", "")
	}
}

func (b *blocks) notice(it *Item) {
	if it.ID != "" && !b.measuring {
		key := string(it.Topic) + string(it.ID)
		if b.noticed[key] && it.TooLarge == 0 {
			return
		}
		if b.noticed == nil {
			b.noticed = map[string]bool{}
		}
		b.noticed[key] = true
	}
	cut := false
	if it.Title != "" {
		b.put("\n### ")
		cut = b.name(it.Title, it.Subject)
		if it.Verb != "" {
			b.put(" ")
			b.words(it.Verb)
		}
		b.time(it.At, clock)
		b.remark(it.Detail)
		b.put("\n")
	}
	if b.last = lastOther; it.Topic == event.UserCommand {
		b.last = lastUser
	}
	if b.tooLarge(it.Position, it.TooLarge); b.Chat && it.Topic != event.UserCommand && it.Topic != event.Error {
		return
	}
	if cut {
		b.text(event.Shell, it.Subject)
	}
	b.outcome(&it.Event)
	b.trajectory(it.Trajectory)
	b.text(it.Style, it.Text)
}

// name writes a title and its subject, and reports whether the subject was cut.
func (b *blocks) name(title, subject jsonv.Text) (cut bool) {
	if b.words(title); subject == "" {
		return false
	}
	b.put(" ")
	return b.span(subject)
}

// outcome writes how a process stands, and where to find it.
func (b *blocks) outcome(e *event.Event) {
	if e.Process == "" && !e.Exit.Known {
		return
	}
	b.put("\n")
	switch state := event.ProcessState(e.Status); state {
	case "":
		if e.Process != "" {
			b.put("In the background")
		} else {
			b.put("Ended")
		}
	case event.ProcessExited:
		b.put("Completed")
	case event.ProcessFailed:
		b.put("**Failed**")
	case event.ProcessKilled:
		b.put("Killed")
	case event.ProcessLost:
		b.put("Lost with the agent")
	default:
		b.words(jsonv.Text(state))
	}
	if e.Exit.Known {
		b.put(", exit ", strconv.FormatInt(e.Exit.Code, 10))
	}
	if e.Process != "" {
		b.processPath(e)
	}
	b.put("\n")
}

func (b *blocks) processPath(e *event.Event) {
	file := "info.json"
	if e.HasOutput {
		file = "output"
	}
	b.put(": `processes/by-id/", e.Process, "/", file, "`")
}

func (b *blocks) trajectory(t event.Trajectory) {
	switch {
	case t.IsRun:
		b.put("\nTrajectories: `trajectories/", t.ID, "/`\n")
	case t.ID != "":
		b.put("\nTrajectory: `trajectories/", t.ID, "/latest.md`\n")
	}
}
