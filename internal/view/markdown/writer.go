package markdown

import (
	"slices"
	"strings"
	"unicode/utf8"

	"acpfs/internal/base/jsonv"
	"acpfs/internal/base/plaintext"
	"acpfs/internal/event"
)

// writer is where logged text becomes Markdown. Layout code goes through its few
// primitives, each of which can also bound its output without unescaping anything.
// So the code that lays out a page is the code that measures it.
//
// Every block starts with a blank line and ends with a line feed.
type writer struct {
	out       []byte
	scratch   []byte // for unescaping code and prose
	measuring bool
	bound     int
}

// put writes acpfs's own words.
func (w *writer) put(parts ...string) {
	for _, part := range parts {
		if w.measuring {
			w.bound += len(part)
		} else {
			w.out = append(w.out, part...)
		}
	}
}

// cleanBound bounds the cleaned text, with room for each line to be indented by two.
func cleanBound(text jsonv.Text) int {
	raw := string(text)
	return len(raw) + indentRoom(raw) + plaintext.Growth(raw)
}

func indentRoom(raw string) int { return strings.Count(raw, `\`) + 2*strings.Count(raw, "\n") }

// delimitedBound adds room for two delimiters that outrun any backticks inside.
func delimitedBound(text jsonv.Text) int {
	return cleanBound(text) + 2*strings.Count(string(text), "`")
}

func clean(text jsonv.Text) string { return plaintext.Clean(text.Plain()) }

func isNotEmpty(text jsonv.Text) bool { return text != "" }

const (
	wordsLimit = 200
	wordsBound = 3*wordsLimit + len("`  `")
)

// words writes a short text inside a line, as nothing but text: as it is, or else as a code span.
func (w *writer) words(text jsonv.Text) {
	switch {
	case isPlainWords(text):
		w.put(string(text))
	case w.measuring:
		w.bound += min(delimitedBound(text.Head(8*wordsLimit))+len("`  `…"), wordsBound)
	default:
		line := asWords(text)
		if isHazardInLine(line) {
			w.codeSpan(line)
		} else {
			w.put(line)
		}
	}
}

func asWords(text jsonv.Text) string {
	return plaintext.Line(text.Head(8*wordsLimit).Plain(), wordsLimit)
}

func isPlainWords(text jsonv.Text) bool {
	if len(text) > wordsLimit {
		return false
	}
	mayBeHazard := text != "" && !isLetter(text[0]) // no block starts with a letter
	for _, c := range []byte(text) {
		if c < ' ' || c > '~' {
			return false
		}
		mayBeHazard = mayBeHazard || startsHazardInLine[c]
	}
	return !mayBeHazard || !isHazardInLine(string(text))
}

// wordsInFull writes, as a block, each text that words has cut or put on one line.
func (w *writer) wordsInFull(texts ...jsonv.Text) {
	for _, text := range texts {
		if isPlainWords(text) {
			continue
		}
		if w.measuring || asWords(text) != strings.TrimSpace(clean(text)) {
			w.text(event.Output, text)
		}
	}
}

const (
	spanLimit = 160
	spanBound = 3*spanLimit + len("``  ``…")
)

// How much of a call's logged name is kept once its line is gone: enough to show the same heading.
const (
	keptTitleLimit   = 8 * wordsLimit
	keptSubjectLimit = 16 * spanLimit
)

// span writes a text's first line as a code span, and reports whether more is left.
func (w *writer) span(text jsonv.Text) (cut bool) {
	head := text.Head(8 * spanLimit)
	if w.measuring {
		w.bound += min(delimitedBound(head)+len("`  `…"), spanBound)
		return head != text || cleanBound(text) > spanLimit || mayHaveLineFeed(text)
	}
	whole := strings.TrimSpace(clean(head))
	line, _, hasMoreLines := strings.Cut(whole, "\n")
	more := hasMoreLines || head != text
	if more {
		line += "…"
	}
	shown := plaintext.Cut(line, spanLimit)
	w.codeSpan(shown)
	return more || shown != line
}

func (w *writer) codeSpan(shown string) {
	ticks := strings.Repeat("`", longestRun(shown)+1)
	pad := ""
	if shown == "" || shown[0] == '`' || shown[len(shown)-1] == '`' {
		pad = " "
	}
	w.put(ticks, pad, shown, pad, ticks)
}

// mayHaveLineFeed looks for a line feed in each of its spellings, without unescaping.
func mayHaveLineFeed(text jsonv.Text) bool {
	raw := string(text)
	return strings.Contains(raw, "\n") || strings.Contains(raw, `\n`) || strings.Contains(raw, `\u000`)
}

// longestRun returns the length of the longest run of backticks.
func longestRun(s string) (longest int) {
	for {
		at := strings.IndexByte(s, '`')
		if at < 0 {
			return longest
		}
		rest := strings.TrimLeft(s[at:], "`")
		longest = max(longest, len(s)-at-len(rest))
		s = rest
	}
}

const (
	codeIndent    = "  "
	languageLimit = 16
	fenceFrame    = len("\n  ```\n  \n  ```\n") + languageLimit
)

// text writes a block of logged text in a style.
func (w *writer) text(style event.Style, text jsonv.Text) {
	if text == "" {
		return
	}
	switch {
	case style == event.Quoted:
		w.prose(text, quotedProse)
	case w.measuring:
		w.bound += delimitedBound(text) + fenceFrame
	default:
		w.code(style, text.PlainIn(&w.scratch))
	}
}

// code writes unescaped text as a code block. It cannot measure.
func (w *writer) code(style event.Style, plain string) {
	code := strings.Trim(plaintext.Clean(plain), "\n")
	if code != "" {
		w.put("\n")
		w.out = appendFence(w.out, "", language(string(style)), code)
	}
}

// language returns the word after a fence, which is safe only if it is plain.
func language(name string) string {
	isPlain := name != "" && len(name) <= languageLimit && !strings.ContainsFunc(name, isOddInLanguage)
	if !isPlain || slices.Contains(drawnLanguages, strings.ToLower(name)) {
		return "text"
	}
	return name
}

func isOddInLanguage(r rune) bool {
	isAlphanumeric := r < utf8.RuneSelf && isLetter(byte(r)) || '0' <= r && r <= '9'
	return !isAlphanumeric && r != '+' && r != '-' && r != '_'
}

// drawnLanguages is the languages that previews draw or run instead of showing, and that can fetch.
var drawnLanguages = []string{"mermaid", "plantuml", "puml", "vega", "vega-lite", "geojson", "topojson", "dataviewjs"}

// fenceAround returns a fence that is longer than any run of backticks in code, so that none can close it.
func fenceAround(code string) string {
	return codeIndent + strings.Repeat("`", max(3, longestRun(code)+1))
}

// appendFence writes code between fences, with every line indented so that none starts like a heading.
func appendFence(out []byte, prefix, language, code string) []byte {
	fence := prefix + fenceAround(code)
	out = append(out, fence...)
	out = append(out, language...)
	out = append(out, '\n')
	for code != "" {
		size := strings.IndexByte(code, '\n')
		if size < 0 {
			size = len(code)
		}
		if prefix != "" {
			out = append(out, prefix...)
		}
		if size > 0 {
			out = append(out, codeIndent...)
			out = append(out, code[:size]...)
		}
		out = append(out, '\n')
		code = code[min(size+1, len(code)):]
	}
	out = append(out, fence...)
	return append(out, '\n')
}
