package markdown

import (
	"acpfs/internal/base/jsonv"
	"acpfs/internal/base/linediff"
	"acpfs/internal/event"
)

// chatLine writes a call as one line. Under it goes what is part of the conversation: a
// question or plan for the person, or what a subagent concluded.
func (b *blocks) chatLine(c *call) {
	if !c.started && !hasFailed(&c.Event) && !c.AsksPerson && !c.IsReport {
		return
	}
	if b.last == lastUser {
		b.assistantHeading(c.At)
	}
	if b.last != lastChatLine {
		b.put("\n")
	}
	b.put("- ")
	if !c.started {
		b.put("Result of ")
	}
	b.name(c.title(), b.brief(c.Subject, c.IsCommand))
	if hasFailed(&c.Event) {
		b.put(" **failed**")
	}
	if c.Status == event.Unrecorded {
		b.put(" *(result not recorded)*")
	}
	b.put("\n")
	b.last = lastChatLine
	if !c.AsksPerson && !c.IsReport {
		return
	}
	b.tooLarge(c.Position, c.TooLarge)
	b.stubs(c)
	if c.AsksPerson {
		b.question(c.BodyStyle, c.Body, c.bodyAt)
	}
	if c.IsReport {
		b.preview(c.sideFileAt)
		b.prose(concat(c.output), reportProse)
	}
	b.last = lastAssistant
}

// question writes a text that the person answers. An agent hands in its whole plan again after
// each objection, so a long text that is much like the last one shows only as its changes.
func (b *blocks) question(style event.Style, text jsonv.Text, position event.Position) {
	const longText = 1 << 10
	start := len(b.out)
	b.text(style, text)
	if b.measuring || len(text) < longText {
		return
	}
	earlier := b.lastPlan
	b.lastPlan = text
	if earlier == "" {
		return
	}
	revised := blocks{Layout: b.Layout}
	revised.revision(earlier, text, position)
	if inFull := len(b.out) - start; len(revised.out) < inFull*2/3 {
		b.out = append(b.out[:start], revised.out...)
	}
}

func (b *blocks) revision(earlier, text jsonv.Text, position event.Position) {
	if text.Is(earlier.Plain()) {
		b.put("\n*(The same as above.)*\n")
		return
	}
	b.put("\n**Revised:** in full at ")
	b.recordPath(position)
	b.put(". The changes:\n")
	b.code(event.Patch, linediff.Excerpt(earlier.Plain(), text.Plain()))
}
