package procfs

import (
	"slices"

	"acpfs/internal/event"
	"acpfs/internal/store"
)

// observed returns the table with what signs of life say of the processes whose log records
// no end. That is never folded in, since a sign may go while the log stays as it is.
func (t *Table) observed(session *store.Session, previous *Table) *Table {
	if session.Observe == nil {
		return t
	}
	rows := slices.Clone(t.Rows)
	for i, row := range rows {
		// A resumed Claude Code logs the last client's commands as lost, without looking whether they still run.
		if row.State != event.ProcessUnknown && row.State != event.ProcessLost {
			continue
		}
		if process := session.Observe(row.Process); process != row.Process {
			process.EndedAt, process.Reason, process.Detail = 0, "", ""
			rows[i] = &Row{Process: process, log: row.log}
		}
	}
	if previous != nil && slices.EqualFunc(rows, previous.Rows, isSameRow) {
		return previous // which has its listing already
	}
	return &Table{Session: t.Session, Rows: rows, Modified: t.Modified, ids: t.ids}
}

func isSameRow(a, b *Row) bool { return a == b || *a == *b }
