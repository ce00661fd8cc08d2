package markdown

import (
	"strings"

	"acpfs/internal/base/jsonv"
	"acpfs/internal/event"
	"acpfs/internal/view/gitwork"
)

// backgroundScripts has the scripts that a page starts in the background, by their process's id.
// A commit with a slow hook is announced in the output of a later call, whose subject is that id.
type backgroundScripts map[string]jsonv.Text

// scriptOf returns the script whose output a call has, or "". Calls come oldest first.
func (s backgroundScripts) scriptOf(c *call) jsonv.Text {
	if !c.IsCommand {
		return s[string(c.Subject)]
	}
	if c.Process != "" {
		s[c.Process] = c.Subject
	}
	return c.Subject
}

// hasScriptAndOutput reports whether a notice has a script as its subject, and the output as its text.
func hasScriptAndOutput(e *event.Event) bool {
	return e.Topic == event.UserCommand || e.Topic == event.ProcessEnd
}

// outlineGitWork lists the commits and pull requests that a script made.
func (b *blocks) outlineGitWork(it *Item, script jsonv.Text, output ...jsonv.Text) {
	if !strings.Contains(string(script), "git") && !strings.Contains(string(script), "gh ") {
		return // which spares most outputs their unescaping
	}
	run := gitwork.Run{Script: script.Plain(), Output: clean(concat(output)), Failed: hasFailed(&it.Event)}
	for _, commit := range run.Commits() {
		b.startOutlineLine(it.At)
		b.put("Commit `", commit.Hash, "` on ")
		b.span(jsonv.Escape(commit.Branch))
		b.put(": ")
		b.words(jsonv.Escape(commit.Subject))
		b.put("\n")
	}
	for _, url := range run.PullRequests() {
		b.outlineLine(it.At, "", "Pull request", jsonv.Escape(url))
	}
}

func (c *call) mayAnnounceGitWork() bool { return gitwork.MayAnnounce(clean(concat(c.output))) }
