package mask

import (
	"fmt"
	"regexp"
	"strings"
)

// Pattern is a regular expression of the user's. All that it matches is masked.
type Pattern struct{ compiled *regexp.Regexp }

// UnmarshalText implements encoding.TextUnmarshaler.
func (p *Pattern) UnmarshalText(text []byte) error {
	compiled, err := regexp.Compile(string(text))
	if err != nil {
		reason := strings.TrimPrefix(err.Error(), "error parsing regexp: ")
		return fmt.Errorf("the pattern '%s' is not a regular expression: %s; "+
			`write it in Go's syntax, as in 'ACME-\d+'`, text, reason)
	}
	if compiled.MatchString("") {
		return fmt.Errorf("the pattern '%s' matches an empty text; make it ask for at least one character", text)
	}
	p.compiled = compiled
	return nil
}

func (p Pattern) String() string { return p.compiled.String() }

func (p Pattern) find(text string) []span {
	var found []span
	for _, match := range p.compiled.FindAllStringIndex(text, -1) {
		if match[1] > match[0] {
			found = append(found, span{match[0], match[1]})
		}
	}
	return found
}
