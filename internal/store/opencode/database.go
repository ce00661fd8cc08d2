package opencode

import (
	"cmp"
	"fmt"
	"iter"
	"slices"
	"strings"
	"sync"

	"acpfs/internal/event"
	"acpfs/internal/jsonv"
	"acpfs/internal/parallel"
	"acpfs/internal/sqlitefile"
	"acpfs/safeopen"
)

// database is the origin of releases since 1.2. Every query but a listing's goes by an index.
type database struct {
	file *sqlitefile.Database

	// revisions has the last of each session, as a revisionAt.
	revisions sync.Map
}

// revisionAt holds for one state of the file.
type revisionAt struct {
	revision
	state sqlitefile.State
}

// historyTables are the only ones that can be queried. Others hold credentials.
var historyTables = []string{"session", "message", "part", "session_message", "event"}

func newDatabase(root safeopen.Root, name string) *database {
	return &database{file: sqlitefile.New(root, name, historyTables...)}
}

func (d *database) paths(string) []string { return d.file.Files() }

func (d *database) ids() ([]string, error) {
	return sqlitefile.Read(d.file, func(r *sqlitefile.Reader) ([]string, error) {
		return sqlitefile.Rows(r, func(row sqlitefile.Row) string { return row.Text(0) }, `SELECT id FROM session`)
	})
}

func (d *database) headers(which selection) ([]header, error) {
	query := `SELECT id, parent_id, EXISTS (SELECT 1 FROM session AS p WHERE p.id = s.parent_id),
		title, directory, time_created, time_updated, revert FROM session AS s `
	var args []string
	switch {
	case which.id != "":
		query += `WHERE id = ?`
		args = []string{which.id}
	case which.parent != "":
		query += `WHERE parent_id = ?`
		args = []string{which.parent}
	}
	headers, err := sqlitefile.Read(d.file, func(r *sqlitefile.Reader) ([]header, error) {
		if r.IsEmpty() { // the client has only just made the file
			return nil, nil
		}
		return sqlitefile.Rows(r, headerOfRow, query, args...)
	})
	slices.SortFunc(headers, func(a, b header) int { return strings.Compare(a.id, b.id) })
	return headers, err
}

func headerOfRow(row sqlitefile.Row) header {
	undo, _ := jsonv.Object(row.Text(7))
	return header{
		id: row.Text(0), parent: row.Text(1), hasParent: row.Int(2) != 0,
		title: row.Text(3), directory: row.Text(4),
		created: event.Time(row.Int(5)), updated: event.Time(row.Int(6)),
		undoneFrom: undo.Get("messageID").Copy(),
	}
}

// present returns those of some tables that the database has, as they vary between releases.
func present(r *sqlitefile.Reader, tables ...string) []string {
	return slices.DeleteFunc(tables, func(table string) bool { return !r.Has(table) })
}

// revision reads the start of each of the session's rows, once for each state of the file.
func (d *database) revision(id string) (revision, error) {
	stored, _ := d.revisions.Load(id)
	last, _ := stored.(revisionAt)
	found, err := sqlitefile.Read(d.file, func(r *sqlitefile.Reader) (revisionAt, error) {
		if last.state == r.State() {
			return last, nil
		}
		current, err := readRevision(r, id)
		return revisionAt{current, r.State()}, err
	})
	d.revisions.Store(id, found)
	return found.revision, err
}

