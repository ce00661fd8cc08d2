package tool

import (
	"strings"

	"acpfs/internal/base/jsonv"
	"acpfs/internal/event"
)

// PatchMarks are the lines, and starts of lines, that DescribePatch does not show.
var PatchMarks = []string{
	"*** Begin Patch", "*** End Patch", "*** Add File: ", "*** Update File: ", "*** Delete File: ", "*** Move to: ",
}

// DescribePatch splits a patch in the form of apply_patch by file. Its diffs are not exact.
func DescribePatch(e *event.Event, patch jsonv.Text) {
	var diffs []event.Diff
	var lines []jsonv.Text
	endFile := func() {
		if len(diffs) > 0 {
			diffs[len(diffs)-1].Unified = jsonv.Join(lines...)
		}
		lines = nil
	}
	for text := range strings.Lines(patch.Plain()) {
		action, path, namesFile := strings.Cut(strings.TrimSpace(text), " File: ")
		newPath, moves := strings.CutPrefix(text, "*** Move to: ")
		switch {
		case namesFile && strings.HasPrefix(text, "*** "):
			endFile()
			diff := event.Diff{Path: jsonv.Escape(path), Created: action == "*** Add", Deleted: action == "*** Delete"}
			diffs = append(diffs, diff)
		case moves && diffs != nil:
			diffs[len(diffs)-1].MovedTo = jsonv.Escape(strings.TrimSpace(newPath))
		case !strings.HasPrefix(text, "*** End Patch"):
			lines = append(lines, jsonv.Escape(text))
		}
	}
	endFile()
	if diffs != nil {
		SetDiffs(e, diffs)
	}
}

// SetDiffs makes a call read as an edit, whichever tool made it.
func SetDiffs(e *event.Event, diffs []event.Diff) {
	e.Title = "Edit"
	if diffs[0].Created {
		e.Title = "Write"
	}
	e.ToolKind = "edit"
	e.IsCommand = false
	e.Subject = diffs[0].Path
	e.Path = diffs[0].Path
	e.Body = ""
	e.Diffs = diffs
}
