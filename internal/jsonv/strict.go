package jsonv

import (
	"bytes"
	"fmt"
	"strings"
)

// Strict returns JSON Lines that every reader accepts. Prefix is lenient about what is
// inside strings, so here bytes that are not UTF-8 become U+FFFD, and raw control
// characters and unknown escapes are escaped. Valid lines keep their bytes.
func Strict(lines []byte) []byte {
	text := asString(lines)
	if !ValidUTF8(text) {
		return Strict(bytes.ToValidUTF8(lines, []byte("\uFFFD")))
	}
	if !HasControls(text, false) && hasOnlyKnownEscapes(text) {
		return lines
	}
	var out []byte
	inString := false
	for at := 0; at < len(text); at++ {
		switch c := text[at]; {
		case inString && c < ' ':
			out = fmt.Appendf(out, `\u%04x`, c)
		case inString && c == '\\' && escapeSize(text[at:]) == 0:
			out = append(out, `\\`...)
		case inString && c == '\\':
			out = append(out, text[at:at+2]...)
			at++
		default:
			out = append(out, c)
			if c == '"' {
				inString = !inString
			}
		}
	}
	return out
}

func hasOnlyKnownEscapes(text string) bool {
	for {
		at := strings.IndexByte(text, '\\')
		if at < 0 {
			return true
		}
		size := escapeSize(text[at:])
		if size == 0 {
			return false
		}
		text = text[at+size:]
	}
}

// HasControls reports whether text has a byte below space, other than a line feed or,
// with tabs, a tab. It tests sixteen bytes a step.
func HasControls(text string, tabs bool) bool {
	firstAllowed := uint64('\n')
	if tabs {
		firstAllowed = '\t'
	}
	fromFirst := (0x80 - firstAllowed) * ones
	// The high bit of each byte of the result says whether that byte is allowed.
	allowed := func(word uint64) uint64 {
		low := word &^ highs
		atLeastSpace := low + (0x80-' ')*ones
		atLeastFirst := low + fromFirst
		pastLineFeed := low + (0x80-'\n'-1)*ones
		return word | atLeastSpace | atLeastFirst&^pastLineFeed
	}
	all := uint64(highs)
	at := 0
	for ; at+2*wordSize <= len(text); at += 2 * wordSize {
		all &= allowed(wordAt(text, at)) & allowed(wordAt(text, at+wordSize))
	}
	padded := []byte("                ")
	copy(padded, text[at:])
	rest := asString(padded)
	all &= allowed(wordAt(rest, 0)) & allowed(wordAt(rest, wordSize))
	return all != highs
}
