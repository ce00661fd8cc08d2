package search

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"acpfs/internal/base/grams"
	"acpfs/internal/base/needle"
)

// phrase is a fixed text to look for.
type phrase struct {
	text    string // folded, if its case does not matter
	anyCase bool
	needle  needle.Needle
	grams   grams.Word
	// foldsWide is set if it has a letter beyond ASCII whose case must be ignored, which a
	// needle cannot do.
	foldsWide bool
	// hasThirdCase is set if one of thirdCases would do for a letter of it.
	hasThirdCase bool
}

// thirdCases are the long s and the Kelvin sign, which match s and k when case is ignored.
var thirdCases = []needle.Needle{needle.New("\u017f", false), needle.New("\u212a", false)}

func newPhrase(text string, anyCase bool) phrase {
	p := phrase{text: text, anyCase: anyCase, grams: grams.NewWord(text)}
	if anyCase {
		p.text = fold(text)
		p.foldsWide = strings.ContainsFunc(p.text, hasWideCase)
		p.hasThirdCase = strings.ContainsAny(p.text, "sk")
	}
	if len(p.text) >= needle.Shortest {
		p.needle = needle.New(p.text, anyCase)
	}
	return p
}

func hasWideCase(r rune) bool {
	return r >= utf8.RuneSelf && (unicode.SimpleFold(r) != r || unicode.IsUpper(r))
}

// fold gives all the cases of a letter one form.
func fold(text string) string { return strings.Map(grams.Fold, text) }

// in reports whether text may hold the phrase. One that is too short to look for always may.
func (p *phrase) in(text string) bool {
	switch {
	case len(p.text) < needle.Shortest:
		return true
	case p.needle.In(text):
		return true
	case p.needsFolding(text):
		return strings.Contains(fold(text), p.text)
	}
	return false
}

// needsFolding reports whether a text may spell the phrase in a way that the needle misses.
func (p *phrase) needsFolding(text string) bool {
	return p.foldsWide || p.hasThirdCase && needle.HoldsAny(text, thirdCases)
}

// clause is met by a text that holds any of its phrases.
type clause []phrase

func (c clause) metBy(text string) bool {
	for i := range c {
		if c[i].in(text) {
			return true
		}
	}
	return false
}

func (c clause) mayBeMetIn(filter grams.Filter) bool {
	for i := range c {
		if filter.MayHold(c[i].grams) {
			return true
		}
	}
	return false
}

// rarity is that of the commonest phrase, or 0 if there is none.
func (c clause) rarity() int {
	least := 0
	for i, p := range c {
		if rarity := needle.Rarity(p.text); i == 0 || rarity < least {
			least = rarity
		}
	}
	return least
}

func meetsAll(clauses []clause, text string) bool {
	for _, c := range clauses {
		if !c.metBy(text) {
			return false
		}
	}
	return true
}
