package whole

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"acpfs/internal/base/plaintext"
	"acpfs/internal/catalog"
	"acpfs/internal/event"
)

const usageHeader = "day\tsource\tproject\tsession\tmodel\t" +
	"inputTokens\toutputTokens\tcacheReadTokens\tcacheWriteTokens\n"

// UsageTable returns usage.tsv, and an omission for each session that it could not count in full.
func (a *Accounts) UsageTable(index []catalog.Described) ([]byte, []catalog.Omission) {
	sessions := inCountingOrder(index)
	isPresent := map[string]bool{}
	wrappers := map[string]*catalog.Described{} // by the id of a wrapped session
	for _, session := range sessions {
		isPresent[session.ID] = true
		for _, id := range session.Info.Wraps {
			wrappers[id] = cmp.Or(wrappers[id], session)
		}
	}
	count := usageCount{ledger: newLedger(a.replyNames()), parts: map[string]wrappedPart{}}
	for _, session := range sessions {
		found := a.take(session)
		if isPresent[session.Info.ForkOf] {
			found.own = withoutCopiesOfSource(found.own)
		}
		owner := session
		if !owner.Source.Kind.Wraps {
			owner = cmp.Or(wrappers[owner.ID], owner)
		}
		count.add(&found, owner)
	}
	return count.table(catalog.ProjectNames(index)), count.leftOut
}

// inCountingOrder puts last the sessions that may wrap others, and otherwise the oldest first.
func inCountingOrder(index []catalog.Described) []*catalog.Described {
	var others, wrappers []*catalog.Described
	for i := range index {
		if index[i].Source.Kind.Wraps {
			wrappers = append(wrappers, &index[i])
		} else {
			others = append(others, &index[i])
		}
	}
	oldestFirst := func(a, b *catalog.Described) int {
		return cmp.Or(cmp.Compare(a.Info.CreatedAt, b.Info.CreatedAt), cmp.Compare(a.Name, b.Name))
	}
	slices.SortFunc(others, oldestFirst)
	slices.SortFunc(wrappers, oldestFirst)
	return append(others, wrappers...)
}

// usageCount is usage.tsv in the making.
type usageCount struct {
	ledger     *ledger
	parts      map[string]wrappedPart // by the id of a wrapped session
	incomplete []*catalog.Described
	leftOut    []catalog.Omission
}

// add counts an account under owner, which is its session or that session's wrapper.
func (c *usageCount) add(found *account, owner *catalog.Described) {
	session := found.session
	if session != owner {
		c.parts[session.ID] = found.asWrappedPart()
	}
	var wrapped []wrappedPart
	for _, id := range slices.Compact(slices.Sorted(slices.Values(session.Info.Wraps))) {
		if part, isThere := c.parts[id]; isThere {
			wrapped = append(wrapped, part)
		}
	}
	for _, reply := range found.ownBeyond(wrapped) {
		c.ledger.enter(owner, session.ID, reply)
	}
	for _, agent := range found.agents {
		for _, reply := range agent.replies {
			c.ledger.enter(owner, agent.id, reply)
		}
	}
	if found.problem != nil {
		cause := fmt.Errorf("usage.tsv lacks tokens of sessions/%s: %w", session.Name, found.problem)
		c.leftOut = append(c.leftOut, catalog.Omission{Root: session.Source.Root, Cause: cause})
		c.incomplete = append(c.incomplete, owner)
	}
}

// table has a row with no counts for each incomplete session, then the days, oldest first.
func (c *usageCount) table(projects map[string]string) []byte {
	tsv := []byte(usageHeader)
	for _, session := range c.incomplete {
		tsv = usageRow{session: session}.appendTo(tsv, projects)
		tsv = append(tsv, "\t\t\t\n"...)
	}
	totals := c.ledger.totals()
	for _, row := range slices.SortedFunc(maps.Keys(totals), compareRows) {
		tsv = row.appendTo(tsv, projects)
		tsv = appendCounts(tsv, totals[row])
	}
	return tsv
}

func compareRows(a, b usageRow) int {
	return cmp.Or(cmp.Compare(a.day, b.day), cmp.Compare(a.session.Name, b.session.Name), cmp.Compare(a.model, b.model))
}

func (r usageRow) appendTo(tsv []byte, projects map[string]string) []byte {
	project := cmp.Or(projects[r.session.Project()], r.session.ShortProjectName())
	for _, field := range []string{r.day.String(), r.session.Source.Kind.Name, project, r.session.Name, r.model} {
		tsv = append(tsv, plaintext.Cell(field)...)
		tsv = append(tsv, '\t')
	}
	return tsv
}

func appendCounts(tsv []byte, t event.Tokens) []byte {
	return fmt.Appendf(tsv, "%d\t%d\t%d\t%d\n", t.Input, t.Output, t.CacheRead, t.CacheWrite)
}
