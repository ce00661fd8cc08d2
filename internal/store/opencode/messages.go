package opencode

import (
	"cmp"
	"iter"
	"slices"
	"strings"

	"acpfs/internal/event"
	"acpfs/internal/log/sqlitefile"
)

// entry is a message that is yet to be read. It is left out if it has been deleted by then.
type entry struct {
	id      string
	created event.Time
	// load returns nil if the message has been deleted.
	load func(*sqlitefile.Reader, entry) (*message, error)
	// These are as in its message.
	isUndone, isWaiting bool
}

func (d *database) messages(id string) iter.Seq2[message, error] {
	return func(yield func(message, error) bool) {
		found, err := sqlitefile.Read(d.file, func(r *sqlitefile.Reader) (*contents, error) {
			return readContents(r, id, undone{})
		})
		if err != nil {
			yield(message{}, err)
			return
		}
		for one := range slices.Chunk(found.entries, 1) {
			for m, err := range d.read(one) {
				if !yield(m, err) || err != nil {
					return
				}
			}
		}
	}
}

// read yields the messages of some entries, and ends after an error.
func (d *database) read(entries []entry) iter.Seq2[message, error] {
	return func(yield func(message, error) bool) {
		for m, err := range sqlitefile.ReadEach(d.file, entries, loadEntry) {
			if err != nil {
				yield(message{}, err)
			} else if m != nil && !yield(*m, nil) {
				return
			}
		}
	}
}

// loadEntry also returns the message's size.
func loadEntry(r *sqlitefile.Reader, e entry) (_ *message, bytes int, _ error) {
	m, err := e.load(r, e)
	if m == nil {
		return nil, 0, err
	}
	for _, field := range m.fields {
		bytes += len(field.Value)
	}
	for _, p := range m.parts {
		bytes += len(p.data)
	}
	return m, bytes, err
}

// entries orders by time first, since the clock in an id wraps.
func entries(r *sqlitefile.Reader, id string, undone []entry) ([]entry, error) {
	old, oldErr := release1Entries(r, id, undone)
	current, currentErr := release2Entries(r, id)
	old, upgradeErr := sinceUpgrade(r, id, old, current)
	waiting, waitingErr := waitingEntries(r, id)
	all := slices.Insert(old, len(old), current...)
	slices.SortStableFunc(all, func(a, b entry) int { return cmp.Compare(a.created, b.created) })
	return append(all, waiting...), cmp.Or(oldErr, currentErr, upgradeErr, waitingErr)
}

func release1Entries(r *sqlitefile.Reader, id string, undone []entry) ([]entry, error) {
	if !r.Has("message") {
		return nil, nil
	}
	const query = `SELECT id, time_created FROM message WHERE session_id = ? ORDER BY time_created, id`
	stored, err := sqlitefile.Rows(r, storedEntry, query, id)
	return slices.Insert(stored, 0, undone...), err
}

// loadedEntry is the entry of a message that has been read already.
func loadedEntry(m message) entry {
	load := func(*sqlitefile.Reader, entry) (*message, error) { return &m, nil }
	return entry{id: m.id, created: m.created, load: load, isUndone: m.isUndone, isWaiting: m.isWaiting}
}

func storedEntry(row sqlitefile.Row) entry {
	return entry{id: row.Text(0), created: event.Time(row.Int(1)), load: loadStored}
}

// boundedData keeps a row of the table p within SQLite's memory.
const boundedData = `iif(octet_length(p.data) > 64 << 20,
	'{"type":"too large to read","bytes":' || octet_length(p.data) || '}', p.data)`

// storedQuery has a row for each part of a message, or one if it has none.
// Only a prompt's own row grows to megabytes, with diffs of the work that followed it, which nothing shows.
// It asks for no order, since SQLite would copy the rows to sort them.
const storedQuery = `SELECT p.time_updated, ` + boundedData + `, p.rowid IS NOT NULL, p.id, p.time_created,
		iif(octet_length(m.data) > 8 << 20, '{"role":"user"}', m.data)
	FROM message AS m LEFT JOIN part AS p ON p.message_id = m.id WHERE m.id = ?`

// loadStored reads a row of the message table, and its parts.
func loadStored(r *sqlitefile.Reader, e entry) (m *message, _ error) {
	err := r.Each(func(row sqlitefile.Row) {
		if m == nil {
			m = &message{id: e.id, created: e.created, fields: fieldsOf(objectOf(row.Text(5)))}
		}
		if isPart := row.Int(2) != 0; isPart {
			p := partOfRow(row)
			p.id = row.Text(3)
			p.created = event.Time(row.Int(4))
			m.parts = append(m.parts, p)
		}
	}, storedQuery, e.id)
	if m != nil {
		slices.SortFunc(m.parts, func(a, b part) int { return strings.Compare(a.id, b.id) })
	}
	return m, err
}

func partOfRow(row sqlitefile.Row) part {
	return part{updated: event.Time(row.Int(0)), data: objectOf(row.Text(1))}
}
