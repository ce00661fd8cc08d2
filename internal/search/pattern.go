package search

import (
	"bytes"
	"cmp"
	"fmt"
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"
	"unsafe"

	"acpfs/internal/needle"
)

// Pattern is a regular expression, and the words that any match must hold.
type Pattern struct {
	*regexp.Regexp
	// clauses must all be met, the most telling first.
	clauses []clause
	anyCase bool
}

// clause is met by a text that holds any of its words.
type clause struct {
	words   []string
	needles []needle.Needle
}

// Compile reads a pattern as grep -E does, or with fixed as grep -F. As there, each
// line of it is a pattern of its own.
func Compile(text string, fixed, ignoreCase bool) (*Pattern, error) {
	lines := strings.Split(text, "\n")
	for i := range lines {
		if fixed {
			lines[i] = regexp.QuoteMeta(lines[i])
		}
	}
	expression := strings.Join(lines, "|")
	if ignoreCase {
		expression = "(?i)" + expression
	}
	compiled, err := regexp.Compile(expression)
	if err != nil {
		return nil, fmt.Errorf("%w; to search for the text as it is, add -F", err)
	}
	compiled.Longest()
	parsed, _ := syntax.Parse(expression, syntax.Perl)
	p := &Pattern{Regexp: compiled}
	for _, words := range p.required(parsed) {
		c := clause{words: words}
		for _, word := range words {
			c.needles = append(c.needles, needle.New(word, p.anyCase))
		}
		p.clauses = append(p.clauses, c)
	}
	return p, nil
}

const shortestWord, mostAlternatives = 3, 8

// required returns sets of words, the most telling first. A match has a word of each.
func (p *Pattern) required(re *syntax.Regexp) (clauses [][]string) {
	switch re.Op {
	case syntax.OpLiteral:
		p.anyCase = p.anyCase || re.Flags&syntax.FoldCase != 0
		for _, word := range strings.FieldsFunc(string(re.Rune), func(r rune) bool { return !isWordByte(r) }) {
			if len(word) >= shortestWord {
				clauses = append(clauses, []string{word})
			}
		}
	case syntax.OpConcat, syntax.OpCapture, syntax.OpPlus, syntax.OpRepeat:
		for _, sub := range re.Sub {
			if re.Op != syntax.OpRepeat || re.Min > 0 {
				clauses = append(clauses, p.required(sub)...)
			}
		}
	case syntax.OpAlternate:
		var either []string
		for _, sub := range re.Sub {
			branch := p.required(sub)
			if branch == nil || len(either) > mostAlternatives {
				return nil
			}
			either = append(either, branch[0]...)
		}
		clauses = [][]string{either}
	}
	slices.SortStableFunc(clauses, func(a, b []string) int { return cmp.Compare(worth(b), worth(a)) })
	return clauses
}

func isWordByte(r rune) bool {
	return r == '_' || '0' <= r && r <= '9' || 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z'
}

// worth prefers words that only a log can have, and long ones.
func worth(words []string) int {
	if slices.ContainsFunc(words, isOwnWord) {
		return 0
	}
	return len(slices.MinFunc(words, func(a, b string) int { return len(a) - len(b) }))
}

func (c *clause) metBy(text string) bool {
	return slices.ContainsFunc(c.needles, func(n needle.Needle) bool { return n.In(text) })
}

// Hit is a line that matches.
type Hit struct {
	Number int
	Line   []byte
}

// hits returns the lines of a file that match.
func (p *Pattern) hits(file []byte, firstOnly bool) (hits []Hit) {
	text := func(b []byte) string { return unsafe.String(unsafe.SliceData(b), len(b)) }
	unmet := func(b []byte) bool {
		return slices.ContainsFunc(p.clauses, func(c clause) bool { return !c.metBy(text(b)) })
	}
	if unmet(file) {
		return nil
	}
	number := 0
	for line := range bytes.Lines(file) {
		number++
		if line = bytes.TrimSuffix(line, []byte{'\n'}); !unmet(line) && p.Match(line) {
			if hits = append(hits, Hit{number, bytes.Clone(line)}); firstOnly {
				break
			}
		}
	}
	return hits
}
