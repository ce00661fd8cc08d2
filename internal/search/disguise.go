package search

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"

	"acpfs/internal/needle"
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

// escapeHints find every escape and colour code.
var escapeHints = []needle.Needle{anyEscape, anyColour}

// disguisesOf returns needles of which a text holds one, if it has a phrase of some clauses in disguise.
func disguisesOf(clauses ...clause) []needle.Needle {
	var characters alphabet
	hasThirdCase := false
	for _, c := range clauses {
		for _, p := range c {
			characters += alphabet(fold(p.text))
			hasThirdCase = hasThirdCase || p.hasThirdCase
		}
	}
	disguises := []needle.Needle{anyEscape.Where(characters.mayBeEscapedAt), anyColour.Where(characters.endsBefore)}
	if characters.has('/') {
		disguises = append(disguises, escapedSlash)
	}
	if hasThirdCase {
		disguises = append(disguises, thirdCases...)
	}
	return disguises
}

// alphabet is the characters of some phrases, folded.
type alphabet string

func (a alphabet) has(r rune) bool { return strings.ContainsRune(string(a), foldRune(r)) }

// mayBeEscapedAt reports whether the \u at an offset may hide or part the alphabet's characters.
func (a alphabet) mayBeEscapedAt(text string, at int) bool {
	const escapeSize = len(`\u0000`)
	digits := text[at+len(`\u`) : min(at+escapeSize, len(text))]
	code, err := strconv.ParseUint(digits, 16, 16)
	r := rune(code)
	switch {
	case err != nil, !isUsuallyEscaped(r): // it may hide another escape, or one of a format's hints
		return true
	case r == '\x1b':
		return a.endsBefore(text, at)
	case utf16.IsSurrogate(r):
		return strings.ContainsFunc(string(a), func(r rune) bool { return utf16.RuneLen(r) > 1 })
	}
	return a.has(r)
}

// isUsuallyEscaped reports whether common writers of JSON give a character as \u.
func isUsuallyEscaped(r rune) bool {
	return r < ' ' || r >= unicode.MaxASCII || strings.ContainsRune("<>&'=+`", r)
}

// endsBefore reports whether one of the alphabet's characters stands before the colour code at an offset.
func (a alphabet) endsBefore(text string, at int) bool {
	before := strings.TrimRight(text[:at], `\`) // JSON in a string has its backslashes doubled
	last, _ := utf8.DecodeLastRuneInString(before)
	return a.has(last)
}
