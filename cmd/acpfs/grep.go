package main

import (
	"errors"
	"math"
	"strings"

	"github.com/spf13/cobra"

	"acpfs/internal/catalog"
	"acpfs/internal/search"
)

type grepFlags struct {
	syntax                search.Syntax
	patterns              []string
	namesOnly, counts     bool
	before, after, around uint
	mostLines             int
	onlyMatching, json    bool
	chat                  bool
	choice                choiceFlags
	isGiven               func(flag string) bool
}

const grepHelp = `Search every session's pages/ and records/, trajectories included, newest first.
A PATH of the tree narrows the search to a project, a session, an agent, a directory or a file.
PATTERN is an extended regular expression, as for grep -E, with no back-references.
A common word has megabytes of hits, and -m counts for each file. Pipe to head to bound them all.
The first search reads all history, and fills a cache that makes later ones quick.
The exit status is 0 if a line matched, 1 if none did, and 2 after an error or if
anything could not be read.`

func grepCommand(flags *globalFlags) *cobra.Command {
	var g grepFlags
	command := &cobra.Command{
		Use:   "grep [-iFwlco] [-m N] [-A|-B|-C N] [-e PATTERN]... [--chat] [--json] [--since WHEN] [PATTERN] [PATH...]",
		Short: "Search all history, newest first",
		Long:  grepHelp + "\n" + pathHelp,
		Args: func(command *cobra.Command, args []string) error {
			if len(g.patterns) > 0 {
				return nil
			}
			return arguments(1, math.MaxInt)(command, args)
		},
		RunE: flags.run(g.run),
	}
	set := command.Flags()
	set.StringArrayVarP(&g.patterns, "regexp", "e", nil,
		"search for `PATTERN`, which may start with a dash; repeatable")
	set.BoolVarP(&g.syntax.IgnoreCase, "ignore-case", "i", false, "ignore case")
	set.BoolVarP(&g.syntax.Fixed, "fixed-strings", "F", false, "take PATTERN as plain text")
	set.BoolVarP(&g.syntax.WholeWords, "word-regexp", "w", false, "match only whole words")
	set.BoolVarP(&g.namesOnly, "files-with-matches", "l", false, "print only the names of the files that match")
	set.BoolVarP(&g.counts, "count", "c", false, "print the number of matching lines of each file that has any")
	set.BoolVarP(&g.onlyMatching, "only-matching", "o", false, "print only the parts that match, each on a line")
	set.IntVarP(&g.mostLines, "max-count", "m", 0, "stop reading each file after `N` matching lines")
	set.BoolVar(&g.json, "json", false, "print an object for each line: session, path, line, text and context")
	set.UintVarP(&g.after, "after-context", "A", 0, "print `N` lines after each hit")
	set.UintVarP(&g.before, "before-context", "B", 0, "print `N` lines before each hit")
	set.UintVarP(&g.around, "context", "C", 0, "print `N` lines before and after each hit")
	set.BoolVar(&g.chat, "chat", false, "search only what chat.md shows: no thinking or tool output")
	set.BoolP("extended-regexp", "E", false, "take PATTERN as an extended regular expression (the default)")
	set.BoolP("line-number", "n", false, "print line numbers (always on)")
	set.BoolP("recursive", "r", false, "search below directories (always on)")
	g.choice.addTo(command)
	g.isGiven = set.Changed
	return command
}

func (g *grepFlags) run(a *app, args []string) error {
	patterns := g.patterns
	paths := args
	if len(patterns) == 0 {
		patterns = args[:1]
		paths = args[1:]
	}
	filter, err := g.choice.filter()
	if err != nil {
		return err
	}
	s, err := g.newSearch(a, patterns, filter)
	if err != nil {
		return err
	}
	if g.isGiven("max-count") && g.mostLines == 0 {
		return exitStatus(1) // as grep does, without a look at any file
	}
	run := grepRun{app: a, filter: filter, search: s, printer: g.newPrinter(a, s.Pattern)}
	if err := run.paths(paths); err != nil {
		return err
	}
	return run.status()
}

func (g *grepFlags) newSearch(a *app, patterns []string, filter catalog.Filter) (*search.Search, error) {
	if g.syntax.Fixed && g.isGiven("extended-regexp") {
		return nil, errors.New("-E and -F conflict; give one of them")
	}
	pattern, err := g.syntax.Compile(strings.Join(patterns, "\n"))
	if err != nil {
		return nil, err
	}
	if !g.namesOnly && !g.counts {
		pattern.Context.Before = g.contextLines("before-context", g.before)
		pattern.Context.After = g.contextLines("after-context", g.after)
	}
	pattern.MostLines = max(g.mostLines, 0) // to grep a negative count is no limit
	return &search.Search{
		Pattern: pattern, Pages: a.pageOptions(g.chat), Since: filter.Since, Until: filter.Until, FirstOnly: g.namesOnly,
	}, nil
}

// contextLines lets -A or -B overrule -C, in whatever order they come.
func (g *grepFlags) contextLines(flag string, lines uint) int {
	if !g.isGiven(flag) {
		lines = g.around
	}
	return int(min(lines, math.MaxInt32))
}
