package opencode

import (
	"slices"
	"sync/atomic"

	"acpfs/internal/event"
	"acpfs/internal/log/sqlitefile"
	"acpfs/safeopen"
)

// database is the origin of releases since 1.2. Every query but a listing's goes by an index.
type database struct {
	file *sqlitefile.Database

	listed atomic.Pointer[listing] // the last
}

// historyTables are the only ones that can be queried. Others hold credentials.
var historyTables = []string{
	"project", "session", "message", "part", "event",
	"session_v2", "session_message", "session_part", "session_inbox", "kv", // release 2's
}

func newDatabase(root safeopen.Root, name string) *database {
	return &database{file: sqlitefile.New(root, name, historyTables...)}
}

func (d *database) paths(string) []string { return d.everyFile() }

func (d *database) everyFile() []string { return d.file.PossibleFiles() }

func (d *database) holdsCredentials() bool { return true }

// ids has those of deleted sessions too, where a row is left of them.
func (d *database) ids() ([]string, error) {
	return sqlitefile.Read(d.file, func(r *sqlitefile.Reader) (ids []string, _ error) {
		for _, table := range present(r, "session", "session_v2") {
			err := r.Each(func(row sqlitefile.Row) { ids = append(ids, row.Text(0)) }, `SELECT id FROM `+table)
			if err != nil {
				return nil, err
			}
		}
		return ids, nil
	})
}

// listing is the headers of all sessions in one state of the file.
type listing struct {
	state sqlitefile.State
	picks map[selection][]header
}

func newListing(state sqlitefile.State, all []header) *listing {
	picks := map[selection][]header{}
	for i, h := range all {
		picks[selection{id: h.id}] = all[i : i+1]
		if h.parent != "" {
			children := selection{parent: h.parent}
			picks[children] = append(picks[children], h)
		}
	}
	picks[selection{}] = all
	return &listing{state, picks}
}

// headers answers from the last listing until the file changes.
func (d *database) headers(which selection) ([]header, error) {
	listed := d.listed.Load()
	var state sqlitefile.State
	found, err := sqlitefile.Read(d.file, func(r *sqlitefile.Reader) ([]header, error) {
		state = r.State()
		if listed != nil && listed.state == state {
			return listed.picks[which], nil
		}
		return readHeaders(r, which)
	})
	if err == nil && which == (selection{}) {
		d.listed.Store(newListing(state, found))
	}
	return found, err
}

// present returns those of some tables that the database has, as they vary between releases.
func present(r *sqlitefile.Reader, tables ...string) []string {
	return slices.DeleteFunc(tables, func(table string) bool { return !r.Has(table) })
}

// lastChanges has, by table, the query for when a session's newest message last changed.
var lastChanges = map[string]string{
	"message": `SELECT max(time_created, coalesce((SELECT max(time_updated) FROM part WHERE message_id = m.id), 0))
		FROM message AS m WHERE session_id = ? ORDER BY time_created DESC LIMIT 1`,
	"session_message": `SELECT time_updated FROM session_message WHERE session_id = ?
		ORDER BY time_created DESC LIMIT 1`,
}

func (d *database) activity(id string) (activity, error) {
	return sqlitefile.Read(d.file, func(r *sqlitefile.Reader) (activity, error) {
		var found activity
		for _, table := range present(r, "message", "session_message") {
			query := lastChanges[table]
			times, err := sqlitefile.Rows(r, func(row sqlitefile.Row) int64 { return row.Int(0) }, query, id)
			if err != nil {
				return activity{}, err
			}
			if times != nil {
				found = activity{hasMessages: true, last: max(found.last, event.Time(times[0]))}
			}
		}
		return found, nil
	})
}
