package codex

import (
	"acpfs/internal/event"
	"acpfs/internal/store"
)

var editHints = store.Hints("apply_patch", "patch_apply_end", "FileChange")

// completeEdits ends an edit at the item that has its diffs. On pages the call's output ends it.
func completeEdits(r *store.Record, _ store.Context) {
	for i := range r.Events {
		e := &r.Events[i]
		if e.Kind != event.Update || e.Diffs == nil {
			continue
		}
		e.Status = event.Completed
		if hasFailed(itemOf(r.Line)) {
			e.Status = event.Failed
		}
	}
}
