package copilot

import (
	"fmt"
	"slices"
	"strings"

	"acpfs/internal/base/jsonv"
	"acpfs/internal/event"
	"acpfs/internal/store"
)

const diffHeader = "\ndiff --git "

var editHints = store.Hints(`"edit"`, `"create"`, "apply_patch", "diff --git")

func isDiff(text jsonv.Text) bool { return text.HasPrefix(diffHeader) }

// parseDiffs splits a diff in git's format by file.
func parseDiffs(logged jsonv.Text) []event.Diff {
	var diffs []event.Diff
	for _, file := range strings.Split(logged.Plain(), diffHeader)[1:] {
		head, hunks, hasHunks := strings.Cut(file, "\n@@ ")
		before := pathAfter(head, "\n--- a/")
		after := pathAfter(head, "\n+++ b/")
		diff := event.Diff{Path: before, Created: before == "/dev/null", Deleted: after == "/dev/null"}
		switch {
		case diff.Created:
			diff.Path = after
		case !diff.Deleted && after != before:
			diff.MovedTo = after
		}
		if hasHunks {
			diff.Unified = jsonv.Escape("@@ " + strings.TrimRight(hunks, "\n") + "\n")
		}
		diffs = append(diffs, diff)
	}
	return diffs
}

// pathAfter restores an absolute path, which a diff logs without its first slash.
func pathAfter(head, marker string) jsonv.Text {
	_, rest, _ := strings.Cut(head, marker)
	path, _, _ := strings.Cut(rest, "\n")
	if hasDrive := strings.IndexByte(path, ':') == 1; !hasDrive {
		path = "/" + path
	}
	return jsonv.Escape(path)
}

// completeEdits makes a result's diffs exact where it can. The client cuts a file at each line
// end and compares the pieces, so the logged diff of a file's end has one line too many.
func completeEdits(r *store.Record, c store.Context) {
	for i := range r.Events {
		e := &r.Events[i]
		if e.Kind == event.Update && e.Status == event.Completed {
			e.Diffs = appliedDiffs(envelope.Of(r), c)
		}
	}
}

func appliedDiffs(result store.Line, c store.Context) []event.Diff {
	logged := result.Body.Get("result", "detailedContent").Text()
	if !isDiff(logged) {
		return nil
	}
	diffs := parseDiffs(logged)
	switch called := callBefore(result, c); called.name {
	case "edit", "apply_patch":
		for i := range diffs {
			makeExact(&diffs[i])
		}
		return diffs
	case "create":
		if text := called.input.Get("file_text"); text.IsString() && diffs[0].Created {
			return []event.Diff{{Path: diffs[0].Path, New: text.Text().Clone(), Created: true, WholeFile: true}}
		}
	}
	return nil
}

func makeExact(diff *event.Diff) {
	lines := strings.Split(strings.TrimSuffix(diff.Unified.Plain(), "\n"), "\n")
	switch {
	case diff.Deleted || len(lines) < 2:
		return
	case diff.Created:
		var pieces []string
		for _, text := range lines[1:] {
			pieces = append(pieces, strings.TrimPrefix(text, "+"))
		}
		content := jsonv.Escape(strings.Join(pieces, "\n"))
		*diff = event.Diff{Path: diff.Path, New: content, Created: true, WholeFile: true}
	default:
		if hunks, isExact := withoutLastLine(lines); isExact {
			diff.Unified = jsonv.Escape(strings.Join(hunks, "\n") + "\n")
			diff.Verbatim = true
		}
	}
}

// withoutLastLine drops the last line of context, which may be the nothing after the file's last
// line end, or a line that lacks one. A hunk that ends in a change applies only at the end of a
// file, so it may be left that way only by the first of those.
func withoutLastLine(lines []string) (hunks []string, isExact bool) {
	last := len(lines) - 1
	leavesContext := strings.HasPrefix(lines[last], " ") && strings.HasPrefix(lines[last-1], " ")
	if lines[last] != " " && !leavesContext {
		return nil, false
	}
	hunks = lines[:last]
	for i, text := range slices.Backward(hunks) {
		if !strings.HasPrefix(text, "@@ ") {
			continue
		}
		const ranges = "@@ -%d,%d +%d,%d @@"
		var oldStart, oldCount, newStart, newCount int
		_, err := fmt.Sscanf(text, ranges, &oldStart, &oldCount, &newStart, &newCount)
		hunks[i] = fmt.Sprintf(ranges, oldStart, oldCount-1, newStart, newCount-1)
		return hunks, err == nil && min(oldCount, newCount) > 1
	}
	return nil, false
}
