package needle

import "strings"

// commonFirst orders the bytes of agents' logs by frequency. Those left out are rare.
const commonFirst = ` "etasonirlcdu:,p-m\0h2f1g4_b/63589.7yvw`

// rarity ranks a byte, from 0 for the commonest.
func rarity(c byte) int {
	if rank := strings.IndexByte(commonFirst, c); rank >= 0 {
		return rank
	}
	// All the characters of a script start with one of a few bytes, and go on with any of 64.
	if goesOn := c&0xc0 == 0x80; goesOn {
		return len(commonFirst) + 1
	}
	return len(commonFirst)
}

// Rarity guesses how seldom a word occurs in a log. Only its order means anything.
func Rarity(word string) int {
	const perByte = 10 // even the commonest narrows a search
	sum := 0
	for i := range len(word) {
		sum += perByte + rarity(word[i])
	}
	return sum
}
