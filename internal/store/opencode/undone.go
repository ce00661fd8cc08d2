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
	removalCountQuery = `SELECT count(*) FROM event WHERE aggregate_id = ? AND type = 'message.removed.1'`
	removalsQuery     = `SELECT data ->> '$.messageID' FROM event WHERE aggregate_id = ?1 AND type = 'message.removed.1'
		AND json_valid(data)`
	undoneMessagesQuery = `SELECT data -> '$.info', 0 FROM event WHERE aggregate_id = ?1 AND type = 'message.updated.1'
		AND iif(octet_length(data) < 8 << 20 AND json_valid(data), data ->> '$.info.id', NULL)
		IN (` + removalsQuery + `) ORDER BY seq`
	undonePartsQuery = `SELECT data -> '$.part', data ->> '$.time' FROM event
		WHERE aggregate_id = ?1 AND type = 'message.part.updated.1'
		AND iif(octet_length(data) < 64 << 20 AND json_valid(data), data ->> '$.part.messageID', NULL)
		IN (` + removalsQuery + `) ORDER BY seq`
)

// undone is the last state of each message that an undo has deleted.
type undone struct {
	entries []entry
	bytes   int
	// removals counts the events that tell of them.
	removals int64
}

// caughtUp reads them again only after another undo, since that takes a pass over the session's events.
func (u undone) caughtUp(r *sqlitefile.Reader, id string) (undone, error) {
	if !r.Has("event") || !r.Has("message") {
		return undone{}, nil
	}
	var removals int64
	err := r.Each(func(row sqlitefile.Row) { removals = row.Int(0) }, removalCountQuery, id)
	if err != nil || removals == u.removals {
		return u, err
	}
	return readUndone(r, id, removals)
}

func readUndone(r *sqlitefile.Reader, id string, removals int64) (undone, error) {
	found := undone{removals: removals}
	messages, err := lastStates(r, undoneMessagesQuery, id)
	if err != nil {
		return undone{}, err
	}
	parts, err := lastStates(r, undonePartsQuery, id)
	partsOf := map[string][]part{}
	for _, p := range parts {
		owner := p.data.Get("messageID").Str()
		p.data = withoutIDs(p.data)
		found.bytes += len(p.data)
		partsOf[owner] = append(partsOf[owner], p)
	}
	for _, state := range messages {
		data := state.data
		m := message{id: data.Get("id").Str(), fields: fieldsOf(data), isUndone: true}
		m.created = event.TimeOf(data.Get("time", "created"))
		m.parts = partsOf[m.id]
		found.bytes += len(data)
		found.entries = append(found.entries, loadedEntry(m))
	}
	return found, err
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
