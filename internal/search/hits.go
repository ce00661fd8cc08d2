package search

import (
	"iter"
	"strings"
	"unicode/utf8"
	"unsafe"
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
	return p.around(lines, p.matches)
}

// around reads no further than it must. After the last of MostLines, a line is context even if it matches.
func (p *Pattern) around(lines iter.Seq[string], matches func(line string) bool) iter.Seq[Hit] {
	c := p.Context
	return func(yield func(Hit) bool) {
		var before []string // the lines just passed over
		owed := 0           // lines of context after the last match
		number, matched := 0, 0
		isFull := false
		for line := range lines {
			number++
			line = strings.TrimSuffix(line, "\n")
			isMatch := !isFull && matches(line)
			switch {
			case isMatch:
				owed = c.After
				matched++
				isFull = matched == p.MostLines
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
			if !yield(Hit{number, []byte(line), !isMatch}) || isFull && owed == 0 {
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
	for hit := range p.around(strings.Lines(text), matches) {
		hits = append(hits, hit)
		if firstOnly && !hit.IsContext {
			break
		}
	}
	return hits
}
