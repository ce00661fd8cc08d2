package markdown

import (
	"cmp"
	"strconv"

	"github.com/dustin/go-humanize"

	"acpfs/internal/base/jsonv"
	"acpfs/internal/event"
)

// blockKind is what the next block needs to know of the one before it.
type blockKind uint8

const (
	lastOther blockKind = iota
	lastUser
	lastAssistant
	lastChatLine
)

// blocks writes one block after another.
type blocks struct {
	writer
	Layout
	last blockKind
	// noticed holds the notices with an id since the last prompt.
	noticed map[string]bool
	// lastPlan is the last long text that a chat has put to the person.
	lastPlan jsonv.Text
}

func (b *blocks) time(at event.Time, layout string) {
	switch {
	case b.measuring:
		b.bound += len(" · ") + len(layout)
	case at != 0:
		b.out = append(b.out, " · "...)
		b.out = at.UTC().AppendFormat(b.out, layout)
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
	b.last = lastAssistant
}

// endOtherBlock leaves a speaker's heading in force, so that a later call does not stand under it.
func (b *blocks) endOtherBlock() {
	if b.last != lastUser {
		b.last = lastOther
	}
}

// block writes any item that is not part of a tool call.
func (b *blocks) block(it *Item) {
	switch it.Kind {
	case event.Prompt, event.Message:
		b.put("\n## ")
		b.speaker(&it.Event)
		b.time(it.At, dateAndClock)
		b.remark(jsonv.Text(it.Arrival))
		b.remark(it.Detail)
		b.put("\n")
		b.wordsInFull(it.Detail)
		if it.IsRepeat {
			b.put("\n*(The words are above.)*\n")
		} else {
			b.message(it, typedProse)
		}
		b.last = lastUser
		clear(b.noticed)
	case event.Answer, event.Thought:
		if b.last != lastAssistant && b.last != lastChatLine {
			b.assistantHeading(it.At)
		}
		if it.Kind == event.Thought {
			b.message(it, thoughtProse)
		} else {
			b.message(it, plainProse)
		}
		b.last = lastAssistant
	case event.Plan:
		b.put("\n### Plan")
		b.time(it.At, clock)
		b.put("\n")
		b.tooLarge(it.Position, it.TooLarge)
		b.steps(it.Steps)
		b.endOtherBlock()
	case event.Notice:
		b.notice(it)
	}
}

func (b *blocks) speaker(e *event.Event) {
	if e.Kind == event.Prompt {
		b.put("User")
		return
	}
	b.put("From ")
	b.span(cmp.Or(e.Title, "unknown"))
}

func (b *blocks) message(it *Item, style proseStyle) {
	b.tooLarge(it.Position, it.TooLarge)
	b.prose(it.Text, style)
	b.attachments(it.Attachments)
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

func (b *blocks) attachments(attachments []event.Attachment) {
	for _, attachment := range attachments {
		if attachment.IsDocument {
			b.put("\n[Document")
		} else {
			b.put("\n[Image")
		}
		separator := ": "
		size := ""
		if attachment.Bytes > 0 {
			size = humanize.IBytes(uint64(attachment.Bytes))
		}
		for _, fact := range []jsonv.Text{attachment.Name, attachment.Type, jsonv.Text(size)} {
			if fact != "" {
				b.put(separator)
				b.words(fact)
				separator = ", "
			}
		}
		b.put("]")
		if attachment.File != "" {
			b.put(" `", attachment.File, "`")
		}
		b.put("\n")
	}
}

func (b *blocks) steps(steps []event.Step) {
	var list []jsonv.Text
	for _, step := range steps {
		box := jsonv.Text("- [ ] ")
		var state jsonv.Text
		switch step.Status {
		case event.Completed:
			box = "- [x] "
		case event.Running:
			state = " *(in progress)*"
		}
		list = append(list, box+step.Text+state)
	}
	if list != nil {
		b.prose(jsonv.Join(list...), plainProse)
	}
}

// name writes a title and its subject, and reports whether the subject was cut.
func (b *blocks) name(title, subject jsonv.Text) (cut bool) {
	b.words(title)
	if subject == "" {
		return false
	}
	b.put(" ")
	return b.span(subject)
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
