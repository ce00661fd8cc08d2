package main

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"acpfs/internal/base/plaintext"
	"acpfs/internal/search"
	"acpfs/internal/search/rank"
	"acpfs/internal/view/table"
)

const bestHelp = "With --best, list the ten likeliest sessions in at most 4 KB, each with a line that matches and\n" +
	"its page. A WORD may be missing, and matches at the start of a word: migrat finds Migrations.\n" +
	"The conversation counts above tool output, and words near each other above words far apart."

// An agent pays for every byte that it reads. So ten sessions get 4,000 bytes, and a longer list as much for each.
const (
	usualBest      = 10
	bytesForOneRow = 400
)

// listBest is acpfs sessions --best.
func (s *sessionsFlags) listBest(a *app, words []string) error {
	ranker, err := rank.New(words, a.pageOptions(s.chat))
	if err != nil {
		return fmt.Errorf("--best: %w", err)
	}
	filter, err := s.choice.filter()
	if err != nil {
		return err
	}
	sessions, err := a.catalog.Choose(filter)
	if err != nil {
		return err
	}
	best, unread := ranker.Best(sessions, cmp.Or(s.limit, usualBest), statusLine.count(sessions.Len()))
	trouble := complainOfLeftOut(sessions)
	if unread != nil {
		complain(unread)
		trouble = exitStatus(2)
	}
	if len(best) == 0 {
		return errors.Join(trouble, exitStatus(1))
	}
	printer := bestPrinter{newSessionPrinter(s.table, sessions)}
	printer.chooseColumns()
	if _, err := (stdout{}).Write(printer.fit(best, bytesForOneRow*max(len(best), usualBest))); err != nil {
		return err
	}
	return trouble
}

// bestPrinter prints a short list at once, each session with its line and page.
type bestPrinter struct{ *sessionPrinter }

func (p bestPrinter) chooseColumns() {
	switch p.table.Style {
	case table.TSV:
		p.table.Columns = append(p.table.Columns,
			textField("line", func(v search.Verdict) string { return v.Line }),
			textField("page", func(v search.Verdict) string { return v.Page }))
	case table.JSON: // with every field, there would be no room for the lines
		kept := []string{"session", "source", "updatedAt", "project", "title", "line", "page"}
		isLeftOut := func(c sessionColumn) bool { return !slices.Contains(kept, c.Name) }
		p.table.Columns = slices.DeleteFunc(p.table.Columns, isLeftOut)
	}
}

// fit returns the list in at most size bytes. It shortens the lines, then the titles too, and at last drops sessions.
func (p bestPrinter) fit(best []search.Verdict, size int) []byte {
	const widest, narrowest, step = 240, 40, 10
	width := widest
	for {
		out := p.format(best, width)
		switch {
		case len(out) <= size:
			return out
		case width > narrowest:
			width -= step
		default:
			best = best[:len(best)-1]
		}
	}
}

// format gives each line so many cells of a terminal. A later call must not give it more.
func (p bestPrinter) format(best []search.Verdict, width int) (out []byte) {
	const indent = "    "
	const titleBytesPerCell = 2 // so a title, which has at most 200 bytes, stays whole while a line has 100 cells
	isTerminal := p.table.Style == table.Aligned
	lineWidth := width
	if isTerminal {
		title := &p.table.Columns[len(p.table.Columns)-1]
		title.Width = min(title.Width, width)
		out = p.table.AppendHeader(out)
		lineWidth = min(width, p.table.Width-len(indent))
	}
	for _, v := range best {
		session := *v.Session
		session.Info.Title = plaintext.Cut(session.Info.Title, titleBytesPerCell*width)
		row := search.Verdict{Session: &session, Line: excerpt(v.Line, v.Column, lineWidth), Page: v.Page}
		out = p.table.AppendRow(out, row)
		if isTerminal && row.Page != "" {
			out = append(out, indent+row.Line+"\n"+indent+plaintext.Cell(row.Page)+"\n"...)
		}
	}
	return out
}
