package markdown

import (
	"slices"
	"strconv"

	"acpfs/internal/event"
	"acpfs/internal/jsonv"
)

// A line of a page is made of these labels, times, numbers, the Layout's Dir, and the texts
// of AppendTexts. That is what lets a search rule out a page without rendering it, so
// storetest checks it on every sample.

// CommonLabels and RareLabels are all that the layout writes inside a page's lines, apart from
// its header and footer. Any page may have a common one.
var CommonLabels = []string{
	"`", " · ", "…", "[", "]", ", ", ": `",
	"## User", "## Assistant", "*Thinking:*",
	"### Tool", "- Tool", "### Result of", "- Result of", "Result of a call", "called on an older page",
	"**failed**", "**Too large:**", ", in full at", "records/", ".md`",
	"Its head and tail:", "left out …]", "B", "KiB", "MiB", "GiB", "TiB",
	"### Edit", "### Write", "@@", `\ No newline at end of file`,
	"```text", "```sh", "```diff", "---",
}

// RareLabels are only on the page of an event for which WithRareLabels has their words.
var RareLabels = []string{
	"## From", "unknown", "### Plan", "- [ ]", "- [x]", "*(in progress)*",
	"**Failed**", "**Failed:** exit", ", exit", "Completed", "Killed", "Lost with the agent", "Ended",
	"*(result not recorded)*",
	"In the background", "Started in the background", "`processes/by-id/", "/info.json`", "/output`",
	"Trajectory: `trajectories/", "Trajectories: `trajectories/", "/latest.md`", "/`",
	"**Saved apart:** in full at", "A preview:", ".json`", "As logged:",
	"[Image:", "[Image]", "[Document:", "[Document]", ".png`", ".jpg`", ".gif`", ".webp`",
	"Deleted.", "Renamed to",
}

// WithRareLabels returns an event as a page shows it, less its long texts, or "" if it brings
// none of RareLabels.
func WithRareLabels(e *event.Event) string {
	if !bringsRareLabels(e) {
		return ""
	}
	it := Item{Event: *e, Position: 1}
	it.Text = ""
	it.Body = ""
	var l Layout
	return string(l.AppendBlocks(nil, l.Fold([]*Item{&it})))
}

func bringsRareLabels(e *event.Event) bool {
	isRareKind := e.Kind == event.Message || e.Kind == event.Plan || e.Kind == event.Notice
	isRareEnd := hasFailed(e) || e.Status == event.Unrecorded
	hasLink := e.Process != "" || e.Trajectory != event.Trajectory{} || e.SideFile != ""
	removesFile := slices.ContainsFunc(e.Diffs, func(d event.Diff) bool { return d.Deleted || d.MovedTo != "" })
	return isRareKind || isRareEnd || hasLink || removesFile || e.Steps != nil || e.Attachments != nil
}

// Margins is the characters that the layout may put before a line of logged text.
const Margins = " >#+-"

// AppendTexts appends each text of an event that a page may show.
func AppendTexts(texts []jsonv.Text, e *event.Event) []jsonv.Text {
	return AppendMinorTexts(append(texts, e.Text, e.Body), e)
}

// AppendMinorTexts appends all but Text and Body, whose lines no other text shares on a page.
func AppendMinorTexts(texts []jsonv.Text, e *event.Event) []jsonv.Text {
	if e.Streamed && e.Attachments == nil {
		return texts
	}
	texts = append(texts, e.Subject, e.Title, e.Verb, e.Detail, OnOneLine(e.Title, e.Verb), OnOneLine(e.Detail))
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
