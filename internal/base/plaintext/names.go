package plaintext

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// Name turns a title into part of a file name of at most size bytes that needs no
// quoting: letters, digits, emoji and inner dots, with hyphens between the words.
// It is "" if nothing of the title is left.
func Name(title string, size int) string {
	var name strings.Builder
	gap := false
	for _, r := range Clean(title) {
		if !isNameRune(r, name.Len() == 0) {
			isApostrophe := r == '\'' || r == '’'
			if name.Len() > 0 && !isApostrophe {
				gap = true
			}
			continue
		}
		if name.Len()+len("-")+utf8.RuneLen(r) > size {
			break
		}
		if gap {
			name.WriteByte('-')
		}
		name.WriteRune(r)
		gap = false
	}
	return strings.TrimRight(name.String(), ".-")
}

func isNameRune(r rune, isFirst bool) bool {
	if r == '.' {
		return !isFirst
	}
	return unicode.IsLetter(r) || unicode.IsNumber(r) || unicode.IsMark(r) || r == '_' || unicode.Is(unicode.So, r)
}

var separators = strings.NewReplacer("\t", "␉", "\n", "␊")

// Cell returns s as a field of a TSV file that no spreadsheet takes for a formula
// or for the start of a quoted field.
func Cell(s string) string {
	s = strings.TrimSpace(separators.Replace(Clean(s)))
	if s != "" && strings.IndexByte(`=+-@"`, s[0]) >= 0 {
		return "'" + s
	}
	return s
}
