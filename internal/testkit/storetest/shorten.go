package storetest

import (
	"crypto/sha256"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// Beyond these, only the two ends are shown.
const (
	longestLine = 1200 // bytes
	longestRun  = 12   // lines that differ only in their numbers
	longestFile = 600  // lines
)

var numbers = regexp.MustCompile(`\s*[0-9]+`)

// shorten makes a text fit for review. What it leaves out it replaces with a digest, so any change still shows.
func shorten(text string) string {
	if text != "" && !strings.HasSuffix(text, "\n") {
		text += "[no newline at the end]\n"
	}
	var lines []string
	for _, run := range runs(text) {
		if len(run) > longestRun {
			run = ends(run, 3)
		}
		for _, line := range run {
			lines = append(lines, shortenLine(line))
		}
	}
	if len(lines) > longestFile {
		lines = ends(lines, longestFile/4)
	}
	return strings.Join(lines, "")
}

// runs groups neighbouring lines that differ only in their numbers.
func runs(text string) [][]string {
	var runs [][]string
	previous := ""
	for line := range strings.Lines(text) {
		shape := numbers.ReplaceAllString(line, "")
		if shape != previous {
			runs = append(runs, nil)
		}
		last := len(runs) - 1
		runs[last] = append(runs[last], line)
		previous = shape
	}
	return runs
}

// ends keeps so many lines at each end.
func ends(lines []string, keep int) []string {
	middle := lines[keep : len(lines)-keep]
	mark := fmt.Sprintf("[… %d lines, %s …]\n", len(middle), digest(strings.Join(middle, "")))
	return slices.Concat(lines[:keep], []string{mark}, lines[len(lines)-keep:])
}

func shortenLine(line string) string {
	if len(line) <= longestLine {
		return line
	}
	const keep = longestLine / 4
	head := strings.ToValidUTF8(line[:keep], "")
	tail := strings.ToValidUTF8(line[len(line)-keep:], "")
	return fmt.Sprintf("%s[… a line of %s …]%s", head, digest(line), tail)
}

func digest(text string) string {
	sum := sha256.Sum256([]byte(text))
	return fmt.Sprintf("%d bytes, sha256 %x", len(text), sum[:6])
}
