// Package linediff compares two texts line by line, and joins successive diffs of a file into one.
package linediff

import (
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff/lcs"
)

// Hunks returns the hunks of a unified diff between two versions of a whole file, without
// the lines that name the file. It is "" if they are the same.
func Hunks(before, after string) string {
	return compare(before, after).write(wholeFile)
}

// Excerpt is Hunks for two versions of a part of a file. Where that part lies is not
// known, so no line is numbered, and a bare "@@" stands between hunks.
func Excerpt(before, after string) string {
	return compare(terminated(before), terminated(after)).write(partOfFile)
}

func terminated(text string) string {
	if text == "" || strings.HasSuffix(text, "\n") {
		return text
	}
	return text + "\n"
}

func compare(before, after string) *comparison {
	c := &comparison{oldLines: linesOf(before), newLines: linesOf(after), searchesLeft: mostSearches}
	c.search(lcs.Diff{End: len(c.oldLines), ReplEnd: len(c.newLines)})
	return c
}

// linesOf returns a text's lines, each with its line feed if it has one.
func linesOf(text string) []string {
	lines := make([]string, 0, strings.Count(text, "\n")+1)
	return slices.AppendSeq(lines, strings.Lines(text))
}

// One search of the library gives up after about searchDepth differing lines, which keeps
// it linear, and calls all that it has not reached one change. Such a change is searched
// again, but at most mostSearches times in all, so that no input takes quadratic time.
const (
	searchDepth  = 100
	mostSearches = 64
)

type comparison struct {
	oldLines, newLines []string
	oldStart, newStart int // how many of the file's lines come before these
	searchesLeft       int
	changes            []lcs.Diff // in order
}

// search adds the changes within a region.
func (c *comparison) search(region lcs.Diff) {
	c.searchesLeft--
	oldLines := c.oldLines[region.Start:region.End]
	newLines := c.newLines[region.ReplStart:region.ReplEnd]
	for _, change := range changesBetween(oldLines, newLines) {
		change.Start += region.Start
		change.End += region.Start
		change.ReplStart += region.ReplStart
		change.ReplEnd += region.ReplStart
		if change != region && mayHoldCommonLines(change) && c.searchesLeft > 0 {
			c.search(change)
		} else {
			c.changes = append(c.changes, change)
		}
	}
}

// changesBetween spares the library its slowest case, which is common: all the lines are replaced.
func changesBetween(oldLines, newLines []string) []lcs.Diff {
	if len(oldLines)+len(newLines) > 0 && areUnrelated(oldLines, newLines) {
		return []lcs.Diff{{End: len(oldLines), ReplEnd: len(newLines)}}
	}
	return lcs.DiffLines(oldLines, newLines)
}

// areUnrelated reports whether two texts are seen at little cost to have no line in common.
func areUnrelated(oldLines, newLines []string) bool {
	if min(len(oldLines), len(newLines)) > searchDepth {
		return false
	}
	return !slices.ContainsFunc(oldLines, func(line string) bool { return slices.Contains(newLines, line) })
}

func mayHoldCommonLines(change lcs.Diff) bool {
	removed := change.End - change.Start
	added := change.ReplEnd - change.ReplStart
	return removed > 0 && added > 0 && removed+added > searchDepth/4
}
