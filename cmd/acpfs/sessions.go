package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"acpfs/internal/catalog"
	"acpfs/internal/search"
)

type sessionsFlags struct {
	choice choiceFlags
	table  tableFlags
	best   bool
	chat   bool
	live   bool
	limit  int
}

func sessionsCommand(flags *globalFlags) *cobra.Command {
	var s sessionsFlags
	command := &cobra.Command{
		Use:   "sessions [--best|--live] [--chat] [--limit N] [--json] [--project PROJECT] [--since WHEN] [WORD...]",
		Short: "List the sessions that hold some words, newest first",
		Long: "List the sessions that hold every WORD, as plain text in any case, in their titles, pages or\n" +
			"trajectories. Piped, the rows are those of index/sessions.tsv. The exit status is 0 if a\n" +
			"session was listed, 1 if none was, and 2 after an error or if anything could not be read.\n\n" +
			bestHelp,
		RunE: flags.run(s.run),
	}
	s.choice.addTo(command)
	s.table.addTo(command)
	set := command.Flags()
	set.BoolVar(&s.best, "best", false, "list the ten likeliest sessions, best first; a word may be missing")
	set.BoolVar(&s.chat, "chat", false, "search only titles and what chat.md shows: no thinking or tool output")
	set.BoolVar(&s.live, "live", false, "list only the sessions that have a live client, those that wait for you first")
	set.IntVar(&s.limit, "limit", 0, "list at most `N` sessions")
	return command
}

func (s *sessionsFlags) run(a *app, words []string) error {
	if s.limit < 0 {
		return fmt.Errorf("--limit %d is not a number of sessions", s.limit)
	}
	if s.best && s.live {
		return errors.New("--best and --live each set the order; choose one")
	}
	if s.best {
		return s.listBest(a, words)
	}
	finder, err := search.NewFinder(words, a.pageOptions(s.chat))
	if err != nil {
		return err
	}
	filter, err := s.choice.filter()
	if err != nil {
		return err
	}
	filter.Live = s.live
	sessions, err := a.catalog.Choose(filter)
	if err != nil {
		return err
	}
	trouble := complainOfLeftOut(sessions)
	printer := newSessionPrinter(s.table, sessions)
	if s.live {
		printer.addTurnColumns()
	}
	finder.AlwaysQuotes = s.table.isJSON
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
		if err := printer.print(verdict); err != nil {
			return err
		}
		if printer.printed == s.limit {
			break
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
