package table

import (
	"bytes"
	"strings"
	"unicode"

	"acpfs/internal/base/plaintext"

	"github.com/rivo/uniseg"
)

const (
	gutter = "  "
	// longestShown bounds a cell, in bytes.
	longestShown = 4 << 10
	// narrowest is the least that a column shrinks to.
	narrowest = 8
)

// Fit makes each column as wide as its name and its cells, and then narrows those that shrink, the widest
// first, until a row fits the terminal.
func (t *Table[Row]) Fit(rows []Row) {
	if t.Style != Aligned {
		return
	}
	total := len(gutter) * (len(t.Columns) - 1)
	for i := range t.Columns {
		c := &t.Columns[i]
		c.Width = max(c.Width, uniseg.StringWidth(c.Name))
		for _, row := range rows {
			c.Width = max(c.Width, uniseg.StringWidth(t.cell(c, row)))
		}
		total += c.Width
	}
	for ; t.Width > 0 && total > t.Width; total-- {
		widest := t.widestThatShrinks()
		if widest == nil {
			return
		}
		widest.Width--
	}
}

func (t *Table[Row]) widestThatShrinks() (widest *Column[Row]) {
	for i := range t.Columns {
		if c := &t.Columns[i]; c.Shrinks && c.Width > narrowest && (widest == nil || c.Width > widest.Width) {
			widest = c
		}
	}
	return widest
}

func (t *Table[Row]) appendAligned(out []byte, cell func(*Column[Row]) string) []byte {
	var line []byte
	for i := range t.Columns {
		c := &t.Columns[i]
		text := cell(c)
		if c.Shrinks {
			text = Cut(text, c.Width)
		}
		padding := strings.Repeat(" ", max(c.Width-uniseg.StringWidth(text), 0))
		if c.IsNumber {
			line = append(line, padding+text+gutter...)
		} else {
			line = append(line, text+padding+gutter...)
		}
	}
	return append(append(out, bytes.TrimRight(line, " ")...), '\n')
}

// Cut shortens a text to so many cells of a terminal, ending it with an ellipsis if it loses any.
// A character such as 窯 takes two.
func Cut(text string, width int) string {
	if uniseg.StringWidth(text) <= width {
		return text
	}
	characters := uniseg.NewGraphemes(text)
	for used := 0; characters.Next(); {
		if used += characters.Width(); used >= width {
			start, _ := characters.Positions()
			return text[:start] + "…"
		}
	}
	return text
}

// shown returns a text on one line, with no mark such as U+202E that could turn the rest of its row around.
func shown(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.Is(unicode.Bidi_Control, r) {
			return unicode.ReplacementChar
		}
		return r
	}, plaintext.Line(text, longestShown))
}
