package search

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"

	"acpfs/internal/jsonv"
	"acpfs/internal/needle"
	"acpfs/internal/plaintext"
)

// A phrase may be in a log without its bytes being there: an escape may stand for a character,
// a colour code may lie between two, and s and k have a third case beyond ASCII.

var (
	anyEscape    = needle.New(`\u`, false)
	anyColour    = needle.New("\x1b[", false)
	escapedSlash = needle.New(`\/`, false)
	// thirdCases are the long s and the Kelvin sign.
	thirdCases = []needle.Needle{needle.New("\u017f", false), needle.New("\u212a", false)}
)

// disguisesOf returns needles of which a text holds one, if it has a phrase of some clauses in disguise.
func disguisesOf(clauses ...clause) []needle.Needle {
	var all spelling
	hasThirdCase := false
	for _, c := range clauses {
		for _, p := range c {
			all += spelling(fold(p.text))
			hasThirdCase = hasThirdCase || p.hasThirdCase
		}
	}
	disguises := []needle.Needle{anyEscape.Where(all.mayBeEscapedAt), anyColour.Where(all.mayBePartedAt)}
	if all.has('/') {
		disguises = append(disguises, escapedSlash)
	}
	if hasThirdCase {
		disguises = append(disguises, thirdCases...)
	}
	return disguises
}

// spelling is some phrases, folded and run together.
type spelling string

func (s spelling) has(r rune) bool { return strings.ContainsRune(string(s), foldRune(r)) }

// mayBeEscapedAt reports whether the \u at an offset may hide or part a phrase's characters.
func (s spelling) mayBeEscapedAt(text string, at int) bool {
	const escapeSize = len(`\u0000`)
	digits := text[at+len(`\u`) : min(at+escapeSize, len(text))]
	code, err := strconv.ParseUint(digits, 16, 16)
	r := rune(code)
	switch {
	case err != nil, !isUsuallyEscaped(r): // it may hide another escape, or one of a format's hints
		return true
	case r == '\x1b':
		return s.mayBePartedAt(text, at)
	case utf16.IsSurrogate(r):
		return strings.ContainsFunc(string(s), func(r rune) bool { return utf16.RuneLen(r) > 1 })
	}
	return s.has(r)
}

// isUsuallyEscaped reports whether common writers of JSON give a character as \u.
func isUsuallyEscaped(r rune) bool {
	return r < ' ' || r >= unicode.MaxASCII || strings.ContainsRune("<>&'=+`", r)
}

// mayBePartedAt reports whether the colour code at an offset may lie between two characters of a phrase.
func (s spelling) mayBePartedAt(text string, at int) bool {
	const usualCodes = 48
	head := strings.TrimRight(text[:at], `\`) // JSON in a string has its backslashes doubled
	before, _ := utf8.DecodeLastRuneInString(head)
	if !s.has(before) {
		return false
	}
	rest := plaintext.Clean(jsonv.Text(text[at:]).Head(usualCodes).Plain())
	after, _ := utf8.DecodeRuneInString(rest)
	isUnclear := after == utf8.RuneError || after == '\\' || after == '␛'
	return isUnclear || strings.Contains(string(s), fold(string(before)+string(after)))
}
