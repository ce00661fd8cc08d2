package claude

import (
	"strings"

	"acpfs/internal/base/jsonv"
	"acpfs/internal/event"
	"acpfs/internal/store"
)

var editHints = store.Hints(`Edit"`, `Write"`, "structuredPatch", fileCreated)

// completeEdits gives a result the whole file, of which pages show only the hunks.
func completeEdits(r *store.Record, c store.Context) {
	for i := range r.Events {
		e := &r.Events[i]
		if e.Kind != event.Update || e.Status != event.Completed {
			continue
		}
		l := lineOf(r.Members())
		l = l.unwrapped()
		if diff, exact := ExactEdit(l.result); exact {
			e.Diffs = []event.Diff{diff}
		} else if !l.result.IsObject() && len(r.Events) == 1 && strings.Contains(string(r.Line), `"`+fileCreated) {
			e.Diffs = createdBy(e.ID, c)
		}
	}
}

// createdBy is for a result without details, as in agents' logs. Its call has the new file.
func createdBy(callID jsonv.Text, c store.Context) []event.Diff {
	call := findCall(callID, c)
	content := call.input.Get("content")
	if call.name != "Write" || !content.IsString() || content.Text().Abridged() > 0 {
		return nil
	}
	path := call.input.Get("file_path").Text()
	return []event.Diff{{Path: path.Clone(), New: content.Text().Clone(), Created: true, WholeFile: true}}
}

// ExactEdit returns the file before and after a call, if the details of its result have both.
func ExactEdit(result jsonv.Value) (diff event.Diff, exact bool) {
	var d details
	d.parse(result)
	if !d.patch.IsArray() {
		return diff, false
	}
	diff = event.Diff{Path: d.path, WholeFile: true}
	if result.Get("type").Text() == "create" {
		diff.Created = true
		diff.New = d.content.Text()
		return diff, d.content.IsString()
	}
	if !d.original.IsString() {
		return diff, false
	}
	before := d.original.Str()
	after := d.edited(before)
	diff.Old = d.original.Text()
	diff.New = jsonv.Escape(after)
	diff.Created = before == "" && !d.content.IsString() // by an edit of the empty text
	_, fits := exactUnified(d.patch, before, after)
	return diff, fits && (before != "" || d.oldText.Text() == "")
}
