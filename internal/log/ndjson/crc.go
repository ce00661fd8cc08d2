package ndjson

import (
	"hash/crc32"
	"sync"
)

// A log that is followed is read a line at a time, and a CRC for each read would take memory without bound.
// Pages are read backward, so a CRC cannot simply be continued. Those of neighbouring reads are joined
// instead. A CRC is a remainder of polynomials, and putting n bytes after a text
// multiplies its remainder by x to the power 8n. Go's hash/crc32 has no function for that.

// joinCRCs returns the CRC-32 of two texts laid end to end.
func joinCRCs(first, second uint32, secondSize int64) uint32 {
	factors := byteFactors()
	for bit := 0; secondSize>>bit != 0; bit++ {
		if secondSize>>bit&1 == 1 {
			first = multiply(first, factors[bit])
		}
	}
	return first ^ second
}

// byteFactors has the factors for 1, 2, 4, 8, ... bytes.
var byteFactors = sync.OnceValue(func() *[63]uint32 {
	const xToThe8 = 1 << (31 - 8) // the highest bit stands for 1, and the next for x
	factors := &[63]uint32{xToThe8}
	for i := 1; i < len(factors); i++ {
		factors[i] = multiply(factors[i-1], factors[i-1])
	}
	return factors
})

// multiply returns the product of two polynomials, modulo that of the CRC.
func multiply(a, b uint32) (product uint32) {
	for ; a != 0; a <<= 1 {
		product ^= b * (a >> 31)
		b = b>>1 ^ crc32.IEEE*(b&1)
	}
	return product
}
