package acpmux

import (
	"acpfs/internal/event"
	"acpfs/internal/store"
	"acpfs/internal/store/claude"
)

var editHints = store.Hints(
	`"diff"`, `"edit"`, `"delete"`, `"move"`, `Edit"`, `Write"`, `"write"`, "write_file__", "oldString")

// completeEdits takes Claude's edits from the details that its adapter passes on.
func completeEdits(r *store.Record, _ store.Context) {
	meta := r.Native.Params.Get("update", "_meta")
	call := callFields{meta: meta}
	if call.claudeTool() == "" {
		return
	}
	diff, exact := claude.ExactEdit(meta.Get("claudeCode", "toolResponse"))
	for i := range r.Events {
		e := &r.Events[i]
		for j := range e.Diffs {
			e.Diffs[j].WholeFile = false // a Write reads as a new file even if it replaces one
		}
		if exact {
			e.Diffs = []event.Diff{diff}
		}
	}
}
