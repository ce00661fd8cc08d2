// Package linediff compares two texts line by line.
package linediff

import (
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"
	"github.com/aymanbagabas/go-udiff/lcs"
)

// Hunks returns the hunks of a unified diff between two versions of a whole file, without
// the lines that name the file. It is "" if they are the same.
func Hunks(before, after string) string {
	unified, err := udiff.ToUnified("a", "b", before, edits(before, after), udiff.DefaultContextLines)
	if err != nil {
		panic(err) // only edits that overlap or lie outside the text fail
	}
	return strings.TrimPrefix(unified, "--- a\n+++ b\n")
}

// Excerpt is Hunks for two versions of a part of a file. Where that part lies is not
// known, so no line is numbered, and a bare "@@" stands between hunks.
func Excerpt(before, after string) string {
	var excerpt strings.Builder
	for line := range strings.Lines(Hunks(terminated(before), terminated(after))) {
		switch {
		case line[0] != '@':
			excerpt.WriteString(line)
		case excerpt.Len() > 0:
			excerpt.WriteString("@@\n")
		}
	}
	return excerpt.String()
}

func terminated(text string) string {
	if text == "" || strings.HasSuffix(text, "\n") {
		return text
	}
	return text + "\n"
}

func edits(before, after string) []udiff.Edit {
	oldLines := slices.Collect(strings.Lines(before))
	newLines := slices.Collect(strings.Lines(after))
	offsets := make([]int, len(oldLines)+1)
	for i, line := range oldLines {
		offsets[i+1] = offsets[i] + len(line)
	}
	c := comparison{oldLines: oldLines, newLines: newLines, searchesLeft: mostSearches}
	c.compare(lcs.Diff{End: len(oldLines), ReplEnd: len(newLines)})
	var found []udiff.Edit
	for _, change := range c.changes {
		added := strings.Join(newLines[change.ReplStart:change.ReplEnd], "")
		found = append(found, udiff.Edit{Start: offsets[change.Start], End: offsets[change.End], New: added})
	}
	return found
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
	searchesLeft       int
	changes            []lcs.Diff // in order
}

// compare adds the changes within a region.
func (c *comparison) compare(region lcs.Diff) {
	c.searchesLeft--
	oldLines := c.oldLines[region.Start:region.End]
	newLines := c.newLines[region.ReplStart:region.ReplEnd]
	for _, change := range lcs.DiffLines(oldLines, newLines) {
		change.Start += region.Start
		change.End += region.Start
		change.ReplStart += region.ReplStart
		change.ReplEnd += region.ReplStart
		if change != region && mayHoldCommonLines(change) && c.searchesLeft > 0 {
			c.compare(change)
		} else {
			c.changes = append(c.changes, change)
		}
	}
}

func mayHoldCommonLines(change lcs.Diff) bool {
	removed := change.End - change.Start
	added := change.ReplEnd - change.ReplStart
	return removed > 0 && added > 0 && removed+added > searchDepth/4
}
