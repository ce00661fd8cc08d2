package opencode

import (
	"acpfs/internal/event"
	"acpfs/internal/log/sqlitefile"
)

// Release 2 keeps a message and its parts in one row of session_message. So did its forerunner,
// the second engine of release 1's server. reshape.go gives such a row the shape of the others.

// release2Entries returns a session's rows in their order, with times that never go back.
func release2Entries(r *sqlitefile.Reader, id string) ([]entry, error) {
	if !r.Has("session_message") {
		return nil, nil
	}
	order := `seq`
	if !r.Has("session_v2") { // the forerunner did not always have that column
		order = `time_created, id`
	}
	query := `SELECT id, time_created FROM session_message WHERE session_id = ? ORDER BY ` + order
	var reached event.Time
	return sqlitefile.Rows(r, func(row sqlitefile.Row) entry {
		e := storedEntry(row)
		reached = max(reached, e.created)
		return entry{id: e.id, created: reached, load: loadRelease2}
	}, query, id)
}

// release2Row is a message as release 2 keeps it.
type release2Row struct {
	part
	kind    string
	created event.Time
	// content is set if a reply's parts are rows of their own.
	content []part
}

// release2RowOf reads the columns time_updated, data, id, type and time_created.
func release2RowOf(row sqlitefile.Row) release2Row {
	found := release2Row{part: partOfRow(row), kind: row.Text(3), created: event.Time(row.Int(4))}
	found.id = row.Text(2)
	return found
}

func loadRelease2(r *sqlitefile.Reader, e entry) (*message, error) {
	const (
		rowQuery = `SELECT time_updated, ` + boundedData + `, id, type, time_created
			FROM session_message AS p WHERE id = ?`
		contentQuery = `SELECT time_updated, ` + boundedData + `
			FROM session_part AS p WHERE message_id = ? ORDER BY ordinal`
	)
	rows, err := sqlitefile.Rows(r, release2RowOf, rowQuery, e.id)
	if rows == nil {
		return nil, err
	}
	row := rows[0]
	if row.kind == "assistant" && r.Has("session_part") {
		row.content, err = sqlitefile.Rows(r, partOfRow, contentQuery, e.id)
	}
	return new(row.message()), err
}

// waitingEntries returns the prompts that have been sent, and are yet to be delivered.
func waitingEntries(r *sqlitefile.Reader, id string) ([]entry, error) {
	if !r.Has("session_inbox") {
		return nil, nil
	}
	const query = `SELECT time_created, ` + boundedData + `, id, type, time_created
		FROM (SELECT *, payload AS data FROM session_inbox) AS p
		WHERE session_id = ? AND type = 'user' ORDER BY enqueued_seq`
	return sqlitefile.Rows(r, func(row sqlitefile.Row) entry {
		m := release2RowOf(row).message()
		m.isWaiting = true
		return loadedEntry(m)
	}, query, id)
}
