package markdown

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"acpfs/internal/jsonv"
	"acpfs/internal/plaintext"
)

// Prose is Markdown already, and is kept as written but for what could harm a reader:
//
//   - Headings are moved below level 3, which belongs to acpfs.
//   - Images and HTML are escaped, so that a preview loads nothing.
//   - Code blocks are written again in acpfs's own form, which is code in any context
//     and is always closed.

// proseGrowth is the most that a byte of logged text can add when it is written as
// prose. It is per byte so that a message's bound is the sum of its chunks'.
var proseGrowth = [256]uint8{'\\': 3, '\n': 4, '#': 3, '`': 2, '~': 2, '<': 1, '[': 1, '=': 1, '-': 1}

// proseFrame covers a block's first line, its label, and a fence that it leaves open.
const proseFrame = 48

// proseBound bounds a text, or one chunk of it, apart from proseFrame.
func proseBound(text jsonv.Text) int {
	bound := len(text) + plaintext.Growth(string(text))
	for _, c := range []byte(text) {
		bound += int(proseGrowth[c])
	}
	return bound
}

// prose writes a block of prose with prefix before each line, and label before the first.
func (w *writer) prose(text jsonv.Text, prefix, label string) {
	if w.measuring {
		w.bound += proseBound(text) + proseFrame
		return
	}
	rest := strings.TrimRight(strings.TrimLeft(clean(text), "\n"), " \t\n")
	if rest == "" {
		return
	}
	p := proseWriter{out: append(w.out, '\n'), prefix: prefix}
	if label != "" {
		if first, _ := utf8.DecodeRuneInString(rest); unicode.IsLetter(first) {
			rest = label + " " + rest
		} else {
			p.line(label) // on the same line it would change what that line is
			p.line("")
		}
	}
	for rest != "" {
		var line string
		line, rest, _ = strings.Cut(rest, "\n")
		if marker := fenceMarker(line); marker != "" {
			rest = p.fence(line, marker, rest)
		} else {
			p.line(line)
		}
	}
	w.out = p.out
}

type proseWriter struct {
	out    []byte
	prefix string
	// inParagraph is set if the previous line could be made a heading by underlining.
	inParagraph bool
	// spansUncertain is set when links or tables may have taken backticks for their own, so
	// that what looks like a code span need not be one. It lasts for the paragraph.
	spansUncertain bool
}

// fenceMarker returns the backticks or tildes with which line opens a code block, or "".
func fenceMarker(line string) string {
	line = strings.TrimLeft(line, " \t")
	if len(line) < 3 || line[0] != '`' && line[0] != '~' {
		return ""
	}
	info := strings.TrimLeft(line, line[:1])
	if len(line)-len(info) < 3 || line[0] == '`' && strings.Contains(info, "`") {
		return ""
	}
	return line[:len(line)-len(info)]
}

// fence writes the code block that opening starts, and returns what follows it.
func (p *proseWriter) fence(opening, marker, rest string) string {
	indent, info, _ := strings.Cut(opening, marker)
	var code strings.Builder
	for rest != "" {
		var line string
		line, rest, _ = strings.Cut(rest, "\n")
		if closesFence(line, marker) {
			break
		}
		code.WriteString(strings.TrimPrefix(line, indent))
		code.WriteByte('\n')
	}
	// What follows the fence is logged text too: a plain word stays, the rest goes inside.
	info = strings.TrimSpace(info)
	if info != "" && language(info) != info {
		p.out = appendFence(p.out, p.prefix, "", info+"\n"+code.String())
	} else {
		p.out = appendFence(p.out, p.prefix, info, code.String())
	}
	p.endParagraph()
	return rest
}

func closesFence(line, marker string) bool {
	line = strings.TrimSpace(line)
	return strings.HasPrefix(line, marker) && strings.Trim(line, marker[:1]) == ""
}

func (p *proseWriter) endParagraph() {
	p.inParagraph = false
	p.spansUncertain = false
}

