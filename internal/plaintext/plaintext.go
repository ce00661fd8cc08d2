// Package plaintext makes logged text safe to print: valid UTF-8, without colour
// codes, and with every other control character visible. So cat cannot drive a
// terminal, and grep never calls a page binary.
package plaintext

import (
	"encoding/binary"
	"strings"
	"unicode/utf8"
	"unsafe"
)

// Clean returns s with only printable characters, tabs and line feeds.
func Clean(s string) string {
	at := nextUnsafe(s)
	if at == len(s) {
		return s
	}
	var out strings.Builder
	out.Grow(len(s) + 16)
	for at < len(s) {
		shown, size := replace(s[at:])
		out.WriteString(s[:at])
		out.WriteString(shown)
		s = s[at+size:]
		at = nextUnsafe(s)
	}
	out.WriteString(s)
	return out.String()
}

// Growth bounds how many bytes Clean adds to s.
func Growth(s string) int {
	growth := 0
	for at := nextUnsafe(s); at < len(s); at = nextUnsafe(s) {
		growth += len("\uFFFD") - 1
		s = s[at+1:]
	}
	return growth
}

// nextUnsafe returns the offset of the first byte that Clean changes, or len(s).
func nextUnsafe(s string) int {
	const ones, highs = 0x0101010101010101, 0x8080808080808080
	data := unsafe.Slice(unsafe.StringData(s), len(s))
	for at := 0; at < len(data); {
		// Eight bytes at a time while all are printable ASCII, tabs or line feeds.
		for ; at+8 <= len(data); at += 8 {
			word := binary.LittleEndian.Uint64(data[at:])
			printable := word + 0x60*ones
			tabOrFeed := (word + (0x80-'\t')*ones) &^ (word + (0x80-'\n'-1)*ones)
			if (word|(word+ones)|^(printable|tabOrFeed))&highs != 0 {
				break
			}
		}
		for stop := min(at+8, len(data)); at < stop; {
			r, size := utf8.DecodeRuneInString(s[at:])
			if r < ' ' && r != '\n' && r != '\t' || r >= 0x7f && r < 0xa0 || r == utf8.RuneError && size == 1 {
				return at
			}
			at += size
		}
	}
	return len(s)
}

// replace returns what stands for the unsafe sequence that s starts with, and its length.
func replace(s string) (shown string, size int) {
	const controlPictures = 0x2400
	if codes, ok := strings.CutPrefix(s, "\x1b["); ok {
		if rest := strings.TrimLeft(codes, "0123456789;:"); strings.HasPrefix(rest, "m") || strings.HasPrefix(rest, "K") {
			return "", len(s) - len(rest) + 1 // grep and gcc colour with K as well as m
		}
	}
	r, size := utf8.DecodeRuneInString(s)
	switch {
	case strings.HasPrefix(s, "\r\n"):
		return "", 1
	case r < ' ':
		return string(controlPictures + r), 1
	case r == 0x7f:
		return "␡", 1
	}
	return "\uFFFD", size
}

// Line returns s cleaned, on one line with single spaces, in at most size bytes.
func Line(s string, size int) string {
	const slack = 8 // colour codes and runs of space may shrink this much
	s = strings.TrimSpace(s)
	return Cut(strings.Join(strings.Fields(Clean(Cut(s, slack*size))), " "), size)
}

// Cut shortens s to at most size bytes, ending it with an ellipsis if it loses any.
func Cut(s string, size int) string {
	if len(s) <= size {
		return s
	}
	size -= len("…")
	for size > 0 && !utf8.RuneStart(s[size]) {
		size--
	}
	return s[:size] + "…"
}

// FirstLine returns the first line of s that is not blank.
func FirstLine(s string) string {
	line, _, _ := strings.Cut(strings.TrimSpace(s), "\n")
	return line
}
