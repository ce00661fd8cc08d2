// Package table prints the rows of any command: aligned for a terminal, as TSV for a pipe, or as JSON Lines.
package table

import (
	"fmt"
	"strconv"

	"acpfs/internal/base/jsonv"
	"acpfs/internal/base/plaintext"
)

// Style is how a table is printed.
type Style uint8

// The styles.
const (
	TSV Style = iota
	JSON
	Aligned
)

// Column is one field of each row.
type Column[Row any] struct {
	// Name is its heading, and its key in JSON.
	Name string
	// Value returns a string, an int64, a float64 or a bool, or nil for what is not known.
	Value func(row Row) any

	// The rest is for the style Aligned.

	// Shown, if it is set, stands in for Value, as "1,024" may for 1024.
	Shown func(row Row) string
	// IsNumber sets it flush right.
	IsNumber bool
	// Shrinks lets it be cut, with an ellipsis, so that a row fits the terminal.
	Shrinks bool
	// Width is in cells of the terminal. Fit sets it. Rows that are printed as they come need it set beforehand.
	Width int
}

// Table is some columns in a style.
type Table[Row any] struct {
	Style   Style
	Columns []Column[Row]
	// Width is the terminal's, or 0 for no limit.
	Width int
}

// Format returns a header and all the rows.
func (t *Table[Row]) Format(rows []Row) []byte {
	t.Fit(rows)
	out := t.AppendHeader(nil)
	for _, row := range rows {
		out = t.AppendRow(out, row)
	}
	return out
}

// AppendHeader appends the columns' names. JSON has no header.
func (t *Table[Row]) AppendHeader(out []byte) []byte {
	if t.Style == JSON {
		return out
	}
	return t.appendCells(out, func(c *Column[Row]) string { return c.Name })
}

// AppendRow appends one line. Logged text stays text in it: no control character or formula gets through.
func (t *Table[Row]) AppendRow(out []byte, row Row) []byte {
	if t.Style == JSON {
		return t.appendObject(out, row)
	}
	return t.appendCells(out, func(c *Column[Row]) string { return t.cell(c, row) })
}

func (t *Table[Row]) cell(c *Column[Row], row Row) string {
	if t.Style == Aligned && c.Shown != nil {
		return shown(c.Shown(row))
	}
	switch value := c.Value(row).(type) {
	case nil:
		return ""
	case string:
		if t.Style == Aligned {
			return shown(value)
		}
		return plaintext.Cell(value)
	case float64:
		return strconv.FormatFloat(value, 'f', -1, 64)
	default:
		return fmt.Sprint(value)
	}
}

func (t *Table[Row]) appendCells(out []byte, cell func(*Column[Row]) string) []byte {
	if t.Style == Aligned {
		return t.appendAligned(out, cell)
	}
	for i := range t.Columns {
		out = append(append(out, cell(&t.Columns[i])...), '\t')
	}
	out[len(out)-1] = '\n'
	return out
}

func (t *Table[Row]) appendObject(out []byte, row Row) []byte {
	object := jsonv.Builder{Bytes: out}
	object.Object("", func() {
		for i := range t.Columns {
			c := &t.Columns[i]
			switch value := c.Value(row).(type) {
			case nil:
				object.Value(jsonv.Text(c.Name), jsonv.Null)
			case string:
				object.Text(jsonv.Text(c.Name), jsonv.Escape(value))
			default:
				object.Value(jsonv.Text(c.Name), jsonv.Value(t.cell(c, row)))
			}
		}
	})
	object.EndLine()
	return object.Bytes
}
