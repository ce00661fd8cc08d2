package searchtest

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// Hit is a line of a page or record, by the path that a search prints.
type Hit struct {
	Path   string
	Number int
	Line   string
}

func (h Hit) String() string { return fmt.Sprintf("%s:%d: %.200q", h.Path, h.Number, h.Line) }

var rank = regexp.MustCompile(`/pages/\d+_`)

// WithoutRank turns the path of a listed page into the one that a search prints.
func WithoutRank(path string) string { return rank.ReplaceAllString(path, "/pages/") }

// Compare describes a hit that a search wrongly lacks or has, or returns "". files has the texts by path.
func Compare(query Query, got, want []Hit, files map[string]string) string {
	unexpected := map[Hit]bool{}
	for _, hit := range got {
		if unexpected[hit] {
			return fmt.Sprintf("%v repeats %v", query, hit)
		}
		unexpected[hit] = true
	}
	pattern := query.Regexp()
	for _, hit := range want {
		if !unexpected[hit] && !isInFrame(hit, files[hit.Path]) && !isWorkedOut(pattern, hit.Line) {
			return fmt.Sprintf("%v misses %v", query, hit)
		}
		delete(unexpected, hit)
	}
	for hit := range unexpected {
		return fmt.Sprintf("%v adds %v", query, hit)
	}
	return ""
}

var footer = regexp.MustCompile(`\A---\n\n[^\n]*\n\z`)

// isInFrame reports whether a hit is in its file's header or footer.
func isInFrame(hit Hit, file string) bool {
	const headerLines, footerLines = 3, 3
	lines := slices.Collect(strings.Lines(file))
	bodyEnd := max(0, len(lines)-footerLines)
	return hit.Number <= headerLines || hit.Number > bodyEnd && footer.MatchString(strings.Join(lines[bodyEnd:], ""))
}

var (
	times      = regexp.MustCompile(`(\d{4}-\d\d-\d\d )?\d\d:\d\d:\d\dZ?`)
	ownNumbers = regexp.MustCompile(`records/\d+\.|position \d+|[\d.]+ (B|[KMGT]iB|bytes|lines?)\b|@@ -[\d,]+ \+[\d,]+ @@`)
	bareNumber = regexp.MustCompile(`^[\d.:-](\PL*[\d.:-])?$`)
)

// isWorkedOut reports whether each match in a line is within a time, or is a bare number
// within one of acpfs's own.
func isWorkedOut(pattern *regexp.Regexp, line string) bool {
	for _, match := range pattern.FindAllStringIndex(line, -1) {
		isInOwn := liesWithin(match, ownNumbers, line) || isInLastLineRead(match, line)
		isOwnNumber := bareNumber.MatchString(line[match[0]:match[1]]) && isInOwn
		if !isOwnNumber && !liesWithin(match, times, line) {
			return false
		}
	}
	return true
}

var linesRead = regexp.MustCompile(`^(Lines \d+ to )\d+$`)

// isInLastLineRead reports whether a match is in the end of a range that was logged as a start and a count.
func isInLastLineRead(match []int, line string) bool {
	parts := linesRead.FindStringSubmatch(line)
	return parts != nil && match[0] >= len(parts[1])
}

func liesWithin(match []int, pattern *regexp.Regexp, line string) bool {
	holdsMatch := func(span []int) bool { return span[0] <= match[0] && match[1] <= span[1] }
	return slices.ContainsFunc(pattern.FindAllStringIndex(line, -1), holdsMatch)
}
