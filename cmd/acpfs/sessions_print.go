package main

import (
	"slices"
	"strings"

	"acpfs/internal/base/plaintext"
	"acpfs/internal/catalog"
	"acpfs/internal/search"
	"acpfs/internal/view/table"
)

// sessionColumn is a field of a listed session.
type sessionColumn = table.Column[search.Verdict]

// sessionPrinter prints sessions one at a time, as they are found.
type sessionPrinter struct {
	table table.Table[search.Verdict]
	// printed counts the sessions so far.
	printed int
}

func newSessionPrinter(flags tableFlags, chosen *catalog.Choice) *sessionPrinter {
	var p sessionPrinter
	p.table.Style, p.table.Width = flags.style()
	switch p.table.Style {
	case table.TSV:
		p.table.Columns = catalog.RowColumns(func(v search.Verdict) *catalog.Described { return v.Session })
	case table.JSON:
		p.table.Columns = sessionFields(projectNamer(chosen))
	case table.Aligned:
		p.table.Columns = terminalColumns(slices.Collect(chosen.Newest(nil)), projectNamer(chosen), p.table.Width)
	}
	return &p
}

// projectNamer returns what gives a session's name in projects/.
func projectNamer(chosen *catalog.Choice) func(*catalog.Described) string {
	names := chosen.ProjectNames()
	return func(session *catalog.Described) string { return session.ProjectName(names) }
}

// sessionFields are those of --json.
func sessionFields(projectOf func(*catalog.Described) string) []sessionColumn {
	return []sessionColumn{
		textField("session", func(v search.Verdict) string { return v.Session.Name }),
		textField("source", func(v search.Verdict) string { return v.Session.Source.Kind.Name }),
		textField("updatedAt", func(v search.Verdict) string { return v.Session.Info.UpdatedAt.String() }),
		textField("status", func(v search.Verdict) string { return v.Session.Info.Status }),
		textField("project", func(v search.Verdict) string { return projectOf(v.Session) }),
		textField("cwd", func(v search.Verdict) string { return v.Session.Info.Cwd }),
		textField("branch", func(v search.Verdict) string { return v.Session.Info.Branch }),
		textField("title", func(v search.Verdict) string { return v.Session.Info.Title }),
		textField("line", func(v search.Verdict) string { return excerpt(v.Line, v.Column, longestLineInJSON) }),
		textField("page", func(v search.Verdict) string { return v.Page }),
	}
}

// longestLineInJSON spares a reader the rest of a line of minified code.
const longestLineInJSON = 400

// textField is a column in which "" means that nothing is known.
func textField(name string, text func(search.Verdict) string) sessionColumn {
	return sessionColumn{Name: name, Value: func(v search.Verdict) any { return nilIfEmpty(text(v)) }}
}

// print writes a session's row. A terminal also gets a header before the first, and the line that matches.
func (p *sessionPrinter) print(v search.Verdict) error {
	isTerminal := p.table.Style == table.Aligned
	var out []byte
	if isTerminal && p.printed == 0 {
		out = p.table.AppendHeader(out)
	}
	out = p.table.AppendRow(out, v)
	if isTerminal {
		out = p.appendBelow(out, turnLine(v.Session.Turn), 0)
		out = p.appendBelow(out, v.Line, v.Column)
	}
	p.printed++
	_, err := stdout{}.Write(out)
	return err
}

// appendBelow appends an excerpt of a line, if there is one, set in below a terminal's row.
func (p *sessionPrinter) appendBelow(out []byte, line string, column int) []byte {
	const indent = "    "
	if line == "" {
		return out
	}
	return append(out, indent+excerpt(line, column, p.table.Width-len(indent))+"\n"...)
}

// excerpt returns as much of a line as fills width cells of a terminal, with the byte at column in it.
func excerpt(line string, column, width int) string {
	const bytesInACell = 8 // more than any but a joined emoji has
	if whole := plaintext.Line(line, bytesInACell*width); table.Cut(whole, width) == whole {
		return whole
	}
	before := []rune(strings.TrimLeft(line[:column], " \t"))
	if extra := len(before) - width/3; extra > 0 {
		before = append([]rune("…"), before[extra+1:]...)
	}
	return table.Cut(plaintext.Line(string(before)+line[column:], bytesInACell*width), width)
}
