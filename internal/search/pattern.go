package search

import (
	"fmt"
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"
)

// Pattern is a regular expression, and the phrases that any match must hold.
type Pattern struct {
	*regexp.Regexp
	// onPage must all be met by a line that matches.
	onPage []clause
	// inEvents must each be met by the text of some event of that line, the most telling first.
	inEvents []clause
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
	whole := func(literal phrase) []phrase { return []phrase{literal} }
	return &Pattern{compiled, required(parsed, whole), required(parsed, loggedParts)}, nil
}

// mostAlternatives bounds a clause, since each of its phrases costs a pass over the text.
const mostAlternatives = 16

// required returns the clauses that a match meets, the most telling first. parts says which
// parts of a literal count.
func required(re *syntax.Regexp, parts func(literal phrase) []phrase) []clause {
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
		var either clause
		for _, sub := range re.Sub {
			branch := required(sub, parts)
			if branch == nil || len(either) > mostAlternatives {
				return nil
			}
			either = append(either, branch[0]...)
		}
		clauses = []clause{either}
	}
	slices.SortStableFunc(clauses, func(a, b clause) int { return b.shortest() - a.shortest() })
	return clauses
}
