package whole

import (
	"cmp"
	"fmt"
	"hash/maphash"

	"acpfs/internal/catalog"
	"acpfs/internal/event"
)

// usageRow is what a row of usage.tsv adds up.
type usageRow struct {
	day     date
	session *catalog.Described
	model   string
}

// ledger counts each reply once, however many logs hold it. It keeps only a hash of a reply and
// its counts. Of equal claims the first stands, so older sessions are entered first.
type ledger struct {
	replies map[uint64]ledgerEntry
	// originals holds the likeness of each reply that is no copy.
	originals map[uint64]bool
	// isShared holds the names that several replies have. Only those need telling apart by their marks.
	isShared map[nameHash]bool
	// keyOfMark has the key in replies of the reply that each mark was first seen on.
	keyOfMark map[nameHash]uint64
	rows      []usageRow
	rowIndex  map[usageRow]int32
}

type ledgerEntry struct {
	tokens event.Tokens
	row    int32
	isCopy bool
}

// newLedger takes the sorted names of all the replies that will be entered.
func newLedger(names []nameHash) *ledger {
	isShared := map[nameHash]bool{}
	for i := 1; i < len(names); i++ {
		if names[i] == names[i-1] {
			isShared[names[i]] = true
		}
	}
	return &ledger{
		isShared:  isShared,
		replies:   make(map[uint64]ledgerEntry, len(names)),
		originals: map[uint64]bool{},
		keyOfMark: map[nameHash]uint64{},
		rowIndex:  map[usageRow]int32{},
	}
}

func ledgerKey(scope string, name nameHash) uint64 {
	type scopedName struct {
		scope string
		name  nameHash
	}
	return maphash.Comparable(nameSeed, scopedName{scope, name})
}

// enter counts a reply of the log with an id under a session.
func (l *ledger) enter(session *catalog.Described, log string, r *reply) {
	const anyLog, byLikeness = "", "/" // no log has either id
	var key uint64
	switch {
	case r.lines != nil && l.isShared[r.name]:
		key = l.keyByMarks(r.marks())
	case r.lines != nil, r.likeness == 0:
		key = ledgerKey(anyLog, r.name)
	case r.isCopy():
		key = ledgerKey(byLikeness, r.likeness)
	default:
		key = ledgerKey(log, r.name)
		l.originals[ledgerKey(byLikeness, r.likeness)] = true
	}
	entry, isKnown := l.replies[key]
	if !isKnown || entry.isCopy && !r.isCopy() {
		entry.row = l.indexOf(usageRow{dayOf(r.began, session), session, r.model()})
		entry.isCopy = r.isCopy()
	}
	if !isKnown || r.tokens.Output > entry.tokens.Output { // a log may end in the middle of a reply
		entry.tokens = r.tokens
	}
	l.replies[key] = entry
}

// keyByMarks returns the key of the reply that has any of these marks, or else a new key.
func (l *ledger) keyByMarks(marks []nameHash) uint64 {
	key := uint64(marks[0])
	for _, mark := range marks {
		if known, isKnown := l.keyOfMark[mark]; isKnown {
			key = known
			break
		}
	}
	for _, mark := range marks {
		l.keyOfMark[mark] = cmp.Or(l.keyOfMark[mark], key)
	}
	return key
}

func (l *ledger) indexOf(row usageRow) int32 {
	index, isKnown := l.rowIndex[row]
	if !isKnown {
		index = int32(len(l.rows))
		l.rowIndex[row] = index
		l.rows = append(l.rows, row)
	}
	return index
}

func (l *ledger) totals() map[usageRow]event.Tokens {
	sums := make([]event.Tokens, len(l.rows))
	for key, entry := range l.replies {
		if !l.originals[key] {
			sums[entry.row].Add(entry.tokens)
		}
	}
	totals := make(map[usageRow]event.Tokens, len(sums))
	for i, sum := range sums {
		if sum != (event.Tokens{}) {
			totals[l.rows[i]] = sum
		}
	}
	return totals
}

// dayOf returns the local date of a time. What has none is dated only if its session lasted one day.
func dayOf(at event.Time, session *catalog.Described) date {
	if at != 0 {
		return localDate(at)
	}
	first := session.Info.CreatedAt
	if first != 0 && localDate(first) == localDate(session.Info.UpdatedAt) {
		return localDate(first)
	}
	return 0
}

// date is a day of the calendar as the number YYYYMMDD, or 0 for none.
type date int

func localDate(at event.Time) date {
	year, month, day := at.UTC().Local().Date()
	return date(10000*year + 100*int(month) + day)
}

func (d date) String() string {
	if d == 0 {
		return ""
	}
	return fmt.Sprintf("%04d-%02d-%02d", d/10000, d/100%100, d%100)
}
