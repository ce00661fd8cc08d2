package markdown

import (
	"cmp"
	"strconv"
	"strings"

	"acpfs/internal/base/jsonv"
	"acpfs/internal/event"
)

// call is a tool call with its updates folded in.
type call struct {
	Item
	output []jsonv.Text
	// started is set if the call's start is among the events, not only its updates.
	started bool
	// startFound is set if a look-back found that start.
	startFound bool
	// subjectShown is set if an earlier block shows the subject in full.
	subjectShown bool
	// stubs are the updates that were too large. The start's own is in Item.
	stubs []Item
	// sideFileAt is the record whose output is saved in a side file, or 0.
	sideFileAt event.Position
	// bodyAt is the record that has the Body.
	bodyAt event.Position
}

func newCall(first *Item) *call {
	c := &call{started: first.Kind == event.Call}
	c.Position = first.Position
	c.At = first.At
	if c.started {
		c.TooLarge = first.TooLarge
	}
	c.fold(first)
	return c
}

// fold applies a newer item: what it has replaces, and what it lacks is kept.
func (c *call) fold(it *Item) {
	c.Title = cmp.Or(it.Title, c.Title)
	c.Subject = cmp.Or(it.Subject, c.Subject)
	c.Detail = cmp.Or(it.Detail, c.Detail)
	c.Status = cmp.Or(it.Status, c.Status)
	c.Exit = cmp.Or(it.Exit, c.Exit)
	c.Trajectory = cmp.Or(it.Trajectory, c.Trajectory)
	if it.Title != "" {
		c.IsCommand = it.IsCommand
	}
	if it.Body != "" || it.Steps != nil {
		c.Body = it.Body
		c.bodyAt = it.Position
		c.BodyStyle = it.BodyStyle
		c.Steps = it.Steps
		c.AsksPerson = it.AsksPerson
	}
	if it.Diffs != nil {
		c.Diffs = it.Diffs
	}
	if it.Process != "" {
		c.Process = it.Process
		c.HasOutput = it.HasOutput
	}
	switch it.Change {
	case event.ReplaceOutput:
		c.output = append(c.output[:0], it.Text)
		c.Style = it.Style
		c.IsReport = it.IsReport
		c.Attachments = it.Attachments
	case event.AppendOutput:
		c.output = append(c.output, it.Text)
	}
	if it.TooLarge > 0 && it.Kind == event.Update {
		c.stubs = append(c.stubs, Item{Position: it.Position, TooLarge: it.TooLarge})
	}
	if it.SideFile != "" {
		c.sideFileAt = it.Position
	}
}

func isCallOrUpdate(e *event.Event) bool { return e.Kind == event.Call || e.Kind == event.Update }

func hasFailed(e *event.Event) bool { return e.Status == event.Failed || e.Exit.Code != 0 }

func hasName(e *event.Event) bool { return e.Title != "" || e.Subject != "" }

func hasInput(e *event.Event) bool { return e.Detail != "" || e.Body != "" || e.Steps != nil }

func hasResult(e *event.Event) bool {
	hasContent := e.Text != "" || e.Attachments != nil || e.Diffs != nil
	hasLink := e.Process != "" || e.Trajectory.ID != "" || e.SideFile != ""
	return hasContent || hasLink || e.Exit.Known
}

// call writes a whole call, or the result of one that started earlier.
func (b *blocks) call(c *call) {
	if b.Chat {
		b.chatLine(c)
		return
	}
	b.callHeading(c, "called on an older page")
	b.input(c)
	b.result(c)
}

func (b *blocks) callHeading(c *call, whereCalled jsonv.Text) {
	if c.started && b.last == lastUser {
		b.assistantHeading(c.At)
	}
	b.put("\n### ")
	if !c.started {
		b.put("Result of ")
	}
	cut := b.name(c.title(), c.Subject)
	b.time(c.At, clock)
	if c.startFound {
		b.remark(whereCalled)
	}
	b.put("\n")
	b.tooLarge(c.Position, c.TooLarge)
	if c.started {
		b.wordsInFull(c.Title)
	}
	if cut && !c.subjectShown {
		b.subjectInFull(&c.Event)
	}
	b.endOtherBlock()
}

func (c *call) title() jsonv.Text {
	if c.started {
		return cmp.Or(c.Title, "Tool")
	}
	return cmp.Or(c.Title, "a call")
}

func (b *blocks) subjectInFull(e *event.Event) {
	if e.IsCommand {
		b.text(event.Shell, e.Subject)
	} else {
		b.text(event.Output, e.Subject)
	}
}

func (b *blocks) input(c *call) {
	if c.Detail != "" {
		b.prose(c.Detail, plainProse)
	}
	b.body(&c.Event)
}

func (b *blocks) body(e *event.Event) {
	b.text(e.BodyStyle, e.Body)
	b.steps(e.Steps)
}

func (b *blocks) result(c *call) {
	b.nonSuccess(&c.Event)
	b.backgroundStart(&c.Event)
	b.trajectory(c.Trajectory)
	b.stubs(c)
	b.preview(c.sideFileAt)
	b.text(c.Style, concat(c.output))
	b.attachments(c.Attachments)
	b.diffs(c.Subject, c.Diffs)
}

func (b *blocks) stubs(c *call) {
	for _, stub := range c.stubs {
		b.tooLarge(stub.Position, stub.TooLarge)
	}
}

func concat(texts []jsonv.Text) jsonv.Text {
	if len(texts) == 1 {
		return texts[0]
	}
	size := 0
	for _, text := range texts {
		size += len(text)
	}
	var joined strings.Builder
	joined.Grow(size)
	for _, text := range texts {
		joined.WriteString(string(text))
	}
	return jsonv.Text(joined.String())
}

// nonSuccess writes nothing for a call that succeeded or still runs.
func (b *blocks) nonSuccess(e *event.Event) {
	switch {
	case e.Exit.Code != 0:
		b.put("\n**Failed:** exit ", strconv.FormatInt(e.Exit.Code, 10), "\n")
	case e.Status == event.Failed:
		b.put("\n**Failed**\n")
	case e.Status == event.Unrecorded:
		b.put("\n*(result not recorded)*\n")
	}
}

func (b *blocks) backgroundStart(e *event.Event) {
	if e.Process != "" {
		b.put("\nStarted in the background")
		b.processPath(e)
		b.put("\n")
	}
}

func (b *blocks) preview(position event.Position) {
	if position != 0 {
		b.put("\n**Saved apart:** in full at ")
		b.recordPath(position)
		b.put(". A preview:\n")
	}
}
