package whole

import (
	"cmp"
	"hash/maphash"
	"slices"

	"acpfs/internal/catalog"
	"acpfs/internal/event"
	"acpfs/internal/price"
)

// UsageKey is what a row of usage.tsv adds up.
type UsageKey struct {
	Day     Date
	Session *catalog.Described
	Model   string
}

// ledger counts each reply once, however many logs hold it. It keeps only a hash of a reply and
// its report. Of equal claims the first stands, so older sessions are entered first.
type ledger struct {
	pricer pricer
	// period has the times of the replies that are wanted. The others are entered too, to know their copies.
	period  catalog.Filter
	replies map[uint64]ledgerEntry
	// originals holds the likeness of each reply that is no copy.
	originals map[uint64]bool
	// isShared holds the names that several replies have. Only those need telling apart by their marks.
	isShared map[nameHash]bool
	// keyOfMark has the key in replies of the reply that each mark was first seen on.
	keyOfMark map[nameHash]uint64
	rows      []UsageKey
	rowIndex  map[UsageKey]int32
}

type ledgerEntry struct {
	report             *report
	row                int32
	isCopy, isInPeriod bool
}

// newLedger takes the sorted names of all the replies that will be entered.
func newLedger(names []nameHash, prices price.List, period catalog.Filter) *ledger {
	isShared := map[nameHash]bool{}
	for i := 1; i < len(names); i++ {
		if names[i] == names[i-1] {
			isShared[names[i]] = true
		}
	}
	return &ledger{
		pricer:    newPricer(prices),
		period:    period,
		isShared:  isShared,
		replies:   make(map[uint64]ledgerEntry, len(names)),
		originals: map[uint64]bool{},
		keyOfMark: map[nameHash]uint64{},
		rowIndex:  map[UsageKey]int32{},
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
		entry.row = l.indexOf(UsageKey{dayOf(r.began, session), session, r.model()})
		entry.isCopy = r.isCopy()
		entry.isInPeriod = l.isInPeriod(r.began, session)
	}
	if !isKnown || r.tokens.Output > entry.report.tokens.Output { // a log may end in the middle of a reply
		entry.report = r.report
	}
	l.replies[key] = entry
}

// isInPeriod takes a reply with no time only if all of its session is in the period.
func (l *ledger) isInPeriod(at event.Time, session *catalog.Described) bool {
	if at != 0 {
		return l.period.HasTime(at)
	}
	return l.period.HasTime(session.Info.CreatedAt) && l.period.HasTime(session.Info.UpdatedAt)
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

func (l *ledger) indexOf(row UsageKey) int32 {
	index, isKnown := l.rowIndex[row]
	if !isKnown {
		index = int32(len(l.rows))
		l.rowIndex[row] = index
		l.rows = append(l.rows, row)
	}
	return index
}

// totals returns the rows in which anything was spent, in no order.
func (l *ledger) totals() []UsageRow {
	rows := make([]UsageRow, len(l.rows))
	for i, key := range l.rows {
		rows[i].UsageKey = key
	}
	for key, entry := range l.replies {
		if entry.isInPeriod && !l.originals[key] {
			rows[entry.row].addReply(entry.report.tokens, l.pricer.cost(entry.report))
		}
	}
	return slices.DeleteFunc(rows, func(row UsageRow) bool { return row.Spent == Spent{} })
}

// dayOf returns the local date of a time. What has none is dated only if its session lasted one day.
func dayOf(at event.Time, session *catalog.Described) Date {
	if at != 0 {
		return localDate(at)
	}
	first := session.Info.CreatedAt
	if first != 0 && localDate(first) == localDate(session.Info.UpdatedAt) {
		return localDate(first)
	}
	return 0
}
