package markdown

import (
	"strconv"

	"acpfs/internal/event"
	"acpfs/internal/jsonv"
)

// A line of a page is made of these Labels, times, numbers, the Layout's Dir, and the texts
// of AppendTexts. That is what lets a search rule out a page without rendering it, so
// storetest checks it on every sample.

// Labels is all that the layout writes inside a page's lines, apart from its header and footer.
var Labels = []string{
	"`", " · ", "…", "[", "]", ", ", ": `",
	"## User", "## Assistant", "## From", "unknown", "*Thinking:*",
	"### Plan", "- [ ]", "- [x]", "*(in progress)*",
	"### Tool", "- Tool", "### Result of", "- Result of", "Result of a call", "called on an older page",
	"**Failed**", "**Failed:** exit", "**failed**", ", exit", "Completed", "Killed", "Lost with the agent", "Ended",
	"*(result not recorded)*",
	"In the background", "Started in the background", "`processes/by-id/", "/info.json`", "/output`",
	"Trajectory: `trajectories/", "Trajectories: `trajectories/", "/latest.md`", "/`",
	"**Too large:**", "**Saved apart:** in full at", ", in full at", "records/", ".md`", ".json`", "As logged:",
	"Its head and tail:", "A preview:", "left out …]", "B", "KiB", "MiB", "GiB", "TiB",
	"[Image:", "[Image]", "[Document:", "[Document]", ".png`", ".jpg`", ".gif`", ".webp`",
	"### Edit", "### Write", "Deleted.", "Renamed to", "@@", `\ No newline at end of file`,
	"```text", "```sh", "```diff", "---",
}

// Margins is the characters that the layout may put before a line of logged text.
const Margins = " >#+-"

// AppendTexts appends each text of an event that a page may show.
func AppendTexts(texts []jsonv.Text, e *event.Event) []jsonv.Text {
	texts = append(texts, e.Text)
	if e.Streamed && e.Attachments == nil {
		return texts
	}
	texts = append(texts, e.Subject, e.Body, e.Title, e.Verb, e.Detail, OnOneLine(e.Title, e.Verb), OnOneLine(e.Detail))
	texts = append(texts, jsonv.Text(e.Arrival), jsonv.Text(e.Style), jsonv.Text(e.BodyStyle))
	texts = append(texts, jsonv.Text(e.Process), jsonv.Text(e.Trajectory.ID))
	if e.Kind == event.Notice {
		texts = append(texts, jsonv.Text(e.Status))
	}
	if e.Exit.Known {
		texts = append(texts, jsonv.Text(strconv.FormatInt(e.Exit.Code, 10)))
	}
	for _, attachment := range e.Attachments {
		texts = append(texts, OnOneLine(attachment.Name), OnOneLine(attachment.Type))
	}
	for _, step := range e.Steps {
		texts = append(texts, step.Text)
	}
	for i := range e.Diffs {
		d := &e.Diffs[i]
		texts = append(texts, d.Path, d.MovedTo, d.Unified, d.Old, d.New)
	}
	return texts
}

// OnOneLine returns texts as a heading has them, one after another.
func OnOneLine(texts ...jsonv.Text) jsonv.Text {
	var line jsonv.Text
	for _, text := range texts {
		if !isPlainWords(text) {
			text = jsonv.Escape(asWords(text))
		}
		if line != "" && text != "" {
			line += " "
		}
		line += text
	}
	return line
}
