package jsonv

import (
	"bytes"
	"fmt"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// Strict returns JSON Lines that every reader accepts. Prefix is lenient about what is
// inside strings, so here bytes that are not UTF-8 and lone surrogates become U+FFFD, and
// raw control characters, line separators and unknown escapes are escaped. Other lines
// keep their bytes.
func Strict(lines []byte) []byte {
	text := asString(lines)
	if !ValidUTF8(text) {
		return Strict(bytes.ToValidUTF8(lines, []byte("\uFFFD")))
	}
	if !HasControls(text, false) && !hasLineSeparator(text) && hasOnlySoundEscapes(text) {
		return lines
	}
	var out []byte
	inString := false
	for at := 0; at < len(text); at++ {
		switch c := text[at]; {
		case inString && c < ' ':
			out = fmt.Appendf(out, `\u%04x`, c)
		case inString && c == '\\':
			escape, size := soundEscape(text[at:])
			out = append(out, escape...)
			at += size - 1
		case c >= utf8.RuneSelf:
			r, size := utf8.DecodeRuneInString(text[at:])
			if strings.ContainsRune(lineSeparators, r) {
				out = fmt.Appendf(out, `\u%04x`, r)
			} else {
				out = utf8.AppendRune(out, r)
			}
			at += size - 1
		default:
			out = append(out, c)
			if c == '"' {
				inString = !inString
			}
		}
	}
	return out
}

// lineSeparators may stand raw in JSON, but some readers split lines at them.
const lineSeparators = "\u0085\u2028\u2029"

func hasLineSeparator(text string) bool {
	for _, separator := range lineSeparators {
		if strings.ContainsRune(text, separator) {
			return true
		}
	}
	return false
}

// soundEscape returns what to write for the escape that text starts with, and how much
// of text that stands for. A surrogate pair is one escape.
func soundEscape(text string) (escape string, size int) {
	size = escapeSize(text)
	if size == 0 {
		return `\\`, 1
	}
	first, isUnit := codeUnit(text)
	if !isUnit || !utf16.IsSurrogate(first) {
		return text[:size], size
	}
	second, isUnit := codeUnit(text[size:])
	if isUnit && utf16.DecodeRune(first, second) != utf8.RuneError {
		return text[:2*size], 2 * size
	}
	return `\ufffd`, size
}

func hasOnlySoundEscapes(text string) bool {
	for {
		at := strings.IndexByte(text, '\\')
		if at < 0 {
			return true
		}
		escape, size := soundEscape(text[at:])
		if escape != text[at:at+size] {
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
	at := skipWithoutControls(text)
	for ; at+2*wordSize <= len(text); at += 2 * wordSize {
		all &= allowed(wordAt(text, at)) & allowed(wordAt(text, at+wordSize))
	}
	padded := []byte("                ")
	copy(padded, text[at:])
	rest := asString(padded)
	all &= allowed(wordAt(rest, 0)) & allowed(wordAt(rest, wordSize))
	return all != highs
}

// skipWithoutControls crosses a start of text that has no byte below space. In a text that is still
// escaped that is nearly all of it, and this test takes a third of the steps of one with exceptions.
func skipWithoutControls(text string) (size int) {
	const step = 4 * wordSize
	for ; size+step <= len(text); size += step {
		first := controls(wordAt(text, size)) | controls(wordAt(text, size+wordSize))
		second := controls(wordAt(text, size+2*wordSize)) | controls(wordAt(text, size+3*wordSize))
		if first|second != 0 {
			break
		}
	}
	return size
}
