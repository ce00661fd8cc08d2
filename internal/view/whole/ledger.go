package whole

import (
	"cmp"
	"hash/maphash"
	"iter"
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

// ledger counts each reply once, however many logs hold it. Most are in one log only, and go straight to
// their row. Of the others it keeps a hash and the report. Of equal claims the first stands, so older
// sessions are entered first.
type ledger struct {
	pricer pricer
	// period has the times of the replies that are wanted. The others are entered too, to know their copies.
	period  catalog.Filter
	replies map[uint64]ledgerEntry
	// originals holds the likeness of each reply that is no copy.
	originals map[uint64]bool
	// isShared holds the names that several replies have. Only those need telling apart by their marks.
	isShared map[nameHash]bool
	// isSharedMark holds the marks that several of those have.
	isSharedMark map[nameHash]bool
	// keyOfMark has the key in replies of the reply that each shared mark was first seen on.
	keyOfMark map[nameHash]uint64
	rows      []UsageRow
	rowIndex  map[UsageKey]int32
}

type ledgerEntry struct {
	report             *report
	row                int32
	isCopy, isInPeriod bool
}

// newLedger takes all the replies that will be entered.
func newLedger(replies iter.Seq[*reply], prices price.List, period catalog.Filter) *ledger {
	var names, marks []nameHash
	for r := range replies {
		names = append(names, r.name)
	}
	isShared := repeatedIn(names)
	for r := range replies {
		if isShared[r.name] {
			marks = r.appendMarks(marks)
		}
	}
	return &ledger{
		pricer:       newPricer(prices),
		period:       period,
		isShared:     isShared,
		isSharedMark: repeatedIn(marks),
		replies:      map[uint64]ledgerEntry{},
		originals:    map[uint64]bool{},
		keyOfMark:    map[nameHash]uint64{},
		rowIndex:     map[UsageKey]int32{},
	}
}

// repeatedIn returns the hashes that are there more than once. It sorts them, as a map of all takes four times the memory.
func repeatedIn(hashes []nameHash) map[nameHash]bool {
	slices.Sort(hashes)
	isRepeated := map[nameHash]bool{}
	for i := 1; i < len(hashes); i++ {
		if hashes[i] == hashes[i-1] {
			isRepeated[hashes[i]] = true
		}
	}
	return isRepeated
}

func ledgerKey(scope string, name nameHash) uint64 {
	type scopedName struct {
		scope string
		name  nameHash
	}
	return maphash.Comparable(nameSeed, scopedName{scope, name})
}

// keyOf returns what the copies of a reply have in common, unless it can have none.
func (l *ledger) keyOf(log string, r *reply) (key uint64, mayHaveCopies bool) {
	const anyLog, byLikeness = "", "/" // no log has either id
	switch {
	case r.lines != nil && l.isShared[r.name]:
		return l.keyByMarks(r)
	case r.lines != nil, r.likeness == 0:
		return ledgerKey(anyLog, r.name), l.isShared[r.name]
	case r.isCopy():
		return ledgerKey(byLikeness, r.likeness), true
	}
	l.originals[ledgerKey(byLikeness, r.likeness)] = true
	return ledgerKey(log, r.name), true
}

// enter counts a reply of the log with an id under a session.
func (l *ledger) enter(session *catalog.Described, log string, r *reply) {
	key, mayHaveCopies := l.keyOf(log, r)
	entry, isKnown := l.replies[key]
	if !isKnown || entry.isCopy && !r.isCopy() {
		entry.row = l.indexOf(UsageKey{dayOf(r.began, session), session, r.model()})
		entry.isCopy = r.isCopy()
		entry.isInPeriod = l.isInPeriod(r.began, session)
	}
	if !isKnown || r.tokens.Output > entry.report.tokens.Output { // a log may end in the middle of a reply
		entry.report = r.report
	}
	if mayHaveCopies {
		l.replies[key] = entry
	} else {
		l.count(entry)
	}
}

func (l *ledger) count(entry ledgerEntry) {
	if entry.isInPeriod {
		l.rows[entry.row].addReply(entry.report.tokens, l.pricer.cost(entry.report))
	}
}

// isInPeriod takes a reply with no time only if all of its session is in the period.
func (l *ledger) isInPeriod(at event.Time, session *catalog.Described) bool {
	if at != 0 {
		return l.period.HasTime(at)
	}
	return l.period.HasTime(session.Info.CreatedAt) && l.period.HasTime(session.Info.UpdatedAt)
}

// keyByMarks returns the key of an earlier reply that has any of this one's marks, or else a new key.
func (l *ledger) keyByMarks(r *reply) (key uint64, mayHaveCopies bool) {
	marks := slices.DeleteFunc(r.appendMarks(nil), func(mark nameHash) bool { return !l.isSharedMark[mark] })
	if len(marks) == 0 {
		return 0, false
	}
	key = uint64(marks[0])
	for _, mark := range marks {
		if known, isKnown := l.keyOfMark[mark]; isKnown {
			key = known
			break
		}
	}
	for _, mark := range marks {
		l.keyOfMark[mark] = cmp.Or(l.keyOfMark[mark], key)
	}
	return key, true
}

func (l *ledger) indexOf(row UsageKey) int32 {
	index, isKnown := l.rowIndex[row]
	if !isKnown {
		index = int32(len(l.rows))
		l.rowIndex[row] = index
		l.rows = append(l.rows, UsageRow{UsageKey: row})
	}
	return index
}

// totals closes the ledger, and returns the rows in which anything was spent, in no order.
func (l *ledger) totals() []UsageRow {
	for key, entry := range l.replies {
		if !l.originals[key] {
			l.count(entry)
		}
	}
	return slices.DeleteFunc(l.rows, func(row UsageRow) bool { return row.Spent == Spent{} })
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
