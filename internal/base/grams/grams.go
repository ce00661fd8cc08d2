// Package grams tells quickly that a text lacks a word, from a small filter of the text.
//
// A gram is four bytes in a row. "deadlock" has the grams dead, eadl, adlo, dloc and lock. A filter has
// one bit set for each gram of its text. If a word has a gram whose bit is not set, the text lacks it.
// Other grams share that bit, so the reverse does not hold: a text that passes must still be searched.
package grams

import (
	"encoding/binary"
	"math/bits"
	"slices"
	"unicode"
	"unicode/utf8"

	"github.com/segmentio/asm/ascii"
)

const gramBytes = 4

// Filter is a set of bits whose size is a power of two.
type Filter []byte

// The sizes of a filter, in bytes.
const (
	smallest = 8
	largest  = 1 << 20
)

// hashOf mixes a gram. Setting bit 5 of each byte makes ASCII letters lower case.
func hashOf(gram uint32) uint32 { return uint32(uint64(gram|0x20202020) * 0x9e3779b97f4a7c15 >> 40) }

// Of returns the filter of a text.
func Of(text []byte) Filter {
	text = foldBeyondASCII(text)
	size := min(max(1<<bits.Len(uint(len(text)/4)), smallest), largest)
	words := make([]uint64, size/8)
	mask := uint32(8*size - 1)
	for ; len(text) >= gramBytes; text = text[1:] {
		bit := hashOf(binary.LittleEndian.Uint32(text)) & mask
		words[bit/64] |= 1 << (bit % 64)
	}
	for canBeHalved(words) {
		half := len(words) / 2
		for i := range half {
			words[i] |= words[half+i]
		}
		words = words[:half]
	}
	filter, _ := binary.Append(nil, binary.LittleEndian, words)
	return filter
}

// canBeHalved reports whether a third of the bits at most would be set, with the two halves laid over each other.
func canBeHalved(words []uint64) bool {
	half := len(words) / 2
	set := 0
	for i := range half {
		set += bits.OnesCount64(words[i] | words[half+i])
	}
	return half > 0 && 3*set <= 64*half
}

// Fold gives all the cases of a letter one form. Lowering alone would keep σ and ς apart.
func Fold(r rune) rune {
	if r == 'ı' || r == 'İ' { // a pattern takes neither for an i
		return r
	}
	return unicode.ToLower(unicode.ToUpper(r))
}

// foldBeyondASCII returns the text itself if it has no letter to fold, as is usual.
func foldBeyondASCII(text []byte) []byte {
	const stride = 64
	var folded []byte
	copied := 0
	for at := 0; at < len(text); {
		end := min(at+stride, len(text))
		if ascii.Valid(text[at:end]) {
			at = end
			continue
		}
		for at < end {
			r, size := utf8.DecodeRune(text[at:])
			if r >= utf8.RuneSelf && Fold(r) != r {
				folded = utf8.AppendRune(append(folded, text[copied:at]...), Fold(r))
				copied = at + size
			}
			at += size
		}
	}
	if copied == 0 {
		return text
	}
	return append(folded, text[copied:]...)
}

// Word is the hashes of a word's grams. One of under four bytes has none, and passes every filter.
type Word []uint32

// NewWord returns a word for looking up in any case.
func NewWord(word string) Word {
	var hashes Word
	for text := foldBeyondASCII([]byte(word)); len(text) >= gramBytes; text = text[1:] {
		hashes = append(hashes, hashOf(binary.LittleEndian.Uint32(text)))
	}
	slices.Sort(hashes)
	return slices.Compact(hashes)
}

// MayHold reports whether the filter's text may hold a word.
func (f Filter) MayHold(word Word) bool {
	if len(f) == 0 {
		return true
	}
	mask := uint32(8*len(f) - 1)
	for _, hash := range word {
		if bit := hash & mask; f[bit/8]&(1<<(bit%8)) == 0 {
			return false
		}
	}
	return true
}
