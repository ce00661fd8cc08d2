package opencode

import (
	"cmp"
	"strings"

	"acpfs/internal/base/jsonv"
	"acpfs/internal/event"
	"acpfs/internal/store"
	"acpfs/internal/store/tool"
)

func describePatch(e *event.Event, input jsonv.Value) {
	tool.DescribePatch(e, input.Get("patchText").Text())
}

// pathOf reads the input of a tool that changes one file. Release 2 has the shorter key.
func pathOf(input jsonv.Value) jsonv.Text {
	return cmp.Or(input.Get("filePath"), input.Get("path")).Text()
}

// loggedDiff returns the diff in an edit's result, unless it may have lost its indentation.
func loggedDiff(state jsonv.Value) []event.Diff {
	input := state.Get("input")
	patch := state.Get("metadata", "diff")
	for file := range state.Get("metadata", "files").Items() { // release 2's, of which there is one
		patch = file.Get("patch")
	}
	hunks := hunksOf(patch)
	if hunks == "" || !isUnstripped(hunks) && !hasLaterLine(hunks, input.Get("newString").Str()) {
		return nil
	}
	return []event.Diff{{
		Path: pathOf(input), Unified: jsonv.Escape(hunks), Verbatim: true,
		Created: input.Get("oldString") == `""` && strings.HasPrefix(hunks, "@@ -0,0 "),
	}}
}

// hunksOf returns a unified diff without its header.
func hunksOf(patch jsonv.Value) string {
	text := patch.Str()
	if start := strings.Index(text, "\n@@ "); start >= 0 {
		return text[start+1:]
	}
	return ""
}

// The client takes from a diff the indentation that all its lines share. The next three functions
// each look for a sign that it took none.

// isUnstripped holds for hunks that start the file, and for those whose lines are all still indented.
func isUnstripped(hunks string) bool {
	if strings.HasPrefix(hunks, "@@ -1,") || strings.HasPrefix(hunks, "@@ -0,0 ") {
		return true
	}
	lines := markedLines(hunks, " +-")
	for text := range lines {
		if text[0] != ' ' && text[0] != '\t' {
			return false
		}
	}
	return len(lines) > 0
}

// hasLaterLine passes over a replacement's first line, which may start in the middle of the file's.
func hasLaterLine(hunks, replacement string) bool {
	_, laterLines, _ := strings.Cut(replacement, "\n")
	for text := range strings.Lines(laterLines) {
		if strings.TrimSpace(text) != "" {
			return strings.Contains(hunks, "\n+"+text) || strings.Contains(hunks, "\n "+text)
		}
	}
	return false
}

// hasLinesOf holds if the hunks add lines as the call's patch has them, or else remove lines so.
func hasLinesOf(hunks, asked string) bool {
	mark := "+"
	if len(markedLines(hunks, mark)) == 0 {
		mark = "-"
	}
	changed, wanted := markedLines(hunks, mark), markedLines(asked, mark)
	for text := range changed {
		if !wanted[text] {
			return false
		}
	}
	return len(changed) > 0
}

// markedLines returns the lines of a diff that are not blank and start with one of some marks, less the mark.
func markedLines(diff, marks string) map[string]bool {
	lines := map[string]bool{}
	for text := range strings.SplitSeq(diff, "\n") {
		if text != "" && strings.Contains(marks, text[:1]) && strings.TrimSpace(text[1:]) != "" {
			lines[text[1:]] = true
		}
	}
	return lines
}

// completeEdits gives changes.diff the exact changes that some results have.
func completeEdits(r *store.Record, _ store.Context) {
	if len(r.Events) == 0 || r.Events[0].Kind != event.Update || r.Events[0].Status != event.Completed {
		return
	}
	if diffs := exactChanges(r.Line.Get("part")); diffs != nil {
		r.Events[0].Diffs = diffs
	}
}

func exactChanges(data jsonv.Value) []event.Diff {
	input := data.Get("state", "input")
	metadata := data.Get("state", "metadata")
	switch data.Get("tool").Text() {
	case "write":
		if metadata.Get("exists") == "false" || data.Get("state", "output").Text().HasPrefix(createdNote) {
			return []event.Diff{{Path: pathOf(input), New: input.Get("content").Text(), Created: true, WholeFile: true}}
		}
	case "edit":
		// An empty oldString replaces the file without reading it.
		diff := beforeAndAfter(pathOf(input), metadata.Get("filediff"))
		if diff.WholeFile && input.Get("oldString").Text() != "" {
			return []event.Diff{diff}
		}
	case "apply_patch", "patch":
		return patchedFiles(input, metadata.Get("files"))
	}
	return nil
}

// patchedFiles reads a patch's result, which has the files in the order of its call.
func patchedFiles(input, files jsonv.Value) []event.Diff {
	var call event.Event
	describePatch(&call, input)
	var diffs []event.Diff
	for file := range files.Items() {
		var asked event.Diff
		if len(diffs) < len(call.Diffs) {
			asked = call.Diffs[len(diffs)]
		}
		diffs = append(diffs, patchedFile(file, asked))
	}
	return diffs
}

func patchedFile(file jsonv.Value, asked event.Diff) event.Diff {
	diff := beforeAndAfter(cmp.Or(file.Get("filePath"), file.Get("file")).Text(), file)
	diff.MovedTo = file.Get("movePath").Text()
	if diff.MovedTo == "" && asked.MovedTo != "" { // release 2 gives only the new name
		diff.Path, diff.MovedTo = asked.Path, diff.Path
	}
	change := cmp.Or(file.Get("type"), file.Get("status")).Text()
	diff.Created = change == "add" || change == "added"
	diff.Deleted = change == "delete" || change == "deleted"
	if diff.WholeFile {
		return diff
	}
	diff.Unified = asked.Unified // unless the result has the exact lines
	if !file.Get("patch").IsString() {
		return diff
	}
	hunks := hunksOf(file.Get("patch"))
	if hunks == "" || isUnstripped(hunks) || hasLinesOf(hunks, asked.Unified.Plain()) {
		diff.Unified, diff.Verbatim = jsonv.Escape(hunks), true
	}
	return diff
}

// beforeAndAfter reads what older releases keep of a change.
func beforeAndAfter(path jsonv.Text, change jsonv.Value) event.Diff {
	before := change.Get("before")
	after := change.Get("after")
	hasBoth := before.IsString() && after.IsString()
	return event.Diff{Path: path, Old: before.Text(), New: after.Text(), WholeFile: hasBoth}
}
