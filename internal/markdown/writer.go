package markdown

import (
	"slices"
	"strings"

	"acpfs/internal/event"
	"acpfs/internal/jsonv"
	"acpfs/internal/plaintext"
)

// writer is where logged text becomes Markdown. Layout code goes through its few
// primitives, each of which can also bound its output without unescaping anything.
// So the code that lays out a page is the code that measures it.
//
// Every block starts with a blank line and ends with a line feed.
type writer struct {
	out       []byte
	scratch   []byte // for unescaping code, which is most of a page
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
	return len(raw) + strings.Count(raw, `\`) + 2*strings.Count(raw, "\n") + plaintext.Growth(raw)
}

// delimitedBound adds room for two delimiters that outrun any backticks inside.
func delimitedBound(text jsonv.Text) int {
	return cleanBound(text) + 2*strings.Count(string(text), "`")
}

func clean(text jsonv.Text) string { return plaintext.Clean(text.Plain()) }

const wordsLimit = 200

var wordsEscaper = strings.NewReplacer(`\`, `\\`, "`", "\\`", "<", `\<`, "[", `\[`)

// words writes a short text inside a line, as nothing but text.
func (w *writer) words(text jsonv.Text) {
	switch {
	case isPlainWords(text):
		w.put(string(text))
	case w.measuring:
		w.bound += 2 * min(cleanBound(text.Head(8*wordsLimit)), wordsLimit)
	default:
		w.put(wordsEscaper.Replace(plaintext.Line(text.Head(8*wordsLimit).Plain(), wordsLimit)))
	}
}

func isPlainWords(text jsonv.Text) bool {
	for _, c := range []byte(text[:min(len(text), wordsLimit)]) {
		isPrintable := ' ' <= c && c <= '~'
		needsEscape := c == '\\' || c == '`' || c == '<' || c == '['
		if !isPrintable || needsEscape {
			return false
		}
	}
	return len(text) <= wordsLimit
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
	ticks := strings.Repeat("`", longestRun(shown)+1)
	pad := ""
	if shown == "" || shown[0] == '`' || shown[len(shown)-1] == '`' {
		pad = " "
	}
	w.put(ticks, pad, shown, pad, ticks)
	return more || shown != line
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
		w.prose(text, "> ", "")
	case w.measuring:
		w.bound += delimitedBound(text) + fenceFrame
	default:
		code := strings.Trim(plaintext.Clean(text.PlainIn(&w.scratch)), "\n")
		if code != "" {
			w.put("\n")
			w.out = appendFence(w.out, "", language(string(style)), code)
		}
	}
}

// language returns the word after a fence, which is safe only if it is plain.
func language(name string) string {
	plain := strings.TrimLeft(name, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789+-_") == ""
	if name == "" || len(name) > languageLimit || !plain || slices.Contains(drawnLanguages, strings.ToLower(name)) {
		return "text"
	}
	return name
}

// drawnLanguages is the languages that previews draw or run instead of showing, and that can fetch.
var drawnLanguages = []string{"mermaid", "plantuml", "puml", "vega", "vega-lite", "geojson", "topojson", "dataviewjs"}

// appendFence writes code with every line indented, so that none starts like a heading,
// between fences longer than any run of backticks in it, so that none can close them.
func appendFence(out []byte, prefix, language, code string) []byte {
	fence := prefix + "  " + strings.Repeat("`", max(3, longestRun(code)+1))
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
			out = append(out, ' ', ' ')
			out = append(out, code[:size]...)
		}
		out = append(out, '\n')
		code = code[min(size+1, len(code)):]
	}
	out = append(out, fence...)
	return append(out, '\n')
}

// diff writes a change to a file.
func (w *writer) diff(d *event.Diff) {
	switch {
	case d.Unified != "":
		w.text(event.Patch, d.Unified)
	case w.measuring: // the counts leave room for a sign on each line
		w.bound += delimitedBound(d.Old) + delimitedBound(d.New) + fenceFrame + 8 +
			strings.Count(string(d.Old), `\`) + strings.Count(string(d.New), `\`) +
			strings.Count(string(d.Old), "\n") + strings.Count(string(d.New), "\n")
	case d.Old != d.New:
		w.put("\n")
		w.out = appendFence(w.out, "", string(event.Patch), lineDiff(clean(d.Old), clean(d.New)))
	}
}

// lineDiff shows the lines between the common start and end as removed and added.
// Edits are single replacements, so a finer diff would rarely be shorter.
func lineDiff(before, after string) string {
	const context = 3
	split := func(text string) []string {
		if text == "" {
			return nil
		}
		return strings.Split(strings.TrimSuffix(text, "\n"), "\n")
	}
	old, now := split(before), split(after)
	start, end := 0, 0
	for start < min(len(old), len(now)) && old[start] == now[start] {
		start++
	}
	for end < min(len(old), len(now))-start && old[len(old)-1-end] == now[len(now)-1-end] {
		end++
	}
	var diff strings.Builder
	write := func(sign string, lines []string) {
		for _, line := range lines {
			diff.WriteString(sign + line + "\n")
		}
	}
	write(" ", old[max(start-context, 0):start])
	write("-", old[start:len(old)-end])
	write("+", now[start:len(now)-end])
	write(" ", old[len(old)-end:][:min(end, context)])
	return diff.String()
}
