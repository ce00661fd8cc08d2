package main

import (
	"bufio"
	"errors"
	"fmt"
	"os"
	"regexp"
	"strconv"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"acpfs/internal/search"
	"acpfs/pages"
)

type grepFlags struct {
	ignoreCase, fixed, namesOnly bool
	choice                       choiceFlags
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
	g.choice.addTo(command)
	return command
}

func (g *grepFlags) run(a *app, args []string) error {
	pattern, err := search.Compile(args[0], g.fixed, g.ignoreCase)
	if err != nil {
		return err
	}
	since, err := parseSince(g.choice.since, time.Now())
	if err != nil {
		return err
	}
	s := search.Search{Pattern: pattern, Since: since, FirstOnly: g.namesOnly,
		Pages: pages.Options{Format: pages.Markdown, Bytes: int(a.config.Page.Bytes)}}
	sessions, leftOut, err := g.choice.choose(a.catalog, &s)
	if err != nil {
		return err
	}
	var trouble error
	for _, omission := range leftOut {
		complain(omission)
		trouble = exitStatus(2)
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
