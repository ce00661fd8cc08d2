package opencode

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/cespare/xxhash/v2"

	"acpfs/internal/event"
	"acpfs/internal/log/sqlitefile"
	"acpfs/internal/store"
)

// contents is a session's entries in one state of the database.
type contents struct {
	state   sqlitefile.State
	entries []entry
	undone  undone
	// measured has a revision for each range of entries that has been asked for.
	measured sync.Map
}

// databaseOutline is a session in a database, as a store.Outline. A run is whole rounds.
type databaseOutline struct {
	look
	*contents
	database *database
}

// outline lists the entries once for each state of the file.
func (d *database) outline(at look, known store.Outline) (store.Outline, error) {
	last, _ := known.(databaseOutline)
	found, err := sqlitefile.Read(d.file, func(r *sqlitefile.Reader) (*contents, error) {
		if last.contents == nil {
			return readContents(r, at.header.id, undone{})
		}
		if last.state == r.State() {
			return last.contents, nil
		}
		return readContents(r, at.header.id, last.undone)
	})
	return databaseOutline{at, found, d}, err
}

func readContents(r *sqlitefile.Reader, id string, known undone) (*contents, error) {
	deleted, err := known.caughtUp(r, id)
	if err != nil {
		return nil, err
	}
	all, err := entries(r, id, deleted.entries)
	return &contents{state: r.State(), entries: all, undone: deleted}, err
}

func (o databaseOutline) Footprint() int {
	const entryBytes = 160
	return entryBytes*len(o.entries) + o.undone.bytes
}

func (o databaseOutline) Len() int { return len(o.entries) }

func (o databaseOutline) MayStartRun(i int) (bool, error) {
	for m, err := range o.database.read(o.entries[i : i+1]) {
		return m.isReply(), err
	}
	return false, nil
}

func (o databaseOutline) OpenRun(from, to int) (store.Original, error) {
	undoneFrom := len(o.entries)
	if id := o.header.undoneFrom; id != "" {
		if i := slices.IndexFunc(o.entries, func(e entry) bool { return e.id == id }); i >= 0 {
			undoneFrom = i
		}
	}
	lead := o.leadOf(from, to, undoneFrom)
	measured, err := o.measure(lead, to)
	if err != nil {
		return nil, err
	}
	r := run{revision: measured, isInUndo: undoneFrom < lead}
	read := o.entries[lead:min(to+1, len(o.entries))]
	r.messages = o.database.read(read)
	if from > 0 {
		r.first = o.entries[from].id
	}
	if to < len(o.entries) {
		r.next = o.entries[to].id
	}
	r.revision.digest += fmt.Sprint(" ", digestOf(read), min(undoneFrom, lead+len(read)))
	return original{o.look, r}, nil
}

// leadOf returns the first entry that bears on a run's lines. The one before it may announce a command. The
// line that ends an undo counts its turns, so the run in which one ends needs all of it.
func (o databaseOutline) leadOf(from, to, undoneFrom int) int {
	isUndone := func(i int) bool { return i < len(o.entries) && (i >= undoneFrom || o.entries[i].isUndone) }
	lead := max(from-1, 0)
	end := lead
	for end <= to && isUndone(end) {
		end++
	}
	for lead > 0 && end <= to && isUndone(lead) {
		lead--
	}
	return lead
}

// digestOf stands for what the entries themselves say.
func digestOf(entries []entry) uint64 {
	hash := xxhash.New()
	for _, e := range entries {
		_, _ = fmt.Fprintln(hash, e.id, int64(e.created), e.isUndone)
	}
	return hash.Sum64()
}

// measure reads only the starts of the rows.
func (o databaseOutline) measure(from, to int) (revision, error) {
	key := [2]int{from, to}
	if known, found := o.measured.Load(key); found {
		return known.(revision), nil
	}
	found, err := sqlitefile.Read(o.database.file, func(r *sqlitefile.Reader) (revision, error) {
		return readMeasure(r, o.entries[from:to])
	})
	if err == nil {
		o.measured.Store(key, found)
	}
	return found, err
}

// messageColumns has, by table, the column that says which message a row belongs to.
var messageColumns = map[string]string{
	"message": "id", "part": "message_id", "session_message": "id", "session_part": "message_id",
}

func measureQuery(table string, count int) string {
	return `SELECT count(*), sum(octet_length(data)), sum(time_updated % 1000000000), max(time_updated)
		FROM ` + table + ` WHERE ` + messageColumns[table] + ` IN (?` + strings.Repeat(",?", count-1) + `)`
}

func readMeasure(r *sqlitefile.Reader, entries []entry) (revision, error) {
	const mostInQuery = 128
	var found revision
	var rows, bytes, times int64
	add := func(row sqlitefile.Row) {
		rows += row.Int(0)
		bytes += row.Int(1)
		times += row.Int(2)
		found.changed = max(found.changed, event.Time(row.Int(3)))
	}
	for batch := range slices.Chunk(entries, mostInQuery) {
		ids := make([]string, len(batch))
		for i, e := range batch {
			ids[i] = e.id
			if e.isWaiting { // it is in none of the tables
				found.changed = max(found.changed, e.created)
			}
		}
		for _, table := range present(r, "message", "part", "session_message", "session_part") {
			if err := r.Each(add, measureQuery(table, len(ids)), ids...); err != nil {
				return revision{}, err
			}
		}
	}
	found.digest = fmt.Sprint(rows, bytes, times)
	return found, nil
}
