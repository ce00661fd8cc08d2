package needle

import (
	"encoding/binary"
	"math/bits"
	"unsafe"
)

// Eight bytes are tested at once, as a number. Multiplying a byte by ones fills a number with it.
const (
	ones  = 0x0101010101010101
	highs = 0x8080808080808080
	// caseBit is all that tells an ASCII letter's two cases apart.
	caseBit = 0x20
)

// nextPair returns the first offset from at on where the word's two rarest bytes may be in
// place, or one past the last offset where the word fits.
func (n *Needle) nextPair(text string, at int) int {
	starts := len(text) - len(n.word) + 1
	one := unsafe.Pointer(unsafe.StringData(text[n.one:]))
	two := unsafe.Pointer(unsafe.StringData(text[n.two:]))
	wantOne := uint64(n.word[n.one]) * ones
	wantTwo := uint64(n.word[n.two]) * ones
	var compared uint64 = 0xff * ones
	if n.anyCase {
		compared = (0xff &^ caseBit) * ones
	}
	// pairs sets the high bit of the first of eight offsets that has both bytes, and perhaps of later ones.
	pairs := func(at int) uint64 {
		differences := ((load(one, at) ^ wantOne) | (load(two, at) ^ wantTwo)) & compared
		return (differences - ones) &^ differences
	}
	for at+32 <= starts && (pairs(at)|pairs(at+8)|pairs(at+16)|pairs(at+24))&highs == 0 {
		at += 32
	}
	for ; at+8 <= starts; at += 8 {
		if found := pairs(at) & highs; found != 0 {
			return at + bits.TrailingZeros64(found)/8
		}
	}
	for at < starts && (text[at+n.one]^n.word[n.one])&byte(compared) != 0 {
		at++
	}
	return at
}

// load returns the eight bytes at an offset. The caller must have seen that they are inside the text.
func load(start unsafe.Pointer, at int) uint64 {
	return binary.LittleEndian.Uint64((*[8]byte)(unsafe.Add(start, at))[:])
}
