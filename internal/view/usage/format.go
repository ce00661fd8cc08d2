package usage

import (
	"acpfs/internal/view/table"
	"acpfs/internal/view/whole"
)

type column = table.Column[*group]

// Format returns a bill's table. width is the terminal's, for the style Aligned.
func Format(bill *whole.Bill, keys []Key, style table.Style, width int) []byte {
	groups := groupBy(bill, keys)
	if style == table.Aligned {
		return forTerminal(groups, keys, width)
	}
	t := table.Table[*group]{Style: style}
	for k, key := range keys {
		t.Columns = append(t.Columns, column{Name: key.name, Value: func(g *group) any {
			return orNil(g.values[k], g.values[k] != "")
		}})
	}
	for _, count := range counts {
		t.Columns = append(t.Columns, column{Name: count.name + "Tokens", Value: func(g *group) any { return count.of(g) }})
	}
	t.Columns = append(t.Columns, column{Name: "costUsd", Value: func(g *group) any {
		return orNil(g.Cost.Dollars(), g.HasCost)
	}})
	return t.Format(groups)
}

var counts = []struct {
	name string
	of   func(*group) int64
}{
	{"input", func(g *group) int64 { return g.Tokens.Input }},
	{"output", func(g *group) int64 { return g.Tokens.Output }},
	{"cacheRead", func(g *group) int64 { return g.Tokens.CacheRead }},
	{"cacheWrite", func(g *group) int64 { return g.Tokens.CacheWrite }},
}

func orNil(value any, isKnown bool) any {
	if !isKnown {
		return nil
	}
	return value
}
