package main

import (
	"bufio"
	"errors"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"acpfs/internal/catalog"
	"acpfs/internal/event"
	"acpfs/internal/search"
	"acpfs/pages"
)

type grepFlags struct {
	ignoreCase, fixed, namesOnly bool
	project, since               string
}

func grepCommand(flags *globalFlags) *cobra.Command {
	var g grepFlags
	command := &cobra.Command{
		Use:   "grep [-i] [-F] [-l] [--project NAME] [--since WHEN] PATTERN",
		Short: "Search all history, newest first",
		Long: "Search every session's pages/ and records/, trajectories included, newest first.\n" +
			"PATTERN is an extended regular expression (RE2). The exit status is 0 if a line\n" +
			"matched, 1 if none did, and 2 after an error or if anything could not be read.",
		Args: arguments(1, 1),
		RunE: flags.run(g.run),
	}
	command.Flags().BoolVarP(&g.ignoreCase, "ignore-case", "i", false, "ignore case")
	command.Flags().BoolVarP(&g.fixed, "fixed-strings", "F", false, "take PATTERN as plain text")
	command.Flags().BoolVarP(&g.namesOnly, "files-with-matches", "l", false,
		"print only the names of the files that match")
	command.Flags().StringVar(&g.project, "project", "", "search only the project with this `NAME` in projects/")
	command.Flags().StringVar(&g.since, "since", "",
		"search only pages that end after `WHEN`: 90m, 6h, 3d, 2w, today, yesterday, 2027-01-02 or RFC 3339")
	return command
}

func (g *grepFlags) run(a *app, args []string) error {
	pattern, err := search.Compile(args[0], g.fixed, g.ignoreCase)
	if err != nil {
		return err
	}
	since, err := parseSince(g.since, time.Now())
	if err != nil {
		return err
	}
	s := search.Search{Pattern: pattern, Since: since, FirstOnly: g.namesOnly,
		Pages: pages.Options{Format: pages.Markdown, Bytes: int(a.config.Page.Bytes)}}
	screen := s.Screen()
	if g.project != "" {
		screen = nil // a project's name depends on all the others
	}
	index, leftOut := a.catalog.Select(screen)
	var trouble error
	for _, omission := range leftOut {
		complain(omission)
		trouble = exitStatus(2)
	}
	sessions, err := g.choose(catalog.Unwrapped(index), since)
	if err != nil {
		return err
	}
	progress := startProgress(len(sessions))
	defer progress.stop()
	s.Progress = progress.step
	p := printer{
		out:     bufio.NewWriter(stdout{}),
		pattern: pattern.Regexp,
		colour:  term.IsTerminal(int(os.Stdout.Fd())) && os.Getenv("NO_COLOR") == "",
	}
	var status error = exitStatus(1) // until something matches
	for file := range s.Run(sessions) {
		progress.aside(func() {
			if file.Err != nil {
				complain(fmt.Errorf("%s: %w", file.Path, file.Err))
				trouble = exitStatus(2)
			} else {
				status = nil
				err = p.print(file, g.namesOnly)
			}
		})
		if err != nil {
			return err
		}
	}
	return errors.Join(trouble, status)
}

func (g *grepFlags) choose(sessions []*catalog.Described, since event.Time) ([]*catalog.Described, error) {
	if g.project != "" {
		names := catalog.ProjectNames(sessions)
		inOtherProject := func(s *catalog.Described) bool { return names[s.Info.Cwd] != g.project }
		sessions = slices.DeleteFunc(sessions, inOtherProject)
		if len(sessions) == 0 {
			return nil, fmt.Errorf("no project is named %q; `acpfs ls projects` lists them", g.project)
		}
	}
	return slices.DeleteFunc(sessions, func(s *catalog.Described) bool { return s.Info.UpdatedAt < since }), nil
}

func parseSince(when string, now time.Time) (event.Time, error) {
	today := time.Date(now.Year(), now.Month(), now.Day(), 0, 0, 0, 0, now.Location())
	moments := map[string]time.Time{"": time.UnixMilli(0), "today": today, "yesterday": today.AddDate(0, 0, -1)}
	for unit, days := range map[string]int{"d": 1, "w": 7} {
		number, hasUnit := strings.CutSuffix(when, unit)
		if count, err := strconv.ParseUint(number, 10, 16); err == nil && hasUnit {
			moments[when] = now.AddDate(0, 0, -days*int(count))
		}
	}
	if ago, err := time.ParseDuration(when); err == nil && ago >= 0 {
		moments[when] = now.Add(-ago)
	}
	for _, layout := range []string{time.DateOnly, "2006-01-02 15:04", time.DateTime, time.RFC3339} {
		if moment, err := time.ParseInLocation(layout, when, now.Location()); err == nil {
			moments[when] = moment
		}
	}
	if moment, known := moments[when]; known {
		return event.Time(moment.UnixMilli()), nil
	}
	return 0, fmt.Errorf(
		"--since %q is not a time; write one such as 90m, 6h, 3d, 2w, today, yesterday or 2027-01-02", when)
}

// printer writes hits as grep -n does, in its colours.
type printer struct {
	out     *bufio.Writer
	pattern *regexp.Regexp
	colour  bool
}

func (p printer) paint(code, text string) string {
	if !p.colour || text == "" {
		return text
	}
	return "\x1b[" + code + "m" + text + "\x1b[m"
}

func (p printer) print(file search.File, nameOnly bool) error {
	for _, hit := range file.Hits {
		line := string(hit.Line)
		if p.colour {
			line = p.pattern.ReplaceAllStringFunc(line, func(match string) string { return p.paint("1;31", match) })
		}
		if nameOnly {
			fmt.Fprintln(p.out, p.paint("35", file.Path))
		} else {
			fmt.Fprintf(p.out, "%s:%s:%s\n", p.paint("35", file.Path), p.paint("32", strconv.Itoa(hit.Number)), line)
		}
	}
	return p.out.Flush()
}
