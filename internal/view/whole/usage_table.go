package whole

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"acpfs/internal/base/plaintext"
	"acpfs/internal/catalog"
	"acpfs/internal/price"
)

// Bill is what all sessions have spent.
type Bill struct {
	// Rows has one for each day, session and model, oldest first.
	Rows []UsageRow
	// LeftOut has an omission for each session that could not be counted in full.
	LeftOut    []catalog.Omission
	incomplete []*catalog.Described
	projects   map[string]string // by Described.Project
}

// UsageRow is a row of usage.tsv.
type UsageRow struct {
	UsageKey
	Spent
}

// Bill counts the replies that lie between period's Since and Until. It needs every session, even if only
// some are wanted, since a fork repeats the replies of its source.
func (a *Accounts) Bill(index []catalog.Described, prices price.List, period catalog.Filter) *Bill {
	sessions := inCountingOrder(index)
	isPresent := map[string]bool{}
	wrappers := map[string]*catalog.Described{} // by the id of a wrapped session
	for _, session := range sessions {
		isPresent[session.ID] = true
		for _, id := range session.Info.Wraps {
			wrappers[id] = cmp.Or(wrappers[id], session)
		}
	}
	count := usageCount{ledger: newLedger(a.replies, prices, period), parts: map[string]wrappedPart{}}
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
	rows := count.ledger.totals()
	slices.SortFunc(rows, compareRows)
	return &Bill{Rows: rows, LeftOut: count.leftOut, incomplete: count.incomplete, projects: catalog.ProjectNames(index)}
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

// usageCount is a bill in the making.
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
		cause := fmt.Errorf("not all its tokens are counted: %w", found.problem)
		c.leftOut = append(c.leftOut, catalog.Omission{Root: session.Source.Root, Session: session.Name, Cause: cause})
		c.incomplete = append(c.incomplete, owner)
	}
}

func compareRows(a, b UsageRow) int {
	return cmp.Or(cmp.Compare(a.Day, b.Day), cmp.Compare(a.Session.Name, b.Session.Name), cmp.Compare(a.Model, b.Model))
}

// Project returns the name of a session's project.
func (b *Bill) Project(session *catalog.Described) string { return session.ProjectName(b.projects) }

const usageHeader = "day\tsource\tproject\tsession\tmodel\t" +
	"inputTokens\toutputTokens\tcacheReadTokens\tcacheWriteTokens\tcostUsd\n"

// Table returns usage.tsv. It starts with a row with no counts for each incomplete session.
func (b *Bill) Table() []byte {
	tsv := []byte(usageHeader)
	for _, session := range b.incomplete {
		tsv = b.appendKey(tsv, UsageKey{Session: session})
		tsv = append(tsv, "\t\t\t\t\n"...)
	}
	for _, row := range b.Rows {
		tsv = b.appendKey(tsv, row.UsageKey)
		tsv = appendSpent(tsv, row.Spent)
	}
	return tsv
}

func (b *Bill) appendKey(tsv []byte, key UsageKey) []byte {
	session := key.Session
	for _, field := range []string{key.Day.String(), session.Source.Kind.Name, b.Project(session), session.Name, key.Model} {
		tsv = append(tsv, plaintext.Cell(field)...)
		tsv = append(tsv, '\t')
	}
	return tsv
}

func appendSpent(tsv []byte, spent Spent) []byte {
	t := spent.Tokens
	tsv = fmt.Appendf(tsv, "%d\t%d\t%d\t%d\t", t.Input, t.Output, t.CacheRead, t.CacheWrite)
	if spent.HasCost {
		tsv = strconv.AppendFloat(tsv, spent.Cost.Dollars(), 'f', -1, 64)
	}
	return append(tsv, '\n')
}
