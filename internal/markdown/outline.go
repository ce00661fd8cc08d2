package markdown

import (
	"strconv"

	"acpfs/internal/event"
	"acpfs/internal/jsonv"
)

// Outline returns a page's entry in outline.md: its name and times, with its prompts,
// failures, compactions and agents.
func (l Layout) Outline(name string, f *Folded) []byte {
	b := blocks{Layout: l}
	b.put("\n## `", l.Dir, "pages/", name, "`")
	b.period(f)
	b.put("\n\n")
	for _, e := range f.entries {
		if c := e.call; c != nil {
			b.outlineCall(c)
			continue
		}
		switch it := e.item; {
		case it.Kind == event.Prompt:
			b.outlineLine(it.At, "**User:**", it.Text, "")
		case it.Kind != event.Notice || it.Title == "":
		case it.Topic == event.ProcessEnd && it.Status == event.Failed:
			b.outlineLine(it.At, "Failed:", it.Title, it.Subject)
		case it.Topic == event.Error:
			b.outlineLine(it.At, "Error:", jsonv.Join(it.Detail, it.Text), "")
		case it.Topic == event.Compaction, it.Topic == event.Rewind, it.Topic == event.Damage, it.Topic == event.Interrupt, it.Topic == event.UserCommand:
			b.outlineLine(it.At, "", it.Title, it.Subject)
		case it.StartsAgent:
			b.outlineCall(&call{Item: *it})
		}
	}
	if b.out[len(b.out)-2] == '\n' {
		return b.out[:len(b.out)-1]
	}
	return b.out
}

func (b *blocks) outlineCall(c *call) {
	switch {
	case c.Exit.Code != 0:
		b.outlineLine(c.At, "Failed, exit "+strconv.FormatInt(c.Exit.Code, 10)+":", c.title(), c.Subject)
	case c.Status == event.Failed:
		b.outlineLine(c.At, "Failed:", c.title(), c.Subject)
	case c.Trajectory.ID != "":
		b.outlineLine(c.At, "`trajectories/"+c.Trajectory.ID+"/`:", c.title(), c.Subject)
	}
}

func (b *blocks) outlineLine(at event.Time, label string, title, subject jsonv.Text) {
	if b.put("- "); at != 0 {
		b.put(at.UTC().Format(clock), " ")
	}
	if label != "" {
		b.put(label, " ")
	}
	b.name(title, subject)
	b.put("\n")
}

// Words returns plain text as nothing but text, for one line of any Markdown file.
func Words(plain string) string {
	var w writer
	w.words(jsonv.Escape(plain))
	return string(w.out)
}
