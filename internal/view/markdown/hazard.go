package markdown

import (
	"slices"
	"strings"
)

// What a preview would make of logged text. Every doubt counts as a hazard, since wrapping
// too much costs only looks.

const (
	// ownLevels is how many levels of heading belong to acpfs.
	ownLevels = 3
	// deepestLevel is the last that Markdown has.
	deepestLevel = 6
)

// headingLevel returns the level of the heading that s is, or else 0.
func headingLevel(s string) int {
	title := strings.TrimLeft(s, "#")
	level := len(s) - len(title)
	if level > deepestLevel || title != "" && !startsWithBlank(title) {
		return 0
	}
	return level
}

// ownHeadingLevel is headingLevel for the levels that are acpfs's.
func ownHeadingLevel(s string) int {
	if level := headingLevel(s); level <= ownLevels {
		return level
	}
	return 0
}

// isHazard reports whether a paragraph may hold HTML, an image, a link's definition, a
// fence, or a heading of acpfs's. With demotes, a heading that starts its line is none.
func isHazard(lines []string, demotes bool) bool {
	scan := inlineScan{mayBeTable: slices.ContainsFunc(lines[1:], mayUnderlineTableHead)}
	for i, line := range lines {
		quoted := strings.TrimLeft(line, " \t>")
		content := withoutContainers(quoted)
		isDemoted := demotes && content == line
		if i > 0 && isUnderline(quoted) || ownHeadingLevel(content) > 0 && !isDemoted || opensBlock(content) {
			return true
		}
		if strings.HasPrefix(line, "- ") && content != "" {
			scan.spansUncertain = false // a list item is a paragraph of its own
		}
		if scan.findsHazard(line) {
			return true
		}
	}
	return false
}

// opensBlock reports whether s may start a code block, a block of HTML or a link's definition.
func opensBlock(s string) bool {
	isDefinition := strings.HasPrefix(s, "[") && strings.Contains(s, "]:")
	return isDefinition || fenceMarker(s) != "" || startsTag(s)
}

func startsTag(s string) bool {
	if len(s) < 2 || s[0] != '<' {
		return false
	}
	return isLetter(s[1]) || s[1] == '/' || s[1] == '!' || s[1] == '?'
}

func isLetter(c byte) bool { return 'a' <= c|0x20 && c|0x20 <= 'z' }

// startsHazardInLine has the first byte of all that isHazardInLine looks for past the start of a text.
var startsHazardInLine = [256]bool{'\\': true, '`': true, '<': true, '!': true, ']': true}

// isHazardInLine is isHazard for a text that acpfs puts beside others in a line or a list item.
func isHazardInLine(s string) bool {
	content := withoutContainers(strings.TrimLeft(s, " >"))
	if ownHeadingLevel(content) > 0 || opensBlock(content) || strings.ContainsAny(s, "\\`<") {
		return true
	}
	return strings.Contains(s, "![") || strings.Contains(s, "](") || strings.Contains(s, "][")
}

func isUnderline(s string) bool {
	s = strings.TrimRight(s, " \t")
	return s != "" && (s[0] == '=' || s[0] == '-') && strings.Trim(s, s[:1]) == ""
}

// mayUnderlineTableHead is true of a line such as |---|--:|, without which a paragraph is no table.
func mayUnderlineTableHead(s string) bool {
	return strings.Trim(s, "|-: \t>") == "" && strings.Contains(s, "-")
}

// withoutContainers skips the markers of lists and quotes, after which a block may start.
func withoutContainers(s string) string {
	for {
		marker := listMarkerSize(s)
		if marker == 0 || !startsWithBlank(s[marker:]) {
			return s
		}
		s = strings.TrimLeft(s[marker:], " \t>")
	}
}

// listMarkerSize returns the length of the bullet, or the number and its dot or bracket, that s starts with, or 0.
func listMarkerSize(s string) int {
	rest := strings.TrimLeft(s, "0123456789")
	if rest == "" {
		return 0
	}
	digits := len(s) - len(rest)
	isNumbered := digits > 0 && (rest[0] == '.' || rest[0] == ')')
	isBullet := s[0] == '-' || s[0] == '*' || s[0] == '+'
	if isNumbered || isBullet {
		return digits + 1
	}
	return 0
}

