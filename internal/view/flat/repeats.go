package flat

import (
	"cmp"
	"slices"
	"sort"

	"acpfs/internal/catalog"
)

// People say "continue" many times, and a script may send one prompt to five agents at once. So equal words
// never make a repeat by themselves, and neither does an equal time. A row repeats one of another log if it
// has the same words, and:
//
//   - the same time, and its log is a fork or a copy of the other's. If the client has not marked that,
//     a reply or call with a unique id in both logs shows it;
//   - the same witness, and its kind marks it as copied. Some clients give a copy the time of the copying;
//   - its session was run by a wrapper that logged it too.

// originalsFirst orders logs so that a copy comes after what it was made from, and a session before its agents.
func originalsFirst(a, b *logRows) int {
	return cmp.Or(
		cmp.Compare(a.session.Info.CreatedAt, b.session.Info.CreatedAt),
		cmp.Compare(a.forkAge(), b.forkAge()),
		cmp.Compare(a.session.Name, b.session.Name),
		cmp.Compare(a.dir, b.dir),
	)
}

// forkAge orders the logs that start at one time, as forks do that keep their source's times: first
// the one that is no fork, then the fork that ended first.
func (l *logRows) forkAge() int64 {
	if l.session.Info.ForkOf == "" {
		return 0
	}
	return int64(l.session.Info.UpdatedAt) + 1
}

// withoutRepeats returns the rows of logs that are in the order of originalsFirst.
func withoutRepeats(logs []*logRows) []*row {
	count := 0
	for rank, log := range logs {
		log.rank = rank
		count += len(log.rows)
	}
	rows := make([]*row, 0, count)
	for _, log := range logs {
		for i := range log.rows {
			rows = append(rows, &log.rows[i])
		}
	}
	markSimultaneous(rows)
	markRedated(rows)
	markWrapped(logs)
	return slices.DeleteFunc(rows, func(r *row) bool { return r.isRepeat })
}

// markRepeats is for rows that look alike, originals first. A row stands for at most one of each other log,
// so words that the fork has twice and its source once are there twice.
func markRepeats(alike []*row, repeats func(later, original *row) bool) {
	var originals []*row
	var usedBy []*logRows // for each original, the last log that has had it
	for _, r := range alike {
		for i := 0; i < len(originals) && !r.isRepeat; i++ {
			if usedBy[i] != r.log && repeats(r, originals[i]) {
				usedBy[i] = r.log
				r.isRepeat = true
			}
		}
		if !r.isRepeat {
			originals = append(originals, r)
			usedBy = append(usedBy, r.log)
		}
	}
}

func byRank(a, b *row) int {
	return cmp.Or(cmp.Compare(a.log.rank, b.log.rank), cmp.Compare(a.index, b.index))
}

// markSimultaneous marks the repeats that have kept their time. It reorders rows.
func markSimultaneous(rows []*row) {
	slices.SortFunc(rows, func(a, b *row) int {
		if a.Words != b.Words {
			return cmp.Compare(a.Words, b.Words)
		}
		return cmp.Or(cmp.Compare(a.At, b.At), byRank(a, b))
	})
	var groups [][]*row
	for len(rows) > 0 {
		alike := 1
		for alike < len(rows) && rows[alike].Words == rows[0].Words && rows[alike].At == rows[0].At {
			alike++
		}
		if alike > 1 {
			groups = append(groups, rows[:alike])
			joinFamilies(rows[:alike])
		}
		rows = rows[alike:]
	}
	for _, group := range groups {
		markRepeats(group, repeatsAtOnce)
	}
}

// joinFamilies makes one family of the logs in which rows that look alike have the same unique witness.
func joinFamilies(alike []*row) {
	first := map[witness]*logRows{}
	for _, r := range alike {
		if !r.Witness.isUnique() {
			continue
		}
		first[r.Witness] = cmp.Or(first[r.Witness], r.log)
		if own, other := r.log.family(), first[r.Witness].family(); own != other {
			own.relative = other
		}
	}
}

// family returns the one log that stands for all that are known to share history with this one.
func (l *logRows) family() *logRows {
	for l.relative != nil {
		l = l.relative
	}
	return l
}

func repeatsAtOnce(later, original *row) bool {
	isKin := later.isCopied() || later.log.family() == original.log.family() ||
		descends(later.log.session, original.log.session)
	// Two calls of one reply may run the same command, and some logs have no times.
	needsWitness := later.IsCommand || later.At == 0
	return isKin && (!needsWitness || later.Witness == original.Witness)
}

func descends(later, original *catalog.Described) bool {
	return later.Info.ForkOf == original.ID || later.ID == original.ID && later.Name != original.Name
}

func (r *row) isCopied() bool { return r.Position <= r.log.copiedThrough }

// markRedated marks the copies that have another time than their originals.
func markRedated(rows []*row) {
	type likeness struct {
		words   uint64
		witness witness
	}
	alike := map[likeness][]*row{}
	for _, r := range rows {
		if r.isCopied() && !r.isRepeat {
			alike[likeness{r.Words, r.Witness}] = nil
		}
	}
	for _, r := range rows {
		key := likeness{r.Words, r.Witness}
		if group, isWanted := alike[key]; isWanted && !r.isRepeat {
			alike[key] = append(group, r)
		}
	}
	for _, group := range alike {
		slices.SortFunc(group, byRank)
		markRepeats(group, func(later, original *row) bool {
			// With no reply to go by, only the fork's own source will do.
			return later.isCopied() && (later.Witness != 0 || descends(later.log.session, original.log.session))
		})
	}
}

// markWrapped is for a session that a wrapper has run only in part, so that both logs are read, and
// for what a fork has copied from any wrapped session.
func markWrapped(logs []*logRows) {
	wrappers := map[string][]*logRows{} // by the id of a wrapped session
	for _, log := range logs {
		for _, id := range log.session.Info.Wraps {
			if id != log.session.ID && !slices.Contains(wrappers[id], log) {
				wrappers[id] = append(wrappers[id], log)
			}
		}
	}
	for _, log := range logs {
		for _, wrapper := range wrappers[log.session.ID] {
			markLoggedBy(wrapper, log.rows)
		}
		for _, wrapper := range wrappers[log.session.Info.ForkOf] {
			markLoggedBy(wrapper, log.copiedRows())
		}
	}
}

func (l *logRows) copiedRows() []row {
	return l.rows[:sort.Search(len(l.rows), func(i int) bool { return !l.rows[i].isCopied() })]
}

// markLoggedBy marks those of a log's rows that a wrapper has too. The wrapper logs a prompt before it
// passes it on, and a command under the agent's own id.
func markLoggedBy(wrapper *logRows, rows []row) {
	type likeness struct {
		words  uint64
		callID witness
	}
	likenessOf := func(r *row) likeness {
		if r.IsCommand {
			return likeness{callID: r.Witness} // an adapter may word the command in its own way
		}
		return likeness{words: r.Words}
	}
	unused := map[likeness][]*row{}
	for i := range wrapper.rows {
		r := &wrapper.rows[i]
		unused[likenessOf(r)] = append(unused[likenessOf(r)], r)
	}
	for i := range rows {
		r := &rows[i]
		waiting := unused[likenessOf(r)]
		if len(waiting) == 0 || r.clock > wrapper.session.Info.UpdatedAt+catalog.WrapperSlack {
			continue
		}
		if waiting[0].clock <= r.clock+catalog.WrapperSlack {
			r.isRepeat = true
			unused[likenessOf(r)] = waiting[1:]
		}
	}
}
