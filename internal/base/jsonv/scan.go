package jsonv

import (
	"encoding/binary"
	"math/bits"
	"strings"
	"unsafe"
)

// This file finds where values end. Its functions take a text and an offset in it, and
// return the offset just past what they read, or malformed.
//
// Nearly all of a log's bytes are inside strings. A string is crossed by looking only for
// quotes, which is why this is faster than libraries that also check each escape.

const (
	malformed = -1
	maxDepth  = 4096
)

// Eight bytes are tested at once, as a word. Multiplying a byte by ones fills a word with it.
const (
	wordSize = 8
	ones     = 0x0101010101010101
	highs    = 0x8080808080808080
)

// wordAt returns the word at the offset. The caller must have seen that all of it is inside s.
func wordAt(s string, at int) uint64 {
	start := unsafe.Add(unsafe.Pointer(unsafe.StringData(s)), at)
	return binary.LittleEndian.Uint64((*[wordSize]byte)(start)[:])
}

// matches sets the high bit of the first byte of word that is c, and perhaps of later bytes.
func matches(word uint64, c byte) uint64 {
	zeroIfSame := word ^ ones*uint64(c)
	return (zeroIfSame - ones) &^ zeroIfSame & highs
}

// controls is matches for any byte below space.
func controls(word uint64) uint64 { return (word - ones*' ') &^ word & highs }

// firstMatch returns the index of the first byte that matches found.
func firstMatch(found uint64) int { return bits.TrailingZeros64(found) / 8 }

// stringEnd crosses the string that opens at the offset.
func stringEnd(s string, at int) int {
	inside := nearQuote(s, at+1)
	if isClosingQuote(s, inside) {
		return inside + 1
	}
	return longStringEnd(s, inside)
}

// nearQuote returns the offset of the next quote or, if none is near, of where it stopped looking.
// Most strings are keys, names and ids, which end sooner than a call of IndexByte would.
func nearQuote(s string, at int) int {
	const near = 5 * wordSize
	for last := min(at+near, len(s)) - wordSize; at <= last; at += wordSize {
		if found := matches(wordAt(s, at), '"'); found != 0 {
			return at + firstMatch(found)
		}
	}
	return at
}

// isClosingQuote errs toward no: after a backslash, only longStringEnd can tell.
func isClosingQuote(s string, at int) bool { return byteAt(s, at) == '"' && s[at-1] != '\\' }

// longStringEnd crosses the rest of a string, from any offset inside it.
func longStringEnd(s string, at int) int {
	for {
		distance := strings.IndexByte(s[at:], '"')
		if distance < 0 {
			return malformed
		}
		at += distance
		// The opening quote ends this count, if nothing else does.
		backslashes := 0
		for s[at-backslashes-1] == '\\' {
			backslashes++
		}
		at++
		if backslashes%2 == 0 {
			return at
		}
	}
}

// skipScalar crosses a number, true, false or null that is known to be well-formed.
func skipScalar(s string, at int) int {
	for at < len(s) && s[at] > ' ' && s[at] != ',' && s[at] != '}' && s[at] != ']' {
		at++
	}
	return at
}

// skipNested crosses a well-formed object or array by counting the brackets outside strings.
func skipNested(s string, at int) int {
	depth := 0
	for uint(at) < uint(len(s)) {
		c := s[at]
		at++
		switch c {
		case '"':
			// This is stringEnd without its call, which would make the loop spill its registers.
			at = nearQuote(s, at)
			if isClosingQuote(s, at) {
				at++
			} else {
				at = longStringEnd(s, at)
			}
		case '{', '[':
			depth++
		case '}', ']':
			depth--
			if depth == 0 {
				return at
			}
		}
	}
	return malformed
}

// byteAt returns the byte at the offset, or 0 if the offset is malformed or the text's end.
func byteAt(s string, at int) byte {
	if uint(at) < uint(len(s)) {
		return s[at]
	}
	return 0
}

// skipSpace crosses white space, if there is any. A malformed offset stays so.
func skipSpace(s string, at int) int {
	for uint(at) < uint(len(s)) && isSpace(s[at]) {
		at++
	}
	return at
}

func isSpace(c byte) bool {
	return c <= ' ' && (c == ' ' || c == '\n' || c == '\r' || c == '\t')
}
