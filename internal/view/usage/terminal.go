package usage

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"

	"acpfs/internal/price"
	"acpfs/internal/store"
	"acpfs/internal/view/table"
)

// Widths, in cells of the terminal.
const (
	gutter      = 2
	shortestBar = 6
	longestBar  = 30
	// readableKey is what a title or another long value keeps, before any count is shown.
	readableKey = 24
)

// forTerminal adds a total, and a bar beside each row. A narrow terminal loses the cache's counts, then the others.
func forTerminal(groups []*group, keys []Key, width int) []byte {
	if len(groups) == 0 {
		return nil
	}
	total := &group{values: make([]string, len(keys))}
	total.values[0] = "total"
	var dearest price.Amount
	for _, g := range groups {
		total.Add(g.Spent)
		dearest = max(dearest, g.Cost)
	}
	rows := slices.Concat(groups, []*group{total})

	t := table.Table[*group]{Style: table.Aligned, Columns: terminalColumns(keys)}
	t.Fit(rows)
	for len(t.Columns) > len(keys)+1 && widthOf(t.Columns, readableKey)+shortestBar > width {
		cost := len(t.Columns) - 1
		t.Columns = slices.Delete(t.Columns, cost-2, cost)
	}
	barWidth := max(shortestBar, min(width-widthOf(t.Columns, math.MaxInt), longestBar))
	t.Columns = append(t.Columns, column{Width: barWidth, Shown: func(g *group) string {
		if g == total || g.Cost == 0 {
			return ""
		}
		return bar(float64(g.Cost)/float64(dearest), barWidth)
	}})
	t.Width = width
	return t.Format(rows)
}

func terminalColumns(keys []Key) (columns []column) {
	for k, key := range keys {
		columns = append(columns, column{Name: key.name, Shrinks: !key.isTime, Shown: func(g *group) string {
			switch {
			case g.session == nil:
				return g.values[k]
			case key.name == "session":
				return store.ShortID(g.session.Name) + " " + g.session.Info.Title
			}
			return cmp.Or(g.values[k], "unknown")
		}})
	}
	for _, count := range counts {
		shown := func(g *group) string { return shortCount(count.of(g)) }
		columns = append(columns, column{Name: count.name, IsNumber: true, Shown: shown})
	}
	return append(columns, column{Name: "cost", IsNumber: true, Shown: shownCost})
}

// widthOf returns what some columns take, if those that shrink take no more than a limit.
func widthOf(columns []column, limit int) (width int) {
	for _, c := range columns {
		if c.Shrinks {
			c.Width = min(c.Width, limit)
		}
		width += c.Width + gutter
	}
	return width
}

// shownCost reads ">$1,204.50" if it leaves out a model with no price.
func shownCost(g *group) string {
	if !g.HasCost {
		return ""
	}
	cents := int64(math.Round(g.Cost.Dollars() * 100))
	shown := fmt.Sprintf("$%s.%02d", humanize.Comma(cents/100), cents%100)
	if g.LacksCost {
		return ">" + shown
	}
	return shown
}

// shortCount writes 1,234,567 as 1.2M.
func shortCount(count int64) string {
	if count < 1000 {
		return strconv.FormatInt(count, 10)
	}
	value, units := float64(count)/1000, "kMBT"
	for value >= 999.95 && len(units) > 1 { // which would be rounded to 1000.0
		value, units = value/1000, units[1:]
	}
	return fmt.Sprintf("%.1f%c", value, units[0])
}

// bar fills a share of some cells, in eighths of a cell, and always shows something.
func bar(share float64, cells int) string {
	eighths := max(1, int(math.Round(share*float64(8*cells))))
	partial := []string{"", "▏", "▎", "▍", "▌", "▋", "▊", "▉"}
	return strings.Repeat("█", eighths/8) + partial[eighths%8]
}