func readRevision(r *sqlitefile.Reader, id string) (revision, error) {
	var found revision
	for _, table := range present(r, "message", "part", "session_message") {
		query := `SELECT count(*), sum(octet_length(data)), sum(time_updated % 1000000000), max(time_updated)
			FROM ` + table + ` WHERE session_id = ?`
		totals, err := sqlitefile.Rows(r, func(row sqlitefile.Row) revision {
			return revision{fmt.Sprintln(row.Int(0), row.Int(1), row.Int(2)), event.Time(row.Int(3))}
		}, query, id)
		if err != nil {
			return revision{}, err
		}
		found.digest += totals[0].digest
		found.changed = max(found.changed, totals[0].changed)
	}
	return found, nil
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

// entry is a message that is yet to be read. load returns none if it has been deleted since.
type entry struct {
	created event.Time
	load    func(r *sqlitefile.Reader) ([]message, error)
}

// messages reads in batches, since a long read would be disturbed by a busy client. Those after
// the first are read ahead, on other cores.
func (d *database) messages(id string, batchSize int) iter.Seq2[message, error] {
	const batchesAhead = 4
	load := func(batch []entry) ([]message, error) {
		return sqlitefile.Read(d.file, func(r *sqlitefile.Reader) ([]message, error) { return loadAll(r, batch) })
	}
	return func(yield func(message, error) bool) {
		start, err := sqlitefile.Read(d.file, func(r *sqlitefile.Reader) (opening, error) {
			return readOpening(r, id, batchSize)
		})
		if !yieldBatch(yield, start.messages, err) || len(start.rest) == 0 {
			return
		}
		batches := slices.Collect(slices.Chunk(start.rest, batchSize))
		for batch, err := range parallel.Stream(batches, batchesAhead, load) {
			if !yieldBatch(yield, batch, err) {
				return
			}
		}
	}
}

// yieldBatch reports whether to go on.
func yieldBatch(yield func(message, error) bool, batch []message, err error) bool {
	if err != nil {
		yield(message{}, err)
		return false
	}
	for _, m := range batch {
		if !yield(m, nil) {
			return false
		}
	}
	return true
}

// opening is a session's first batch of messages, and the entries of the rest.
type opening struct {
	messages []message
	rest     []entry
}

func readOpening(r *sqlitefile.Reader, id string, batchSize int) (opening, error) {
	all, err := entries(r, id)
	if err != nil {
		return opening{}, err
	}
	count := min(batchSize, len(all))
	messages, err := loadAll(r, all[:count])
	return opening{messages, all[count:]}, err
}

func loadAll(r *sqlitefile.Reader, entries []entry) ([]message, error) {
	var all []message
	for _, e := range entries {
		loaded, err := e.load(r)
		if err != nil {
			return nil, err
		}
		all = append(all, loaded...)
	}
	return all, nil
}

// entries orders by time first, since the clock in an id wraps.
func entries(r *sqlitefile.Reader, id string) ([]entry, error) {
	const query = `SELECT id, time_created FROM message WHERE session_id = ? ORDER BY time_created, id`
	stored, err := sqlitefile.Rows(r, storedEntry, query, id)
	if err != nil {
		return nil, err
	}
	undone, err := undoneEntries(r, id)
	if err != nil {
		return nil, err
	}
	ofSecondEngine, err := secondEngineEntries(r, id)
	all := slices.Concat(undone, stored, ofSecondEngine)
	slices.SortStableFunc(all, func(a, b entry) int { return cmp.Compare(a.created, b.created) })
	return all, err
}

const (
	// Only a prompt's row grows so large, with diffs of the work that followed it, which nothing shows.
	messageQuery = `SELECT iif(octet_length(data) > 8 << 20, '{"role":"user"}', data) FROM message WHERE id = ?`
	// boundedData keeps a row within SQLite's memory.
	boundedData = `iif(octet_length(data) > 64 << 20,
		'{"type":"too large to read","bytes":' || octet_length(data) || '}', data)`
	partsQuery = `SELECT time_updated, ` + boundedData + ` FROM part WHERE message_id = ? ORDER BY id`
)

func storedEntry(row sqlitefile.Row) entry {
	id := row.Text(0)
	created := event.Time(row.Int(1))
	return entry{created, func(r *sqlitefile.Reader) ([]message, error) {
		parts, err := sqlitefile.Rows(r, partOfRow, partsQuery, id)
		if err != nil {
			return nil, err
		}
		return sqlitefile.Rows(r, func(row sqlitefile.Row) message {
			return message{id: id, created: created, data: objectOf(row.Text(0)), parts: parts}
		}, messageQuery, id)
	}}
}

func partOfRow(row sqlitefile.Row) part {
	return part{updated: event.Time(row.Int(0)), data: objectOf(row.Text(1))}
}
