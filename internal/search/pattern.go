package search

import (
	"fmt"
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"
	"sync"

	"acpfs/internal/needle"
)

// Pattern is a regular expression, and the phrases that any match must hold.
type Pattern struct {
	// Regexp passes over word boundaries, which bounded tests if the pattern has any.
	*regexp.Regexp
	bounded *boundedProgram
	// Context is shown with each hit.
	Context Context
	// onPage must all be met by a line that matches.
	onPage []clause
	// inEvents must each be met by the text of some event of that line, the most telling first.
	inEvents []clause
	// inEventsOrRareLabels must each be met by such a text, or by a rare label that an event brings.
	inEventsOrRareLabels []clause
	// aims has the sieve's, by a format's Labels.
	aims sync.Map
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
	p := &Pattern{
		onPage:               required(parsed, whole),
		inEvents:             requiredInEvents(parsed, loggedParts),
		inEventsOrRareLabels: requiredInEvents(parsed, wordsOfEvents),
	}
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

// partsOf says which parts of a literal count.
type partsOf func(literal phrase) []phrase

// required returns the clauses that a match meets, the most telling first.
func required(re *syntax.Regexp, parts partsOf) []clause {
	var clauses []clause
	switch re.Op {
	case syntax.OpLiteral:
		for _, part := range parts(newPhrase(string(re.Rune), re.Flags&syntax.FoldCase != 0)) {
			clauses = append(clauses, clause{part})
		}
	case syntax.OpConcat, syntax.OpCapture, syntax.OpPlus, syntax.OpRepeat:
		if re.Op == syntax.OpRepeat && re.Min == 0 {
			return nil
		}
		for _, sub := range re.Sub {
			clauses = append(clauses, required(sub, parts)...)
		}
	case syntax.OpAlternate:
		return anyOf(re.Sub, func(branch *syntax.Regexp) []clause { return required(branch, parts) })
	}
	slices.SortStableFunc(clauses, func(a, b clause) int { return b.rarity() - a.rarity() })
	return clauses
}

func whole(literal phrase) []phrase { return []phrase{literal} }

// anyOf returns the clause that a match of any branch meets, if each branch has one.
func anyOf(branches []*syntax.Regexp, clausesOf func(*syntax.Regexp) []clause) []clause {
	var either clause
	for _, branch := range branches {
		clauses := clausesOf(branch)
		if clauses == nil || len(either) > mostAlternatives {
			return nil
		}
		either = append(either, clauses[0]...)
	}
	return []clause{either}
}

// requiredInEvents returns the clauses that the events behind a match meet. A number may be
// one that acpfs works out, such as a position or a size. But one that is all of a pattern is
// not taken for that: whoever looks for 404 means the logged one, and would otherwise wait
// for every page to be rendered.
func requiredInEvents(re *syntax.Regexp, parts partsOf) []clause {
	switch {
	case isBareNumber(re):
		return required(re, numberIn)
	case re.Op == syntax.OpAlternate:
		return anyOf(re.Sub, func(branch *syntax.Regexp) []clause { return requiredInEvents(branch, parts) })
	case re.Op == syntax.OpCapture:
		return requiredInEvents(re.Sub[0], parts)
	}
	return required(re, parts)
}

// isBareNumber reports whether a pattern matches only numbers, as 40[34] and 10.0.0.1 do.
func isBareNumber(re *syntax.Regexp) bool {
	switch re.Op {
	case syntax.OpLiteral:
		return strings.Trim(string(re.Rune), "0123456789"+numberMarks) == ""
	case syntax.OpCharClass:
		return len(re.Rune) > 0 && re.Rune[0] >= '0' && re.Rune[len(re.Rune)-1] <= '9'
	case syntax.OpAnyChar, syntax.OpAnyCharNotNL:
		return false
	}
	for i, sub := range re.Sub {
		isInnerDot := re.Op == syntax.OpConcat && sub.Op == syntax.OpAnyCharNotNL && i > 0 && i < len(re.Sub)-1
		if !isInnerDot && !isBareNumber(sub) {
			return false
		}
	}
	return true
}

// numberMarks is what may stand between a number's digits.
const numberMarks = ".:-"

// numberIn leaves off the marks at a number's ends, which may be a label's.
func numberIn(literal phrase) []phrase {
	number := strings.Trim(literal.text, numberMarks)
	if len(number) < needle.Shortest {
		return nil
	}
	return []phrase{newPhrase(number, false)}
}
