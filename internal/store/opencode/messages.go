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
	// load is nil for a row of the message table, since those of a batch are read together.
	load func(r *sqlitefile.Reader) ([]message, error)
	// These are as in its message.
	isUndone, isWaiting bool
}

// A batch is read at once. It is short, since a busy client would disturb a long read.
const (
	mostInBatch = 128
	batchBytes  = 1 << 20 // unless one message has more
)

func (d *database) messages(id string) iter.Seq2[message, error] {
	return func(yield func(message, error) bool) {
		found, err := sqlitefile.Read(d.file, func(r *sqlitefile.Reader) (*contents, error) {
			return readContents(r, id, undone{})
		})
		if err != nil {
			yield(message{}, err)
			return
		}
		d.inBatches(slices.Chunk(found.entries, 1))(yield)
	}
}

// inBatchesBySize is for entries whose messages are too large for one batch.
func (d *database) inBatchesBySize(entries []entry) iter.Seq2[message, error] {
	return func(yield func(message, error) bool) {
		sizes, err := sqlitefile.Read(d.file, func(r *sqlitefile.Reader) (map[string]int64, error) {
			sizes := map[string]int64{}
			for i, e := range entries {
				measured, err := readMeasure(r, entries[i:i+1])
				if err != nil {
					return nil, err
				}
				sizes[e.id] = measured.bytes
			}
			return sizes, nil
		})
		if err != nil {
			yield(message{}, err)
			return
		}
		d.inBatches(batchesOf(entries, sizes))(yield)
	}
}

// batchesOf cuts entries into batches, given the sizes of their messages.
func batchesOf(entries []entry, sizes map[string]int64) iter.Seq[[]entry] {
	return func(yield func([]entry) bool) {
		for rest := entries; len(rest) > 0; {
			count, bytes := 1, sizes[rest[0].id]
			for count < min(len(rest), mostInBatch) && bytes+sizes[rest[count].id] <= batchBytes {
				bytes += sizes[rest[count].id]
				count++
			}
			if !yield(rest[:count]) {
				return
			}
			rest = rest[count:]
		}
	}
}

// inBatches ends after an error.
func (d *database) inBatches(batches iter.Seq[[]entry]) iter.Seq2[message, error] {
	return func(yield func(message, error) bool) {
		for batch := range batches {
			loaded, err := d.load(batch)
			if err != nil {
				yield(message{}, err)
				return
			}
			for _, m := range loaded {
				if !yield(m, nil) {
					return
				}
			}
		}
	}
}

func (d *database) load(batch []entry) ([]message, error) {
	return sqlitefile.Read(d.file, func(r *sqlitefile.Reader) ([]message, error) { return loadAll(r, batch) })
}

func loadAll(r *sqlitefile.Reader, entries []entry) ([]message, error) {
	stored, err := loadStored(r, entries)
	if err != nil {
		return nil, err
	}
	all := make([]message, 0, len(entries))
	for _, e := range entries {
		if e.load != nil {
			loaded, err := e.load(r)
			if err != nil {
				return nil, err
			}
			all = append(all, loaded...)
		} else if m := stored[e.id]; m != nil {
			m.created = e.created
			all = append(all, *m)
		}
	}
	return all, nil
}

// entries orders by time first, since the clock in an id wraps.
func entries(r *sqlitefile.Reader, id string, undone []entry) ([]entry, error) {
	old, oldErr := release1Entries(r, id, undone)
	current, currentErr := release2Entries(r, id)
	old, upgradeErr := sinceUpgrade(r, id, old, current)
	waiting, waitingErr := waitingEntries(r, id)
	all := append(old, current...)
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
	load := func(*sqlitefile.Reader) ([]message, error) { return []message{m}, nil }
	return entry{id: m.id, created: m.created, load: load, isUndone: m.isUndone, isWaiting: m.isWaiting}
}

func storedEntry(row sqlitefile.Row) entry {
	return entry{id: row.Text(0), created: event.Time(row.Int(1))}
}

// boundedData keeps a row of the table p within SQLite's memory.
const boundedData = `iif(octet_length(p.data) > 64 << 20,
	'{"type":"too large to read","bytes":' || octet_length(p.data) || '}', p.data)`

// storedQuery has a row for each part of count messages, and one for each of them that has none.
// Only a prompt's own row grows to megabytes, with diffs of the work that followed it, which nothing shows.
// It asks for no order, since SQLite would copy the rows to sort them.
func storedQuery(count int) string {
	return `SELECT p.time_updated, ` + boundedData + `, p.rowid IS NOT NULL, p.id,
			m.id, iif(octet_length(m.data) > 8 << 20, '{"role":"user"}', m.data), p.time_created
		FROM message AS m LEFT JOIN part AS p ON p.message_id = m.id
		WHERE m.id IN (?` + strings.Repeat(",?", count-1) + `)`
}

// loadStored returns, by id, the messages of those entries that are rows of the message table.
func loadStored(r *sqlitefile.Reader, entries []entry) (map[string]*message, error) {
	var ids []string
	for _, e := range entries {
		if e.load == nil {
			ids = append(ids, e.id)
		}
	}
	if ids == nil {
		return nil, nil
	}
	stored := make(map[string]*message, len(ids))
	err := r.Each(func(row sqlitefile.Row) {
		id := row.Text(4)
		m := stored[id]
		if m == nil {
			m = &message{id: id, fields: fieldsOf(objectOf(row.Text(5)))}
			stored[id] = m
		}
		if isPart := row.Int(2) != 0; isPart {
			p := partOfRow(row)
			p.id = row.Text(3)
			p.created = event.Time(row.Int(6))
			m.parts = append(m.parts, p)
		}
	}, storedQuery(len(ids)), ids...)
	for _, m := range stored {
		slices.SortFunc(m.parts, func(a, b part) int { return strings.Compare(a.id, b.id) })
	}
	return stored, err
}

func partOfRow(row sqlitefile.Row) part {
	return part{updated: event.Time(row.Int(0)), data: objectOf(row.Text(1))}
}
