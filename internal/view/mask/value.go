package mask

import (
	"strings"
	"unicode"

	"acpfs/internal/base/lazy"
)

// value is where a value starts, and what ends it.
type value struct {
	// from is after the opening quote.
	from int
	// quote is empty for a bare word. Inside another string, it has backslashes before it.
	quote string
	// isInQuery is set in a URL's query, where & ends a value.
	isInQuery bool
	// fillsLine is set if a bare word takes the rest of its line with it.
	fillsLine bool
}

// openingQuote allows for a prefix, as in b"x", $'x' and ["x"].
var openingQuote = lazy.Regexp(`^(?:[bfruL@$\[]|\*\*)??("""|'''|\\*["'\x60]|[“‘«「])`)

var closingQuotes = map[string]string{"“": "”", "‘": "’", "«": "»", "「": "」"}

// ahead returns as much of the text from an offset on as a rule may look at.
func (s *scan) ahead(from int) string { return head(s.text[from:], reach) }

func (s *scan) valueAt(from int, n name) value {
	match := openingQuote().FindStringSubmatch(head(s.text[from:], 16))
	if match == nil || s.closesString(from, match[1]) {
		return value{from: from, isInQuery: endsWithAny(s.text[:n.from], []string{"?", "&"})}
	}
	v := value{from: from + len(match[0]), quote: match[1]}
	if closing, differs := closingQuotes[v.quote]; differs {
		v.quote = closing
	}
	return v
}

// closesString reports whether a quote ends a string that the name is in, as in input("Password: ").
func (s *scan) closesString(at int, quote string) bool {
	before := tail(s.text[:at], reach)
	line := before[strings.LastIndexByte(before, '\n')+1:]
	isOpen := strings.Count(line, quote)%2 == 1
	after := s.text[at+len(quote):]
	return isOpen && (after == "" || strings.ContainsAny(after[:1], " \n),;.|]}+"))
}

// judge masks a value if it is a secret.
func (s *scan) judge(v value, n name) {
	ahead := s.ahead(v.from)
	size := v.sizeIn(ahead)
	if placeholder := placeholderAt(ahead); placeholder > 0 && v.sizeIn(ahead[placeholder:]) == 0 {
		return
	}
	isQuoted := v.quote != ""
	mayBeProse := !isQuoted && !v.fillsLine && strings.HasSuffix(s.text[:v.from], " ")
	if mayBeProse && isProse(ahead, size) || !n.isSecret(ahead[:size], isQuoted) {
		return
	}
	if !isQuoted && v.fillsLine {
		s.found(span{v.from, v.from + sizeOfLine(s.text[v.from:])})
	}
	s.found(span{v.from, v.from + v.sizeIn(s.text[v.from:])})
}

// sizeIn returns the length of the value that a text starts with.
func (v value) sizeIn(text string) int {
	if v.quote == "" {
		return v.sizeOfWord(text)
	}
	spansLines := v.quote == `"""` || v.quote == "'''"
	for i := 0; i < len(text); i++ {
		switch {
		case strings.HasPrefix(text[i:], v.quote), text[i] == '\n' && !spansLines:
			return i
		case text[i] == '\\':
			i++
		}
	}
	return len(text)
}

func (v value) sizeOfWord(text string) int {
	size := len(text)
	for i, c := range text {
		// A quote inside a word, as in it's, may be part of a password.
		isClosingQuote := strings.ContainsRune("\"'`", c) && !startsWith(text[i+1:], isAlphanumeric)
		if isClosingQuote || unicode.IsSpace(c) || strings.ContainsRune("，。；、", c) || c == '&' && v.isInQuery {
			size = i
			break
		}
	}
	return len(strings.TrimRight(text[:size], `,;:.)}\`))
}

// sizeOfLine leaves out a comment.
func sizeOfLine(text string) int {
	for i := range len(text) {
		if text[i] == '\n' || text[i] == '\r' || strings.HasPrefix(text[i:], " #") {
			return i
		}
	}
	return len(text)
}
