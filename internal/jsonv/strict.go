package jsonv

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"strings"
	"unsafe"
)

// Strict returns JSON Lines that every reader accepts. Prefix is lenient about what is
// inside strings, so here bytes that are not UTF-8 become U+FFFD, and raw control
// characters and unknown escapes are escaped. Valid lines keep their bytes.
func Strict(lines []byte) []byte {
	text := unsafe.String(unsafe.SliceData(lines), len(lines))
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
			out, inString = append(out, c), inString != (c == '"')
		}
	}
	return out
}

func hasOnlyKnownEscapes(text string) bool {
	for at := strings.IndexByte(text, '\\'); at >= 0; at = strings.IndexByte(text, '\\') {
		size := escapeSize(text[at:])
		if text = text[at+size:]; size == 0 {
			return false
		}
	}
	return true
}

// escapeSize returns the length of the escape that text starts with, or 0 if JSON has none such.
func escapeSize(text string) int {
	if len(text) < 2 {
		return 0
	}
	switch text[1] {
	case '"', '\\', '/', 'b', 'f', 'n', 'r', 't':
		return 2
	case 'u':
		if len(text) >= longestEscape && strings.Trim(text[2:longestEscape], "0123456789abcdefABCDEF") == "" {
			return longestEscape
		}
	}
	return 0
}

// HasControls reports whether text has a byte below space, other than a line feed or,
// with tabs, a tab. It tests sixteen bytes a step.
func HasControls(text string, tabs bool) bool {
	const ones, highs = 0x0101010101010101, 0x8080808080808080
	firstAllowed := uint64('\n')
	if tabs {
		firstAllowed = '\t'
	}
	fromFirst := (0x80 - firstAllowed) * ones
	// The high bit of each byte of the result says whether that byte is allowed.
	allowed := func(eight []byte) uint64 {
		word := binary.LittleEndian.Uint64(eight)
		low := word &^ highs
		return word | (low + (0x80-' ')*ones) | (low+fromFirst)&^(low+(0x80-'\n'-1)*ones)
	}
	data, all := unsafe.Slice(unsafe.StringData(text), len(text)), uint64(highs)
	for ; len(data) >= 16; data = data[16:] {
		all &= allowed(data[:8]) & allowed(data[8:16])
	}
	rest := [16]byte([]byte("                "))
	copy(rest[:], data)
	return all&allowed(rest[:8])&allowed(rest[8:]) != highs
}
