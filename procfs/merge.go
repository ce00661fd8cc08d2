package procfs

import (
	"cmp"
	"slices"

	"acpfs/internal/event"
	"acpfs/internal/log/transcript"
)

// sectionsAtOnce is how much of a session's log is read before its changes are applied.
// All of a long log's changes would take several times the memory of its table.
const sectionsAtOnce = 4

// applySections applies the changes in a session's log and in its agents' by time, keeping each
// log's own order. A command may start in an agent's log and end in its parent's.
func (b *builder) applySections(e *transcript.Engine, own, agents []unread) (applied int, err error) {
	waiting, err := changesByTime(e, agents)
	if err != nil {
		return 0, err
	}
	applied = len(waiting)
	for sections := range slices.Chunk(own, sectionsAtOnce) {
		found, err := transcript.Pass(e, sections, changesIn)
		if err != nil {
			return 0, err
		}
		for _, c := range slices.Concat(found...) {
			for len(waiting) > 0 && waiting[0].At < c.At {
				b.apply(waiting[0])
				waiting = waiting[1:]
			}
			b.apply(c)
			applied++
		}
	}
	for _, c := range waiting {
		b.apply(c)
	}
	return applied, nil
}

// changesByTime merges the changes of agents' logs.
func changesByTime(e *transcript.Engine, sections []unread) ([]change, error) {
	found, err := transcript.Pass(e, sections, changesIn)
	if err != nil {
		return nil, err
	}
	var latest event.Time
	for i := range found {
		if i > 0 && sections[i].agent != sections[i-1].agent {
			latest = 0
		}
		for _, c := range found[i] {
			latest = max(latest, c.At) // so that sorting keeps a log's order
			c.At = latest
		}
	}
	changes := slices.Concat(found...)
	slices.SortStableFunc(changes, func(a, b change) int { return cmp.Compare(a.At, b.At) })
	return changes, nil
}

func changesIn(section unread) ([]change, error) {
	found, err := transcript.Facts(section.transcript, section.transcript.Format.Processes, section.span)
	changes := make([]change, len(found))
	for i := range found {
		found[i].Subagent = cmp.Or(found[i].Subagent, section.agent)
		changes[i] = change{&found[i], section.log}
	}
	return changes, tolerate(section, err)
}
