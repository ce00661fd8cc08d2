// Package usage makes the table of `acpfs usage`: the rows of usage.tsv, added up by some keys.
package usage

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"acpfs/internal/catalog"
	"acpfs/internal/price"
	"acpfs/internal/view/whole"
)

// Key is something to add up by.
type Key struct {
	name string
	// value returns "" if it is not known.
	value  func(*whole.Bill, *whole.UsageRow) string
	isTime bool
}

var allKeys = []Key{
	{"day", func(_ *whole.Bill, r *whole.UsageRow) string { return r.Day.String() }, true},
	{"week", func(_ *whole.Bill, r *whole.UsageRow) string { return r.Day.Monday().String() }, true},
	{"month", func(_ *whole.Bill, r *whole.UsageRow) string { return r.Day.Month() }, true},
	{"model", func(_ *whole.Bill, r *whole.UsageRow) string { return r.Model }, false},
	{"project", func(b *whole.Bill, r *whole.UsageRow) string { return b.Project(r.Session) }, false},
	{"session", func(_ *whole.Bill, r *whole.UsageRow) string { return r.Session.Name }, false},
	{"source", func(_ *whole.Bill, r *whole.UsageRow) string { return r.Session.Source.Kind.Name }, false},
}

// KeyNames returns the name of every key.
func KeyNames() (names []string) {
	for _, key := range allKeys {
		names = append(names, key.name)
	}
	return names
}

// ParseKeys reads a list such as "week,model".
func ParseKeys(list string) (keys []Key, err error) {
	names := strings.Split(list, ",")
	for i, name := range names {
		known := slices.Index(KeyNames(), name)
		switch {
		case known < 0:
			return nil, fmt.Errorf("%q is no key; choose from %s", name, strings.Join(KeyNames(), ", "))
		case slices.Contains(names[:i], name):
			return nil, fmt.Errorf("has %q twice", name)
		}
		keys = append(keys, allKeys[known])
	}
	return keys, nil
}

// group is the sum of the rows that have the same values.
type group struct {
	values []string // one for each key
	whole.Spent
	// session is that of the first row. It is nil in a total.
	session *catalog.Described
}

// groupBy returns the groups in the order of the keys: times oldest first, and the rest dearest first.
func groupBy(bill *whole.Bill, keys []Key) []*group {
	var groups []*group
	byValues := map[string]*group{}
	for i := range bill.Rows {
		row := &bill.Rows[i]
		values := make([]string, len(keys))
		for k, key := range keys {
			values[k] = key.value(bill, row)
		}
		name := strings.Join(values, "\x00")
		if byValues[name] == nil {
			byValues[name] = &group{values: values, session: row.Session}
			groups = append(groups, byValues[name])
		}
		byValues[name].Add(row.Spent)
	}
	sortGroups(groups, keys)
	return groups
}

// sortGroups keeps a value's groups together: by "project,day", the dearest project comes first with all its days.
func sortGroups(groups []*group, keys []Key) {
	costs := make([]map[string]price.Amount, len(keys)) // of each key's values; nil for a time
	for k, key := range keys {
		if key.isTime {
			continue
		}
		costs[k] = map[string]price.Amount{}
		for _, g := range groups {
			costs[k][g.values[k]] = costs[k][g.values[k]].Plus(g.Cost)
		}
	}
	slices.SortFunc(groups, func(a, b *group) int {
		for k, cost := range costs {
			if x, y := a.values[k], b.values[k]; x != y {
				return cmp.Or(cmp.Compare(cost[y], cost[x]), cmp.Compare(x, y))
			}
		}
		return 0
	})
}
