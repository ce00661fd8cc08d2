package search

import (
	"fmt"
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"

	"acpfs/internal/base/grams"
)

// Pattern is a regular expression, and the phrases that any match must hold.
type Pattern struct {
	// Regexp passes over word boundaries, which bounded tests if the pattern has any.
	*regexp.Regexp
	bounded *boundedProgram
	// Context is shown with each hit.
	Context Context
	// MostLines, unless it is 0, is how many lines of a file may match, as for grep -m.
	MostLines int
	// onPage must all be met by a line that matches.
	onPage []clause
}

// Syntax is the flags of grep that say how to read a pattern.
type Syntax struct{ Fixed, IgnoreCase, WholeWords bool }

// Compile reads a pattern. As in grep, each line of it is a pattern of its own.
func (s Syntax) Compile(text string) (*Pattern, error) {
	var alternatives []string
	for line := range strings.SplitSeq(text, "\n") {
		alternative, err := s.expression(line)
		if err != nil {
			return nil, fmt.Errorf("%w; to search for the text as it is, add -F", err)
		}
		alternatives = append(alternatives, "(?:"+alternative+")")
	}
	expression := strings.Join(alternatives, "|")
	if s.IgnoreCase {
		expression = "(?i)" + expression
	}
	parsed, err := syntax.Parse(expression, syntax.Perl)
	if err != nil {
		return nil, err
	}
	p := &Pattern{onPage: required(parsed)}
	if s.WholeWords {
		expression = notAfterWord.group() + "(?:" + expression + ")" + notBeforeWord.group()
	}
	p.Regexp, err = regexp.Compile(expression)
	if err != nil {
		return nil, err
	}
	p.Longest()
	p.bounded, err = newBoundedProgram(expression)
	return p, err
}

// expression returns one line of a pattern in RE2's syntax.
func (s Syntax) expression(line string) (string, error) {
	if s.Fixed {
		return regexp.QuoteMeta(line), nil
	}
	// The line is checked alone and as typed, so that a message quotes what the person wrote.
	if _, err := syntax.Parse(line, syntax.Perl); err != nil {
		return "", err
	}
	return toRE2(line)
}

// mostAlternatives bounds a clause, since each of its phrases costs a pass over the text.
const mostAlternatives = 16

// required returns the clauses that a match meets, the most telling first.
func required(re *syntax.Regexp) []clause {
	var clauses []clause
	switch re.Op {
	case syntax.OpLiteral:
		return []clause{{newPhrase(string(re.Rune), re.Flags&syntax.FoldCase != 0)}}
	case syntax.OpConcat, syntax.OpCapture, syntax.OpPlus, syntax.OpRepeat:
		if re.Op == syntax.OpRepeat && re.Min == 0 {
			return nil
		}
		for _, sub := range re.Sub {
			clauses = append(clauses, required(sub)...)
		}
	case syntax.OpAlternate:
		return anyOf(re.Sub)
	}
	slices.SortStableFunc(clauses, func(a, b clause) int { return b.rarity() - a.rarity() })
	return clauses
}

// anyOf returns the clause that a match of any branch meets, if each branch has one.
func anyOf(branches []*syntax.Regexp) []clause {
	var either clause
	for _, branch := range branches {
		clauses := required(branch)
		if clauses == nil || len(either) > mostAlternatives {
			return nil
		}
		either = append(either, clauses[0]...)
	}
	return []clause{either}
}

// mayMatchIn reports whether a text with a filter may have a line that matches.
func (p *Pattern) mayMatchIn(filter grams.Filter) bool {
	for _, c := range p.onPage {
		if !c.mayBeMetIn(filter) {
			return false
		}
	}
	return true
}
