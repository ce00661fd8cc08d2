// Package needle finds a fixed word in raw JSON, where strings.Index is slow: it
// stops at every occurrence of the word's first byte, and text is full of those.
// Benchmark: acpfs cat whole/usage.tsv with an empty cache, on claude-270M.
package needle

import "strings"

// Shortest is the fewest bytes that a needle can have.
const Shortest = 2

// Needle is a word to look for.
type Needle struct {
	word      string
	anyCase   bool
	one, two  int  // offsets of the word's two rarest bytes
	jumpToOne bool // the rarest may be rare enough for the library's byte search
}

// New returns a needle for word. anyCase ignores the case of ASCII letters.
func New(word string, anyCase bool) Needle {
	if anyCase {
		word = strings.ToLower(word)
	}
	n := Needle{word: word, anyCase: anyCase, one: 0, two: 1}
	for at := 1; at < len(word); at++ {
		switch {
		case rarity(word[at]) > rarity(word[n.one]):
			n.one, n.two = at, n.one
		case rarity(word[at]) > rarity(word[n.two]):
			n.two = at
		}
	}
	rarest := word[n.one]
	hasTwoCases := anyCase && 'a' <= rarest && rarest <= 'z'
	n.jumpToOne = !hasTwoCases && rarity(rarest) >= len(commonFirst)
	return n
}

// In reports whether text holds the word.
func (n *Needle) In(text string) bool { return n.Index(text) >= 0 }

// HoldsAny reports whether text holds one of some words.
func HoldsAny(text string, words []Needle) bool {
	for i := range words {
		if words[i].In(text) {
			return true
		}
	}
	return false
}

// NextOfAny returns the first offset from at on where one of some words starts, or len(text). It is for
// going through a text from offset 0: nextOfEach remembers each word's own, so that none searches a byte twice.
func NextOfAny(text string, at int, words []Needle, nextOfEach []int) int {
	first := len(text)
	for i := range words {
		if at == 0 || nextOfEach[i] < at {
			nextOfEach[i] = len(text)
			if gap := words[i].Index(text[at:]); gap >= 0 {
				nextOfEach[i] = at + gap
			}
		}
		first = min(first, nextOfEach[i])
	}
	return first
}

// Index returns the offset of the word's first occurrence in text, or -1.
func (n *Needle) Index(text string) int {
	at := 0
	last := len(text) - len(n.word)
	// Jumping pays only while the byte proves as rare as it was thought to be.
	for stops := 0; n.jumpToOne && at <= last && stops < 8+at/128; stops++ {
		jump := strings.IndexByte(text[at+n.one:last+n.one+1], n.word[n.one])
		if jump < 0 {
			return -1
		}
		at += jump
		if n.startsAt(text, at) {
			return at
		}
		at++
	}
	for at <= last {
		at = n.nextPair(text, at)
		if at <= last && n.startsAt(text, at) {
			return at
		}
		at++
	}
	return -1
}

func (n *Needle) startsAt(text string, at int) bool {
	found := text[at : at+len(n.word)]
	return found == n.word || n.anyCase && strings.EqualFold(found, n.word)
}
