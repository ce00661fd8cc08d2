package markdown

import (
	"slices"
	"strconv"

	"acpfs/internal/base/jsonv"
	"acpfs/internal/event"
)

// Outline returns a page's entry in outline.md: its name and times, with its prompts,
// failures, compactions, agents, commits and pull requests.
func (l Layout) Outline(name string, f *Folded) []byte {
	b := blocks{Layout: l}
	b.put("\n## `", l.Dir, "pages/", name, "`")
	b.period(f)
	b.put("\n\n")
	f.joinEarlyResults()
	background := backgroundScripts{}
	for _, e := range f.entries {
		switch {
		case e.call != nil:
			b.outlineGitWork(&e.Item, background.scriptOf(e.call), e.output...)
			b.outlineCall(e.call)
		case e.item.IsRepeat:
			b.outlineLine(e.item.At, speechLabel(&e.item.Event), "("+e.item.Detail+")", "")
		case e.item.Kind.IsSpeech():
			b.outlineLine(e.item.At, speechLabel(&e.item.Event), e.item.Text, "")
		case e.item.Kind == event.Notice && e.item.Title != "":
			b.outlineNotice(e.item)
			if hasScriptAndOutput(&e.item.Event) {
				b.outlineGitWork(e.item, e.item.Subject, e.item.Text)
			}
		}
	}
	if slices.ContainsFunc(f.entries, isUnrecordedCall) { // or the lack of failures would read as success
		b.put("- *(results of calls not recorded)*\n")
	}
	if b.out[len(b.out)-2] == '\n' {
		return b.out[:len(b.out)-1]
	}
	return b.out
}

func isUnrecordedCall(e entry) bool { return e.call != nil && e.Status == event.Unrecorded }

// OutlineWants reports whether a look-back could change the outline.
func (f *Folded) OutlineWants() bool {
	for _, c := range f.orphans {
		if hasFailed(&c.Event) || c.Trajectory.ID != "" || c.mayAnnounceGitWork() {
			return true
		}
	}
	return false
}

// speechLabel says who spoke, and how the words arrived.
func speechLabel(e *event.Event) string {
	var b blocks
	b.put("**")
	b.speaker(e)
	b.put(":**")
	if e.Arrival != event.AsTurn {
		b.put(" *(", string(e.Arrival), ")*")
	}
	return string(b.out)
}

func (b *blocks) outlineNotice(it *Item) {
	switch {
	case it.Topic == event.ProcessEnd && it.Status == event.Failed:
		b.outlineLine(it.At, "Failed:", it.Title, it.Subject)
	case it.Topic == event.Error:
		b.outlineLine(it.At, "Error:", jsonv.Join(it.Detail, it.Text), "")
	case showsInOutline(it.Topic):
		b.outlineLine(it.At, "", it.Title, it.Subject)
	case it.StartsAgent:
		b.outlineCall(&call{Item: *it})
	}
}

func showsInOutline(topic event.Topic) bool {
	switch topic {
	case event.Compaction, event.Rewind, event.Damage, event.Interrupt, event.UserCommand:
		return true
	}
	return false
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

func (b *blocks) startOutlineLine(at event.Time) {
	b.put("- ")
	if at != 0 {
		b.put(at.UTC().Format(clock), " ")
	}
}

func (b *blocks) outlineLine(at event.Time, label string, title, subject jsonv.Text) {
	b.startOutlineLine(at)
	if label != "" {
		b.put(label, " ")
	}
	b.name(title, b.brief(subject, true))
	b.put("\n")
}

// Words returns plain text as nothing but text, for one line of any Markdown file.
func Words(plain string) string {
	var w writer
	w.words(jsonv.Escape(plain))
	return string(w.out)
}
