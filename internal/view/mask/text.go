package mask

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// span is a run of bytes in a text. The zero value is none.
type span struct{ from, to int }

// replace writes with in place of each span. Spans that touch or overlap count as one.
func replace(text string, spans []span, with string) string {
	if len(spans) == 0 {
		return text
	}
	slices.SortFunc(spans, func(a, b span) int { return a.from - b.from })
	var out strings.Builder
	done := 0
	for i, s := range spans {
		if i == 0 || s.from > done {
			out.WriteString(text[done:s.from])
			out.WriteString(with)
		}
		done = max(done, s.to)
	}
	out.WriteString(text[done:])
	return out.String()
}

// matchedGroup returns the first group that took part in a match, which was made from an offset on.
func matchedGroup(match []int, offset int) span {
	for i := 2; i < len(match); i += 2 {
		if match[i] >= 0 {
			return span{offset + match[i], offset + match[i+1]}
		}
	}
	return span{}
}

// head returns the first bytes of a text, and tail the last.
func head(text string, size int) string { return text[:min(len(text), size)] }
func tail(text string, size int) string { return text[max(0, len(text)-size):] }

// leading returns how many bytes at the start of a text are characters of a kind.
func leading(text string, isOfKind func(rune) bool) int {
	return len(text) - len(strings.TrimLeftFunc(text, isOfKind))
}

// trailing is leading for the end of a text.
func trailing(text string, isOfKind func(rune) bool) int {
	return len(text) - len(strings.TrimRightFunc(text, isOfKind))
}

// startsWith reports whether a text's first character is of a kind.
func startsWith(text string, isOfKind func(rune) bool) bool {
	first, size := utf8.DecodeRuneInString(text)
	return size > 0 && isOfKind(first)
}

func endsWithAny(text string, ends []string) bool {
	return slices.ContainsFunc(ends, func(end string) bool { return strings.HasSuffix(text, end) })
}

func isDigit(c rune) bool { return c >= '0' && c <= '9' }

func isAlphanumeric(c rune) bool { return isDigit(c) || c >= 'a' && c <= 'z' || c >= 'A' && c <= 'Z' }

func isInName(c rune) bool { return isAlphanumeric(c) || c == '_' || c == '-' }

func isLetterOrDigit(c rune) bool { return unicode.IsLetter(c) || isDigit(c) }

// startsWord allows for an escape before the word, such as \n or %20.
func startsWord(text string, at int) bool {
	if at == 0 || !isAlphanumeric(rune(text[at-1])) {
		return true
	}
	return at >= 2 && text[at-2] == '\\' || at >= 3 && text[at-3] == '%'
}
