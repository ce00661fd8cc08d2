package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"strings"
	"unicode/utf8"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"acpfs/internal/base/plaintext"
	"acpfs/internal/catalog"
	"acpfs/internal/search"
	"acpfs/internal/store"
	"acpfs/pages"
)

type sessionsFlags struct{ choice choiceFlags }

func sessionsCommand(flags *globalFlags) *cobra.Command {
	var s sessionsFlags
	command := &cobra.Command{
		Use:   "sessions [--project PROJECT] [--since WHEN] [WORD...]",
		Short: "List the sessions that hold some words, newest first",
		Long: "List the sessions that hold every WORD, as plain text in any case, in their titles, pages or\n" +
			"trajectories. Piped, the rows are those of index/sessions.tsv. The exit status is 0 if a\n" +
			"session was listed, 1 if none was, and 2 after an error or if anything could not be read.",
		RunE: flags.run(s.run),
	}
	s.choice.addTo(command)
	return command
}

func (s *sessionsFlags) run(a *app, words []string) error {
	finder, err := search.NewFinder(words, pages.Options{Format: pages.Markdown, Bytes: int(a.config.Page.Bytes)})
	if err != nil {
		return err
	}
	filter, err := s.choice.filter()
	if err != nil {
		return err
	}
	sessions, err := a.catalog.Choose(filter)
	if err != nil {
		return err
	}
	trouble := complainOfLeftOut(sessions)
	format := rowFormat(a.catalog)
	finder.Progress = statusLine.count(sessions.Len())
	var status error = exitStatus(1) // until a session is listed
	for verdict, err := range finder.Run(sessions) {
		if err != nil {
			return err
		}
		for _, unread := range verdict.Unread {
			complain(unread)
			trouble = exitStatus(2)
		}
		if !verdict.Matches {
			continue
		}
		status = nil
		if _, err := (stdout{}).Write(format(verdict)); err != nil {
			return err
		}
	}
	return errors.Join(trouble, complainOfLeftOut(sessions), status)
}

// complainOfLeftOut names what has proved unreadable since it was last called. If anything
// has, it returns grep's status for trouble.
func complainOfLeftOut(sessions *catalog.Choice) error {
	var trouble error
	for _, omission := range sessions.TakeLeftOut() {
		complain(omission)
		trouble = exitStatus(2)
	}
	return trouble
}

func rowFormat(all *catalog.Catalog) func(search.Verdict) []byte {
	if !term.IsTerminal(int(os.Stdout.Fd())) {
		return func(v search.Verdict) []byte { return v.Session.AppendRow(nil) }
	}
	width, _, _ := term.GetSize(int(os.Stdout.Fd()))
	t := sessionTable{projects: catalog.ProjectNames(all.Index()), width: cmp.Or(width, 80)}
	for _, name := range t.projects {
		t.projectWidth = max(t.projectWidth, min(utf8.RuneCountInString(name), widestProject))
	}
	return t.row
}

// widestProject keeps one long name from pushing every title to the right.
const widestProject = 24

// sessionTable lays sessions out for a terminal. Its widths are known in advance, so that each row
// can be shown as soon as it is found.
type sessionTable struct {
	projects            map[string]string // by Described.Project
	projectWidth, width int
}

func (t sessionTable) row(v search.Verdict) []byte {
	info := &v.Session.Info
	project := cmp.Or(t.projects[v.Session.Project()], v.Session.ShortProjectName())
	row := fmt.Appendf(nil, "%s  %-6s  %-8s  %-*s  %s\n",
		info.UpdatedAt.UTC().Local().Format("2006-01-02 15:04"), v.Session.Source.Kind.Name,
		plaintext.Cell(store.ShortID(v.Session.Name)), t.projectWidth, project,
		plaintext.Cell(cmp.Or(info.Title, "untitled")))
	if v.Line == "" {
		return row
	}
	const indent = "    "
	return fmt.Appendf(row, "%s%s\n", indent, excerpt(v.Line, v.Column, max(t.width-len(indent), 20)))
}

// excerpt returns at most width characters of a line, with the byte at column among them.
func excerpt(line string, column, width int) string {
	before := []rune(strings.TrimLeft(line[:column], " \t"))
	if extra := len(before) - width/3; extra > 0 {
		before = append([]rune("…"), before[extra+1:]...)
	}
	shown := []rune(string(before) + line[column:])
	if len(shown) > width {
		shown = append(shown[:width-1], '…')
	}
	return plaintext.Cell(string(shown))
}
