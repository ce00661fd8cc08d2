package search

import (
	"iter"
	"slices"
	"strings"
	"unicode/utf8"
	"unsafe"

	"acpfs/internal/needle"
)

// Hit is a line that matches, or one that is shown around it.
type Hit struct {
	Number    int
	Line      []byte
	IsContext bool
}

// Context is how many lines to show around each line that matches.
type Context struct{ Before, After int }

// matches reports whether a line, without its end, matches.
func (p *Pattern) matches(line string) bool {
	if !meetsAll(p.onPage, line) {
		return false
	}
	if p.bounded == nil {
		return p.MatchString(line)
	}
	earliest := p.FindStringIndex(line)
	return earliest != nil && p.bounded.find(line, earliest[0]) != nil
}

// Spans returns the start and end of each match in a line.
func (p *Pattern) Spans(line string) [][]int {
	if p.bounded == nil {
		return p.FindAllStringIndex(line, -1)
	}
	var spans [][]int
	for from := 0; from < len(line); {
		span := p.bounded.find(line, from)
		if span == nil {
			break
		}
		spans = append(spans, span)
		_, width := utf8.DecodeRuneInString(line[span[0]:])
		from = max(span[1], span[0]+width)
	}
	return spans
}

// Select yields those of a file's lines that match, with their context.
func (p *Pattern) Select(lines iter.Seq[string]) iter.Seq[Hit] {
	return p.Context.around(numbered(lines), p.matches)
}

func numbered(lines iter.Seq[string]) iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		number := 0
		for line := range lines {
			number++
			if !yield(number, line) {
				return
			}
		}
	}
}

// linesOf yields a text's lines with their numbers, less some that can be no hit.
func (p *Pattern) linesOf(text string) iter.Seq2[int, string] {
	if p.Context != (Context{}) || len(p.onPage) == 0 || !p.onPage[0].canBeLocatedIn(text) {
		return numbered(strings.Lines(text))
	}
	return p.onPage[0].linesIn(text)
}

// canBeLocatedIn reports whether needles find every occurrence of the phrases in a text.
func (c clause) canBeLocatedIn(text string) bool {
	return !slices.ContainsFunc(c, func(p phrase) bool { return len(p.text) < needle.Shortest || p.needsFolding(text) })
}

// linesIn jumps to the lines that hold one of the phrases.
func (c clause) linesIn(text string) iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		needles := c.needles()
		nextOfEach := make([]int, len(needles))
		number := 0
		for done := 0; done < len(text); {
			at := needle.NextOfAny(text, done, needles, nextOfEach)
			if at == len(text) {
				return
			}
			start := needle.LastLineStart(text[:at])
			line, _, _ := strings.Cut(text[start:], "\n")
			number += strings.Count(text[done:start], "\n") + 1
			if !yield(number, line) {
				return
			}
			done = start + len(line) + 1
		}
	}
}

func (c Context) around(lines iter.Seq2[int, string], matches func(line string) bool) iter.Seq[Hit] {
	return func(yield func(Hit) bool) {
		var before []string // the lines just passed over
		owed := 0           // lines of context after the last match
		for number, line := range lines {
			line = strings.TrimSuffix(line, "\n")
			isMatch := matches(line)
			switch {
			case isMatch:
				owed = c.After
			case owed > 0:
				owed--
			case c.Before > 0:
				before = append(before[max(0, len(before)+1-c.Before):], line)
				continue
			default:
				continue
			}
			for i, passed := range before {
				if !yield(Hit{number - len(before) + i, []byte(passed), true}) {
					return
				}
			}
			before = before[:0]
			if !yield(Hit{number, []byte(line), !isMatch}) {
				return
			}
		}
	}
}

// hits returns the lines of a file that pass matches, with their context. They must match the pattern too.
func (p *Pattern) hits(matches func(line string) bool, file []byte, firstOnly bool) []Hit {
	text := unsafe.String(unsafe.SliceData(file), len(file))
	if !meetsAll(p.onPage, text) {
		return nil
	}
	var hits []Hit
	for hit := range p.Context.around(p.linesOf(text), matches) {
		hits = append(hits, hit)
		if firstOnly && !hit.IsContext {
			break
		}
	}
	return hits
}
