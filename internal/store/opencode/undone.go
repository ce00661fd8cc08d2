package opencode

import (
	"cmp"
	"maps"
	"slices"

	"acpfs/internal/event"
	"acpfs/internal/log/sqlitefile"
)

// The prompt after an undo deletes the abandoned rows. The event table, where there is one, still
// has a copy of each of their states.
const (
	removalsQuery = `SELECT data ->> '$.messageID' FROM event WHERE aggregate_id = ?1 AND type = 'message.removed.1'
		AND json_valid(data)`
	undoneMessagesQuery = `SELECT data -> '$.info', 0 FROM event WHERE aggregate_id = ?1 AND type = 'message.updated.1'
		AND iif(octet_length(data) < 8 << 20 AND json_valid(data), data ->> '$.info.id', NULL)
		IN (` + removalsQuery + `) ORDER BY seq`
	undonePartsQuery = `SELECT data -> '$.part', data ->> '$.time' FROM event
		WHERE aggregate_id = ?1 AND type = 'message.part.updated.1'
		AND iif(octet_length(data) < 64 << 20 AND json_valid(data), data ->> '$.part.messageID', NULL)
		IN (` + removalsQuery + `) ORDER BY seq`
)

// undoneEntries returns the last state of each message that an undo has deleted.
func undoneEntries(r *sqlitefile.Reader, id string) ([]entry, error) {
	if !r.Has("event") {
		return nil, nil
	}
	removals, err := sqlitefile.Rows(r, func(sqlitefile.Row) bool { return true }, removalsQuery+` LIMIT 1`, id)
	if removals == nil {
		return nil, err
	}
	messages, err := lastStates(r, undoneMessagesQuery, id)
	if err != nil {
		return nil, err
	}
	parts, err := lastStates(r, undonePartsQuery, id)
	partsOf := map[string][]part{}
	for _, p := range parts {
		owner := p.data.Get("messageID").Str()
		p.data = withoutIDs(p.data)
		partsOf[owner] = append(partsOf[owner], p)
	}
	var entries []entry
	for _, state := range messages {
		data := state.data
		m := message{id: data.Get("id").Str(), fields: fieldsOf(data), isUndone: true}
		m.created = event.TimeOf(data.Get("time", "created"))
		m.parts = partsOf[m.id]
		entries = append(entries, loadedEntry(m))
	}
	return entries, err
}

// lastStates returns the last object of each id that a query yields, with the time of the first, ordered by id.
func lastStates(r *sqlitefile.Reader, query, session string) ([]part, error) {
	byID := map[string]part{}
	err := r.Each(func(row sqlitefile.Row) {
		state := objectOf(row.Text(0))
		id := state.Get("id").Copy()
		byID[id] = part{created: cmp.Or(byID[id].created, event.Time(row.Int(1))), data: state}
	}, query, session)
	var states []part
	for _, id := range slices.Sorted(maps.Keys(byID)) {
		states = append(states, byID[id])
	}
	return states, err
}
