package opencode

import (
	"strings"

	"acpfs/internal/base/jsonv"
	"acpfs/internal/event"
	"acpfs/internal/store"
)

// loggedDiff returns the diff in an edit's result, unless it may have lost its indentation.
func loggedDiff(state jsonv.Value) []event.Diff {
	input := state.Get("input")
	_, hunks, found := strings.Cut(state.Get("metadata", "diff").Str(), "\n@@ ")
	hunks = "@@ " + hunks
	if !found || !keepsIndentation(hunks, input) {
		return nil
	}
	return []event.Diff{{
		Path: input.Get("filePath").Text(), Unified: jsonv.Escape(hunks), Verbatim: true,
		Created: input.Get("oldString") == `""` && strings.HasPrefix(hunks, "@@ -0,0 "),
	}}
}

// keepsIndentation looks for a sign that the client has not taken from the hunks the indentation
// that all their lines share: they start the file, or have a line's start as the call has it.
func keepsIndentation(hunks string, input jsonv.Value) bool {
	if strings.HasPrefix(hunks, "@@ -1,") || strings.HasPrefix(hunks, "@@ -0,0 ") {
		return true
	}
	_, laterLines, _ := strings.Cut(input.Get("newString").Str(), "\n")
	for text := range strings.Lines(laterLines) {
		if strings.TrimSpace(text) != "" {
			return strings.Contains(hunks, "\n+"+text) || strings.Contains(hunks, "\n "+text)
		}
	}
	return false
}

// completeEdits gives changes.diff the whole files that some results have.
func completeEdits(r *store.Record, _ store.Context) {
	if len(r.Events) == 0 || r.Events[0].Kind != event.Update || r.Events[0].Status != event.Completed {
		return
	}
	if diffs := wholeFiles(r.Line.Get("part")); diffs != nil {
		r.Events[0].Diffs = diffs
	}
}

func wholeFiles(data jsonv.Value) []event.Diff {
	input := data.Get("state", "input")
	metadata := data.Get("state", "metadata")
	path := input.Get("filePath").Text()
	switch data.Get("tool").Text() {
	case "write":
		if metadata.Get("exists") == "false" {
			return []event.Diff{{Path: path, New: input.Get("content").Text(), Created: true, WholeFile: true}}
		}
	case "edit":
		// An empty oldString replaces the file without reading it.
		diff := beforeAndAfter(path, metadata.Get("filediff"))
		if diff.WholeFile && input.Get("oldString").Text() != "" {
			return []event.Diff{diff}
		}
	case "apply_patch":
		var diffs []event.Diff
		for file := range metadata.Get("files").Items() {
			diff := beforeAndAfter(file.Get("filePath").Text(), file)
			diff.MovedTo = file.Get("movePath").Text()
			diff.Created = file.Get("type").Text() == "add"
			diff.Deleted = file.Get("type").Text() == "delete"
			diffs = append(diffs, diff)
		}
		return diffs
	}
	return nil
}

// beforeAndAfter reads what older releases keep of a change.
func beforeAndAfter(path jsonv.Text, change jsonv.Value) event.Diff {
	before := change.Get("before")
	after := change.Get("after")
	hasBoth := before.IsString() && after.IsString()
	return event.Diff{Path: path, Old: before.Text(), New: after.Text(), WholeFile: hasBoth}
}