func startsWithBlank(s string) bool { return s != "" && (s[0] == ' ' || s[0] == '\t') }

// inlineScan reads the lines of a paragraph in turn.
type inlineScan struct {
	// spansUncertain is set when a link, a table or an earlier line may have taken backticks
	// for its own, so that what looks like a code span need not be one.
	spansUncertain bool
	// tagOpen is set after what would be a tag if a > followed.
	tagOpen bool
	// mayBeTable is set if a | may end a cell, which it does even inside a code span.
	mayBeTable bool
}

// isInlineSyntax spares most bytes the switch in findsHazard.
var isInlineSyntax = [256]bool{'<': true, '>': true, '!': true, ']': true, '`': true}

// findsHazard reports whether a line has an image, or ends a tag, outside code spans.
func (n *inlineScan) findsHazard(line string) bool {
	for at := 0; at < len(line); at++ {
		if !isInlineSyntax[line[at]] {
			continue
		}
		rest := line[at+1:]
		switch line[at] {
		case '<':
			n.tagOpen = n.tagOpen || startsTag(line[at:])
			n.spansUncertain = n.spansUncertain || !startsWithBlank(rest)
		case '>':
			if n.tagOpen {
				return true
			}
		case '!':
			if strings.HasPrefix(rest, "[") {
				return true
			}
		case ']':
			n.spansUncertain = n.spansUncertain || mayHideBackticks(rest)
		case '`':
			at += n.skipSpan(line[:at], line[at:]) - 1
		}
	}
	return false
}

// skipSpan returns the length of the code span that s starts with, or else 1.
func (n *inlineScan) skipSpan(before, s string) int {
	if n.spansUncertain || n.tagOpen {
		return 1
	}
	run := len(s) - len(strings.TrimLeft(s, "`"))
	end := closingRun(s, run)
	mayBeInLink := endsInAddress(before) || isInEmail(before, s)
	mayCrossCells := n.mayBeTable && strings.Contains(s[:end], "|")
	if end == 0 || mayBeInLink || mayCrossCells || strings.HasSuffix(before, `\`) {
		n.spansUncertain = true
		return 1
	}
	return end
}

// mayHideBackticks reports whether the text after a bracket could be a link's target,
// title or label that goes on past a backtick.
func mayHideBackticks(s string) bool {
	if strings.HasPrefix(s, "(") {
		end := strings.IndexAny(s[1:], "()`\"'<\\")
		return end < 0 || s[1+end] != ')'
	}
	return strings.HasPrefix(s, ":") || strings.HasPrefix(s, "[")
}

// searchLimit bounds each search along a line, so that no line takes quadratic time.
const searchLimit = 2048

// endsInAddress reports whether s ends in a word that a preview may turn into a link.
func endsInAddress(s string) bool {
	word := s[max(len(s)-searchLimit, 0):]
	word = word[strings.LastIndexAny(word, " \t")+1:]
	return len(word) == searchLimit || strings.Contains(word, "://") || strings.Contains(word, "www.")
}

// isInEmail reports whether the place between before and after may lie in an email address.
func isInEmail(before, after string) bool {
	if before == "" || startsWithBlank(before[len(before)-1:]) {
		return false
	}
	word, _, _ := strings.Cut(after[:min(len(after), searchLimit)], " ")
	return len(word) == searchLimit || strings.Contains(word, "@")
}

// closingRun returns the offset after the next run of exactly size backticks, or 0.
func closingRun(s string, size int) int {
	for at := size; at < searchLimit; {
		gap := strings.IndexByte(s[at:min(len(s), searchLimit)], '`')
		if gap < 0 {
			break
		}
		start := at + gap
		at = len(s) - len(strings.TrimLeft(s[start:], "`"))
		if at-start == size {
			return at
		}
	}
	return 0
}
