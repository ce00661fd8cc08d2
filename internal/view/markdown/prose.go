package markdown

import (
	"iter"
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
//     acpfs's is wrapped whole, as code. hazard.go tells which. Several such paragraphs share
//     one block with all that lies between them, so a pasted log or prompt stays in one piece.
//   - Headings get more # before them, which moves them below level 3.
//   - Code blocks are indented, so that they are code in any context, and are always closed.

// proseStyle is how a block of prose is set.
type proseStyle struct {
	prefix string // before each line
	label  string // before the first
	// isTyped is set for words said to the agent. There "# Step" is as likely to be a pasted
	// comment as a heading, unless a line such as "## Context" shows that the text is a document.
	isTyped bool
}

var (
	plainProse   = proseStyle{}
	typedProse   = proseStyle{isTyped: true}
	quotedProse  = proseStyle{prefix: "> "}
	reportProse  = proseStyle{prefix: "> ", label: "*Report:*"}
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
	top, hasSections := headingsIn(lines)
	if top > 0 {
		p.demotion = ownLevels + 1 - top
	}
	from, to := hazardsIn(lines, !style.isTyped || hasSections)
	p.harmless(lines[:from])
	if from < to {
		p.wrap(lines[from:to])
	}
	p.harmless(lines[to:])
	w.out = p.out
}

// proseBlocks yields each paragraph, code block and blank line, with the number of its first line.
func proseBlocks(lines []string) iter.Seq2[int, []string] {
	return func(yield func(int, []string) bool) {
		for at := 0; at < len(lines); {
			size := max(paragraphSize(lines[at:]), 1)
			if fenceMarker(lines[at]) != "" {
				size = codeBlockSize(lines[at:])
			}
			if !yield(at, lines[at:at+size]) {
				return
			}
			at += size
		}
	}
}

// headingsIn returns the level of the largest heading that could pass for acpfs's, or 0, and
// whether any has level 2 or 3.
func headingsIn(lines []string) (top int, hasSections bool) {
	for _, block := range proseBlocks(lines) {
		if fenceMarker(block[0]) != "" {
			continue
		}
		for _, line := range block {
			level := ownHeadingLevel(line)
			if top == 0 || 0 < level && level < top {
				top = level
			}
			hasSections = hasSections || level > 1
		}
	}
	return top, hasSections
}

// hazardsIn returns the lines from the first block that must be wrapped to the end of the last.
func hazardsIn(lines []string, demotes bool) (from, to int) {
	for at, block := range proseBlocks(lines) {
		var mustWrap bool
		if fenceMarker(block[0]) != "" {
			mustWrap = !parseCodeBlock(block).fencesHold()
		} else {
			mustWrap = isHazard(block, demotes)
		}
		if !mustWrap {
			continue
		}
		if to == 0 {
			from = at
		}
		to = at + len(block)
	}
	return from, to
}

type proseWriter struct {
	out []byte
	proseStyle
	demotion int // how many levels each heading goes down
}

// harmless writes blocks that need no wrapping.
func (p *proseWriter) harmless(lines []string) {
	for _, block := range proseBlocks(lines) {
		switch {
		case isBlank(block[0]):
			p.writeLabel()
			p.line("", block[0])
		case fenceMarker(block[0]) != "":
			p.codeBlock(parseCodeBlock(block))
		default:
			p.paragraph(block)
		}
	}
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
	first, _ := utf8.DecodeRuneInString(lines[0])
	if p.label != "" && unicode.IsLetter(first) { // before anything else it would change what the line is
		p.line(p.label+" ", lines[0])
		p.label = ""
		lines = lines[1:]
	}
	p.writeLabel()
	for _, line := range lines {
		before := ""
		if level := headingLevel(line); level > 0 {
			before = strings.Repeat("#", min(p.demotion, deepestLevel-level))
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

// codeBlock is a fenced block as it was logged.
type codeBlock struct {
	indent, marker, info string // of its first line
	code                 []string
}

func parseCodeBlock(lines []string) codeBlock {
	c := codeBlock{marker: fenceMarker(lines[0]), code: lines[1:]}
	c.indent, c.info, _ = strings.Cut(lines[0], c.marker)
	if last := len(c.code) - 1; last >= 0 && c.code[last] == c.indent+c.marker {
		c.code = c.code[:last]
	}
	return c
}

// codeBlock writes a code block between its own fences.
func (p *proseWriter) codeBlock(c codeBlock) {
	p.writeLabel()
	margin := codeIndent[min(len(c.indent), len(codeIndent)):]
	p.line(margin, c.indent+c.marker+c.info)
	for _, line := range c.code {
		p.line(margin, line)
	}
	p.line(margin, c.indent+c.marker)
}

// fencesHold reports whether a code block is one in or out of any list, and is only shown.
func (c codeBlock) fencesHold() bool {
	const deepest = "   " // a fence that is indented more is one only inside a list
	if !strings.HasPrefix(deepest, c.indent) || c.info != "" && language(c.info) != c.info {
		return false
	}
	for _, line := range c.code {
		leavesList := line != "" && !strings.HasPrefix(line, c.indent)
		if leavesList || closesFence(line, c.marker) {
			return false
		}
	}
	return true
}
