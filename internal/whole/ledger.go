package whole

import (
	"hash/maphash"
	"time"

	"acpfs/internal/catalog"
	"acpfs/internal/event"
)

// usageRow is what a row of usage.tsv adds up.
type usageRow struct {
	day     string
	session *catalog.Described
	model   string
}

// ledger counts each reply once, however many logs hold it. It keeps no text of a reply, only
// a hash and the counts. Of equal claims the first stands, so older sessions are entered first.
type ledger struct {
	seed    maphash.Seed
	replies map[uint64]ledgerEntry
	// originals holds the Likeness of each reply that is no copy.
	originals map[uint64]bool
	rows      map[usageRow]*usageRow // so that entries share them
}

type ledgerEntry struct {
	row    *usageRow
	tokens event.Tokens
	isCopy bool
}

func newLedger() *ledger {
	return &ledger{
		seed:      maphash.MakeSeed(),
		replies:   map[uint64]ledgerEntry{},
		originals: map[uint64]bool{},
		rows:      map[usageRow]*usageRow{},
	}
}

func (l *ledger) hash(scope, name string) uint64 {
	return maphash.Comparable(l.seed, [2]string{scope, name})
}

// enter counts a reply of the log with an id under a session.
func (l *ledger) enter(session *catalog.Described, log string, reply event.Usage) {
	const anyLog, byLikeness = "", "/" // no log has either id
	var key uint64
	switch {
	case reply.Likeness == "":
		key = l.hash(anyLog, reply.Reply)
	case reply.IsCopy:
		key = l.hash(byLikeness, reply.Likeness)
	default:
		key = l.hash(log, reply.Reply)
		l.originals[l.hash(byLikeness, reply.Likeness)] = true
	}
	entry, isKnown := l.replies[key]
	if !isKnown || entry.isCopy && !reply.IsCopy {
		entry.row = l.row(usageRow{dayOf(reply.At, session), session, reply.Model})
		entry.isCopy = reply.IsCopy
	}
	if !isKnown || reply.Tokens.Output > entry.tokens.Output { // a log may end in the middle of a reply
		entry.tokens = reply.Tokens
	}
	l.replies[key] = entry
}

func (l *ledger) row(row usageRow) *usageRow {
	if l.rows[row] == nil {
		shared := row
		l.rows[row] = &shared
	}
	return l.rows[row]
}

func (l *ledger) totals() map[usageRow]event.Tokens {
	totals := map[usageRow]event.Tokens{}
	for key, entry := range l.replies {
		if l.originals[key] || entry.tokens == (event.Tokens{}) {
			continue
		}
		tokens := totals[*entry.row]
		tokens.Add(entry.tokens)
		totals[*entry.row] = tokens
	}
	return totals
}

// dayOf returns the local date of a time. What has none is dated only if its session lasted one day.
func dayOf(at event.Time, session *catalog.Described) string {
	if at != 0 {
		return localDate(at)
	}
	first := session.Info.CreatedAt
	if first != 0 && localDate(first) == localDate(session.Info.UpdatedAt) {
		return localDate(first)
	}
	return ""
}

func localDate(at event.Time) string { return at.UTC().Local().Format(time.DateOnly) }
