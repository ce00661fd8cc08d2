package opencode

import (
	"fmt"
	"slices"
	"strings"

	"acpfs/internal/base/jsonv"
	"acpfs/internal/event"
	"acpfs/internal/log/sqlitefile"
)

// sessionTable is where one release keeps its sessions.
type sessionTable struct {
	name string
	// laterColumns are a fork's source and the agent's name, which only release 2 always has.
	laterColumns string
	// isLive is the condition on a row s that it stands for a session.
	isLive string
}

// sessionTables returns those that a database has. Each session is live in one at most.
func sessionTables(r *sqlitefile.Reader) ([]sessionTable, error) {
	first := sessionTable{"session", "NULL, NULL", "true"}
	second := sessionTable{"session_v2", "fork_session_id, agent", "true"}
	if !r.Has(second.name) {
		return []sessionTable{first}, nil
	}
	if !r.Has(first.name) {
		return []sessionTable{second}, nil
	}
	upgraded, err := readUpgrade(r)
	first.isLive = `NOT EXISTS (SELECT 1 FROM session_v2 WHERE id = s.id)`
	if upgraded.isComplete {
		// An older session was copied, so release 2 has deleted it if the copy is gone.
		first.isLive += fmt.Sprintf(` AND s.time_created >= %d`, upgraded.started)
	}
	return []sessionTable{first, second}, err
}

func readHeaders(r *sqlitefile.Reader, which selection) ([]header, error) {
	if r.IsEmpty() { // the client has only just made the file
		return nil, nil
	}
	tables, err := sessionTables(r)
	if err != nil {
		return nil, err
	}
	var parentChecks []string
	for _, table := range tables {
		check := `EXISTS (SELECT 1 FROM ` + table.name + ` AS s WHERE s.id = h.parent_id AND ` + table.isLive + `)`
		parentChecks = append(parentChecks, check)
	}
	worktree := `NULL`
	if r.Has("project") {
		worktree = `(SELECT worktree FROM project WHERE id = h.project_id)`
	}
	condition, args := which.condition()
	var headers []header
	for _, table := range tables {
		query := `SELECT id, parent_id, ` + strings.Join(parentChecks, " OR ") + `, title, directory,
			time_created, time_updated, revert, ` + worktree + `, ` + table.laterColumns + `
			FROM (SELECT * FROM ` + table.name + ` AS s WHERE ` + table.isLive + `) AS h WHERE ` + condition
		found, err := sqlitefile.Rows(r, headerOfRow, query, args...)
		if err != nil {
			return nil, err
		}
		headers = append(headers, found...)
	}
	slices.SortFunc(headers, func(a, b header) int { return strings.Compare(a.id, b.id) })
	return headers, nil
}

func (s selection) condition() (sql string, args []string) {
	switch {
	case s.id != "":
		return `id = ?`, []string{s.id}
	case s.parent != "":
		return `parent_id = ?`, []string{s.parent}
	}
	return `true`, nil
}

func headerOfRow(row sqlitefile.Row) header {
	undo, _ := jsonv.Object(row.Text(7))
	return header{
		id: row.Text(0), parent: row.Text(1), hasParent: row.Int(2) != 0,
		title: row.Text(3), directory: row.Text(4),
		created: event.Time(row.Int(5)), updated: event.Time(row.Int(6)),
		undoneFrom: undo.Get("messageID").Copy(),
		checkout:   row.Text(8), forkOf: row.Text(9), agent: row.Text(10),
	}
}
