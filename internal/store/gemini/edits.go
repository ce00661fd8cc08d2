package gemini

import (
	"cmp"
	"strings"

	"acpfs/internal/base/jsonv"
	"acpfs/internal/event"
	"acpfs/internal/store"
	"acpfs/internal/store/tool"
)

var editHints = store.Hints(`"replace"`, `"write_file"`, "fileDiff")

// decodeEdit shows an edit's hunks in place of its result, which only repeats the new text.
func decodeEdit(e *event.Event, c *call) {
	patch := c.display.Get("fileDiff").Str()
	start := strings.Index(patch, "\n@@ ")
	if start < 0 {
		return
	}
	e.Text = ""
	isAllInCall := createsFile(c) && c.args.Get("content") == c.display.Get("newContent")
	if !isAllInCall {
		e.Diffs = []event.Diff{{Path: tool.First(c.args, tool.PathKeys), Unified: jsonv.Escape(patch[start+1:])}}
	}
}

func createsFile(c *call) bool {
	if isNew := c.display.Get("isNewFile"); isNew.IsSet() {
		return isNew.True()
	}
	var result event.Event
	readResponse(&result, c)
	return result.Text.HasPrefix("Successfully created") || result.Text.HasPrefix("Created new file")
}

// completeEdits gives each result the whole file, of which pages show only the hunks.
func completeEdits(r *store.Record, _ store.Context) {
	l := lineOf(r.Members())
	for _, c := range callsOf(&l) {
		diff, isExact := wholeFileDiff(&c)
		for i := range r.Events {
			e := &r.Events[i]
			if isExact && e.Kind == event.Update && e.ID == c.id {
				e.Diffs = []event.Diff{diff}
			}
		}
	}
}

func wholeFileDiff(c *call) (diff event.Diff, isExact bool) {
	before := c.display.Get("originalContent")
	after := c.display.Get("newContent")
	if !after.IsString() {
		return diff, false
	}
	diff = event.Diff{
		Path:      cmp.Or(c.display.Get("filePath").Text(), tool.First(c.args, tool.PathKeys)),
		Old:       before.Text(),
		New:       after.Text(),
		Created:   createsFile(c),
		WholeFile: true,
	}
	return diff, before.IsString() || diff.Created
}
