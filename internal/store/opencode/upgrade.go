package opencode

import (
	"slices"

	"acpfs/internal/event"
	"acpfs/internal/log/sqlitefile"
)

// upgrade is release 2's one copy of the old tables into its own, under the same ids. It never
// changes the old tables, and release 1 can go on writing them. The zero value is none.
type upgrade struct {
	started    event.Time
	isComplete bool
}

// readUpgrade asks kv for one row, and takes no text from it: plugins may keep anything in that table.
func readUpgrade(r *sqlitefile.Reader) (upgrade, error) {
	if !r.Has("kv") {
		return upgrade{}, nil
	}
	const query = `SELECT time_created, iif(json_valid(value), value ->> '$.phase', NULL) = 'completed'
		FROM kv WHERE key = 'migration.v1-v2'`
	var found upgrade
	err := r.Each(func(row sqlitefile.Row) { found = upgrade{event.Time(row.Int(0)), row.Int(1) != 0} }, query)
	return found, err
}

// sinceUpgrade returns those of a session's old entries that release 1 wrote after the copy. An
// earlier one is among the copies, or was merged into one of them, or has been undone since.
func sinceUpgrade(r *sqlitefile.Reader, session string, old, copies []entry) ([]entry, error) {
	if len(old) == 0 || !r.Has("session_v2") {
		return old, nil
	}
	wasCopied := false
	err := r.Each(func(sqlitefile.Row) { wasCopied = true }, `SELECT 1 FROM session_v2 WHERE id = ?`, session)
	if !wasCopied {
		return old, err
	}
	isCopied := make(map[string]bool, len(copies))
	for _, e := range copies {
		isCopied[e.id] = true
	}
	upgraded, err := readUpgrade(r)
	return slices.DeleteFunc(old, func(e entry) bool { return isCopied[e.id] || e.created < upgraded.started }), err
}
