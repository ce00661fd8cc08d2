package markdown

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"acpfs/internal/base/jsonv"
	"acpfs/internal/base/plaintext"
)

// Prose is Markdown already, and each of its lines is written as one run of its own
// bytes, so that a search finds what was typed. Only what stands around a line changes:
//
//   - A paragraph that could load something, hide something or pass for a heading of
//     acpfs's is wrapped whole, as code. hazard.go tells which.
//   - The agent's headings get more # before them, which moves them below level 3.
//   - Code blocks are indented, so that they are code in any context, and are always closed.

// proseStyle is how a block of prose is set.
type proseStyle struct {
	prefix string // before each line
	label  string // before the first
	// isTyped is set for words said to the agent, where # is as likely to start a pasted
	// comment as a heading.
	isTyped bool
}

var (
	plainProse   = proseStyle{}
	typedProse   = proseStyle{isTyped: true}
	quotedProse  = proseStyle{prefix: "> "}
	thoughtProse = proseStyle{prefix: "> ", label: "*Thinking:*"}
)

const (
	// proseFrame covers a block's first line, its label, and a fence that it leaves open.
	proseFrame = 48
	// wrapCost covers the fences around a paragraph, or what is put before a heading.
	wrapCost = 2 * len(">   ```\n")
)

// prose writes a block of prose.
func (w *writer) prose(text jsonv.Text, style proseStyle) {
	if w.measuring {
		w.bound += proseBound(text) + proseFrame
		return
	}
	whole := strings.Trim(plaintext.Clean(text.PlainIn(&w.scratch)), "\n")
	if strings.Trim(whole, " \t\n") == "" {
		return
	}
	p := proseWriter{out: append(w.out, '\n'), proseStyle: style}
	lines := strings.Split(whole, "\n")
	for len(lines) > 0 {
		size := 1
		switch {
		case isBlank(lines[0]):
			p.writeLabel()
			p.line("", lines[0])
		case fenceMarker(lines[0]) != "":
			size = codeBlockSize(lines)
			p.codeBlock(lines[:size])
		default:
			size = paragraphSize(lines)
			p.paragraph(lines[:size])
		}
		lines = lines[size:]
	}
	w.out = p.out
}

type proseWriter struct {
	out []byte
	proseStyle
}

func isBlank(line string) bool { return strings.TrimLeft(line, " \t") == "" }

// line writes a line with something before it.
func (p *proseWriter) line(before, line string) {
	if line == "" {
		p.out = append(p.out, strings.TrimSpace(p.prefix)...)
	} else {
		p.out = append(p.out, p.prefix...)
		p.out = append(p.out, before...)
		p.out = append(p.out, line...)
	}
	p.out = append(p.out, '\n')
}

// writeLabel writes the label as a paragraph of its own, unless it is written already.
func (p *proseWriter) writeLabel() {
	if p.label != "" {
		p.line("", p.label)
		p.line("", "")
		p.label = ""
	}
}

// wrap writes lines as code.
func (p *proseWriter) wrap(lines []string) {
	p.writeLabel()
	p.out = appendFence(p.out, p.prefix, "", strings.Join(lines, "\n"))
}

func paragraphSize(lines []string) int {
	for i, line := range lines {
		if isBlank(line) || fenceMarker(line) != "" {
			return i
		}
	}
	return len(lines)
}

func (p *proseWriter) paragraph(lines []string) {
	if isHazard(lines, !p.isTyped) {
		p.wrap(lines)
		return
	}
	first, _ := utf8.DecodeRuneInString(lines[0])
	if p.label != "" && unicode.IsLetter(first) { // before anything else it would change what the line is
		p.line(p.label+" ", lines[0])
		p.label = ""
		lines = lines[1:]
	}
	p.writeLabel()
	for _, line := range lines {
		before := ""
		if level := ownHeadingLevel(line); level > 0 {
			before = strings.Repeat("#", ownLevels+1-level)
		}
		p.line(before, line)
	}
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

func closesFence(line, marker string) bool {
	line = strings.TrimSpace(line)
	return strings.HasPrefix(line, marker) && strings.Trim(line, marker[:1]) == ""
}

// codeBlockSize counts the lines of the code block that lines start with, and its fences.
func codeBlockSize(lines []string) int {
	marker := fenceMarker(lines[0])
	for i := 1; i < len(lines); i++ {
		if closesFence(lines[i], marker) {
			return i + 1
		}
	}
	return len(lines)
}

// codeBlock writes a code block between its own fences, or else wraps it with them.
func (p *proseWriter) codeBlock(lines []string) {
	marker := fenceMarker(lines[0])
	indent, info, _ := strings.Cut(lines[0], marker)
	code := lines[1:]
	if len(code) > 0 && code[len(code)-1] == indent+marker {
		code = code[:len(code)-1]
	}
	if !fencesHold(indent, marker, info, code) {
		p.wrap(lines)
		return
	}
	p.writeLabel()
	margin := codeIndent[min(len(indent), len(codeIndent)):]
	p.line(margin, lines[0])
	for _, line := range code {
		p.line(margin, line)
	}
	p.line(margin, indent+marker)
}

// fencesHold reports whether a code block is one in or out of any list, and is only shown.
func fencesHold(indent, marker, info string, code []string) bool {
	const deepest = "   " // a fence that is indented more is one only inside a list
	if !strings.HasPrefix(deepest, indent) || info != "" && language(info) != info {
		return false
	}
	for _, line := range code {
		leavesList := line != "" && !strings.HasPrefix(line, indent)
		if leavesList || closesFence(line, marker) {
			return false
		}
	}
	return true
}
