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
	if first, _ := utf8.DecodeRuneInString(rest); label != "" && !unicode.IsLetter(first) {
		p.line(label) // on the same line it would change what that line is
		p.line("")
	} else if label != "" {
		rest = label + " " + rest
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
	// unsure is set when links or tables may have taken backticks for their own, so
	// that what looks like a code span need not be one. It lasts for the paragraph.
	unsure bool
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
		if closing := strings.TrimSpace(line); strings.HasPrefix(closing, marker) && strings.Trim(closing, marker[:1]) == "" {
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
	p.inParagraph, p.unsure = false, false
	return rest
}

func (p *proseWriter) line(line string) {
	if strings.TrimLeft(line, " \t") == "" {
		p.out = append(append(p.out, strings.TrimSpace(p.prefix)...), '\n')
		p.inParagraph, p.unsure = false, false
		return
	}
	p.out = append(p.out, p.prefix...)
	quoted := strings.TrimLeft(line, " \t>")
	content := withoutContainers(quoted)
	if p.inParagraph && isUnderline(quoted) {
		p.out = append(append(append(p.out, line[:len(line)-len(quoted)]...), '\\'), quoted...)
	} else {
		if strings.HasPrefix(line, "- ") && content != "" {
			p.unsure = false // a list item is a paragraph of its own
		}
		p.out = append(p.out, line[:len(line)-len(content)]...)
		p.content(content)
	}
	p.out, p.inParagraph = append(p.out, '\n'), true
}

func isUnderline(s string) bool {
	s = strings.TrimRight(s, " \t")
	return s != "" && (s[0] == '=' || s[0] == '-') && strings.Trim(s, s[:1]) == ""
}

// withoutContainers skips the markers of lists and quotes, after which a block may start.
func withoutContainers(s string) string {
	for s != "" {
		rest := s[1:]
		if number := strings.TrimLeft(s, "0123456789"); len(number) < len(s) && number != "" && (number[0] == '.' || number[0] == ')') {
			rest = number[1:]
		} else if s[0] != '-' && s[0] != '*' && s[0] != '+' {
			return s
		}
		if rest == "" || rest[0] != ' ' && rest[0] != '\t' {
			return s
		}
		s = strings.TrimLeft(rest, " \t>")
	}
	return s
}

func (p *proseWriter) content(s string) {
	const demoted = "####"
	if title := strings.TrimLeft(s, "#"); len(title) < len(s) && len(s)-len(title) < len(demoted) && (title == "" || title[0] == ' ' || title[0] == '\t') {
		p.out, s = append(p.out, demoted...), title
	} else if strings.HasPrefix(s, "~~~") || fenceMarker(s) != "" {
		p.out, p.unsure = append(p.out, '\\', s[0]), true // a fence inside a container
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
		size, rest := 1, s[at+1:]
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
				p.out, at = append(p.out, '!', '\\'), at+1
			}
		case ']':
			p.unsure = p.unsure || mayHideBackticks(rest)
		case '`':
			at += p.backticks(s[:at], s[at:])
			continue
		}
		p.out, at = append(p.out, s[at:at+size]...), at+size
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
	run, end := len(s)-len(strings.TrimLeft(s, "`")), 0
	if !p.unsure {
		end = closingRun(s, run)
		p.unsure = endsInAddress(before) || strings.Contains(s[:end], "|") || strings.HasSuffix(before, "\\`")
	}
	switch {
	case p.unsure:
		p.out = append(p.out, s[:run]...)
	case end > 0:
		p.out = append(p.out, s[:end]...)
		return end
	default:
		p.out = append(p.out, strings.Repeat("\\`", run)...)
	}
	return run
}

// farthest bounds each search along a line, so that no line takes quadratic time.
const farthest = 2048

// endsInAddress reports whether s ends in a word that a preview may turn into a link.
func endsInAddress(s string) bool {
	word := s[max(len(s)-farthest, 0):]
	word = word[strings.LastIndexAny(word, " \t")+1:]
	return len(word) == farthest || strings.Contains(word, "://") || strings.Contains(word, "www.")
}

// closingRun returns the offset after the next run of exactly size backticks, or 0.
func closingRun(s string, size int) int {
	for at := size; at < farthest; {
		gap := strings.IndexByte(s[at:min(len(s), farthest)], '`')
		if gap < 0 {
			break
		}
		start := at + gap
		if at = len(s) - len(strings.TrimLeft(s[start:], "`")); at-start == size {
			return at
		}
	}
	return 0
}