func (p *proseWriter) line(line string) {
	if strings.TrimLeft(line, " \t") == "" {
		p.out = append(p.out, strings.TrimSpace(p.prefix)...)
		p.out = append(p.out, '\n')
		p.endParagraph()
		return
	}
	p.out = append(p.out, p.prefix...)
	quoted := strings.TrimLeft(line, " \t>")
	content := withoutContainers(quoted)
	if p.inParagraph && isUnderline(quoted) {
		p.out = append(p.out, line[:len(line)-len(quoted)]...)
		p.out = append(p.out, '\\')
		p.out = append(p.out, quoted...)
	} else {
		if strings.HasPrefix(line, "- ") && content != "" {
			p.spansUncertain = false // a list item is a paragraph of its own
		}
		p.out = append(p.out, line[:len(line)-len(content)]...)
		p.content(content)
	}
	p.out = append(p.out, '\n')
	p.inParagraph = true
}

func isUnderline(s string) bool {
	s = strings.TrimRight(s, " \t")
	return s != "" && (s[0] == '=' || s[0] == '-') && strings.Trim(s, s[:1]) == ""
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

func (p *proseWriter) content(s string) {
	const demoted = "####"
	title := strings.TrimLeft(s, "#")
	level := len(s) - len(title)
	isHeading := level > 0 && (title == "" || startsWithBlank(title))
	switch {
	case isHeading && level < len(demoted):
		p.out = append(p.out, demoted...)
		s = title
	case strings.HasPrefix(s, "~~~") || fenceMarker(s) != "": // a fence inside a container
		p.out = append(p.out, '\\', s[0])
		p.spansUncertain = true
		s = s[1:]
	}
	p.inline(s)
}

// inline escapes what could load something, except inside code spans, where an escape
// would show. No span may cross a line, so a backtick without a partner is escaped too.
func (p *proseWriter) inline(s string) {
	for at := 0; at < len(s); {
		plain := strings.IndexAny(s[at:], "\\`<!]")
		if plain < 0 {
			p.out = append(p.out, s[at:]...)
			return
		}
		p.out = append(p.out, s[at:at+plain]...)
		at += plain
		size := 1
		rest := s[at+1:]
		switch s[at] {
		case '\\':
			if rest != "" && strings.IndexByte("\\`<", rest[0]) >= 0 {
				size = 2
			}
		case '<':
			if rest == "" || rest[0] != ' ' && rest[0] != '=' {
				p.out = append(p.out, '\\')
			}
		case '!':
			if strings.HasPrefix(rest, "[") {
				p.out = append(p.out, '!', '\\')
				at++
			}
		case ']':
			p.spansUncertain = p.spansUncertain || mayHideBackticks(rest)
		case '`':
			at += p.backticks(s[:at], s[at:])
			continue
		}
		p.out = append(p.out, s[at:at+size]...)
		at += size
	}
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

// backticks writes the code span that s starts with, or else its run of backticks, and
// returns how much of s it took.
func (p *proseWriter) backticks(before, s string) int {
	run := len(s) - len(strings.TrimLeft(s, "`"))
	end := 0
	if !p.spansUncertain {
		end = closingRun(s, run)
		p.spansUncertain = endsInAddress(before) || strings.Contains(s[:end], "|") || strings.HasSuffix(before, "\\`")
	}
	switch {
	case p.spansUncertain:
		p.out = append(p.out, s[:run]...)
	case end > 0:
		p.out = append(p.out, s[:end]...)
		return end
	default:
		p.out = append(p.out, strings.Repeat("\\`", run)...)
	}
	return run
}

// searchLimit bounds each search along a line, so that no line takes quadratic time.
const searchLimit = 2048

// endsInAddress reports whether s ends in a word that a preview may turn into a link.
func endsInAddress(s string) bool {
	word := s[max(len(s)-searchLimit, 0):]
	word = word[strings.LastIndexAny(word, " \t")+1:]
	return len(word) == searchLimit || strings.Contains(word, "://") || strings.Contains(word, "www.")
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
