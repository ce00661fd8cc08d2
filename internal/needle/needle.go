// Package needle finds a fixed word in raw JSON, where strings.Index is slow: it
// stops at every occurrence of the word's first byte, and text is full of those.
package needle

import (
	"encoding/binary"
	"math/bits"
	"strings"
	"unsafe"
)

// Shortest is the fewest bytes that a needle can have.
const Shortest = 2

// Needle is a word to look for.
type Needle struct {
	word      string
	anyCase   bool
	one, two  int  // offsets of the word's two rarest bytes
	jumpToOne bool // the rarest is rare enough for the library's byte search
}

// commonFirst orders the bytes of agents' logs by frequency. Those left out are rare.
const commonFirst = ` "etasonirlcdu:,p-m\0h2f1g4_b/63589.7yvw`

// New returns a needle for word. anyCase ignores the case of ASCII letters.
func New(word string, anyCase bool) Needle {
	if anyCase {
		word = strings.ToLower(word)
	}
	rarity := func(at int) uint { return uint(strings.IndexByte(commonFirst, word[at])) }
	n := Needle{word: word, anyCase: anyCase, one: 0, two: 1}
	for at := 1; at < len(word); at++ {
		switch {
		case rarity(at) > rarity(n.one):
			n.one, n.two = at, n.one
		case rarity(at) > rarity(n.two):
			n.two = at
		}
	}
	n.jumpToOne = !anyCase && !strings.Contains(commonFirst, word[n.one:n.one+1])
	return n
}

// Len returns the length of the word.
func (n *Needle) Len() int { return len(n.word) }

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

// Index returns the offset of the word's first occurrence in text, or -1.
func (n *Needle) Index(text string) int {
	at := 0
	last := len(text) - len(n.word)
	// Jumping pays only while the byte proves as rare as it was thought to be.
	for stops := 0; n.jumpToOne && at <= last && stops < 8+at/256; stops++ {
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
		at += n.skip(text[at:])
		if at <= last && n.startsAt(text, at) {
			return at
		}
		at++
	}
	return -1
}

// skip returns an offset before which the word cannot start, testing its two rarest
// bytes at sixteen offsets a step.
func (n *Needle) skip(text string) int {
	const ones, highs = 0x0101010101010101, 0x8080808080808080
	var fold uint64
	if n.anyCase {
		fold = 0x20 * ones
	}
	wantOne := uint64(n.word[n.one])*ones | fold
	wantTwo := uint64(n.word[n.two])*ones | fold
	data := unsafe.Slice(unsafe.StringData(text), len(text))
	size := len(data) - len(n.word) + 1
	one, two := data[n.one:][:size], data[n.two:][:size]
	at := 0
	for ; at+16 <= size; at += 16 {
		a, b := one[at:at+16:at+16], two[at:at+16:at+16]
		// A byte of low or high is zero at an offset where both of the word's bytes match.
		low := ((load(a) | fold) ^ wantOne) | ((load(b) | fold) ^ wantTwo)
		high := ((load(a[8:]) | fold) ^ wantOne) | ((load(b[8:]) | fold) ^ wantTwo)
		if zeros := (low - ones) &^ low & highs; zeros != 0 {
			return at + bits.TrailingZeros64(zeros)/8
		}
		if zeros := (high - ones) &^ high & highs; zeros != 0 {
			return at + 8 + bits.TrailingZeros64(zeros)/8
		}
	}
	return at
}

func load(b []byte) uint64 { return binary.LittleEndian.Uint64(b) }

func (n *Needle) startsAt(text string, at int) bool {
	found := text[at : at+len(n.word)]
	return found == n.word || n.anyCase && strings.EqualFold(found, n.word)
}
