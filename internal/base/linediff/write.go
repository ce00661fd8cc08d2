package linediff

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/aymanbagabas/go-udiff/lcs"
)

// The library's own writer splits both texts again, counts lines from the start for each
// change, and formats each line. That took twice as long as finding the changes.

const (
	contextLines = 3
	noLineFeed   = "\\ No newline at end of file\n"
)

// scope says what was compared, and so whether lines have numbers.
type scope uint8

const (
	wholeFile scope = iota
	partOfFile
)

// write returns the changes as hunks.
func (c *comparison) write(compared scope) string {
	var out strings.Builder
	for changes := c.changes; len(changes) > 0; {
		count := changesInHunk(changes)
		region := c.withContext(changes[0], changes[count-1])
		if compared == wholeFile {
			oldRange := lineRange(c.oldStart+region.Start, c.oldStart+region.End)
			newRange := lineRange(c.newStart+region.ReplStart, c.newStart+region.ReplEnd)
			fmt.Fprintf(&out, "@@ -%s +%s @@\n", oldRange, newRange)
		} else if out.Len() > 0 {
			out.WriteString("@@\n")
		}
		c.writeHunk(&out, region, changes[:count])
		changes = changes[count:]
	}
	return out.String()
}

// changesInHunk counts the first changes, as far as their contexts touch.
func changesInHunk(changes []lcs.Diff) int {
	count := 1
	for count < len(changes) && changes[count].Start-changes[count-1].End <= 2*contextLines {
		count++
	}
	return count
}

// withContext returns the region of the hunk with a first and a last change.
func (c *comparison) withContext(first, last lcs.Diff) lcs.Diff {
	before := min(contextLines, first.Start)
	after := min(contextLines, len(c.oldLines)-last.End)
	return lcs.Diff{
		Start:     first.Start - before,
		End:       last.End + after,
		ReplStart: first.ReplStart - before,
		ReplEnd:   last.ReplEnd + after,
	}
}

// lineRange names one side's lines in a hunk's header.
func lineRange(start, end int) string {
	switch end - start {
	case 0: // an empty side names the line before it
		return strconv.Itoa(start) + ",0"
	case 1:
		return strconv.Itoa(start + 1)
	}
	return strconv.Itoa(start+1) + "," + strconv.Itoa(end-start)
}

func (c *comparison) writeHunk(out *strings.Builder, region lcs.Diff, changes []lcs.Diff) {
	// This is a little too much, as both sides have the common lines.
	out.Grow(signedSize(c.oldLines[region.Start:region.End]) + signedSize(c.newLines[region.ReplStart:region.ReplEnd]))
	next := region.Start
	for _, change := range changes {
		writeLines(out, ' ', c.oldLines[next:change.Start])
		writeLines(out, '-', c.oldLines[change.Start:change.End])
		writeLines(out, '+', c.newLines[change.ReplStart:change.ReplEnd])
		next = change.End
	}
	writeLines(out, ' ', c.oldLines[next:region.End])
}

func signedSize(lines []string) int {
	size := 0
	for _, line := range lines {
		size += len("+") + len(line)
	}
	return size
}

func writeLines(out *strings.Builder, sign byte, lines []string) {
	for _, line := range lines {
		out.WriteByte(sign)
		out.WriteString(line)
		if !strings.HasSuffix(line, "\n") {
			out.WriteString("\n" + noLineFeed)
		}
	}
}
