// Package plaintext makes logged text safe to print: valid UTF-8, without colour
// codes, and with every other control character visible. So cat cannot drive a
// terminal, and grep never calls a page binary.
package plaintext

import (
	"strings"
	"unicode/utf8"

	"acpfs/internal/base/jsonv"
)

// Clean returns s with only printable characters, tabs and line feeds.
func Clean(s string) string {
	if IsClean(s) {
		return s
	}
	at := nextUnsafe(s)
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
	if IsClean(s) {
		return 0
	}
	growth := 0
	for at := nextUnsafe(s); at < len(s); at = nextUnsafe(s) {
		growth += len("\uFFFD") - 1
		s = s[at+1:]
	}
	return growth
}

// IsClean reports whether Clean leaves s as it is. It answers for nearly all text without decoding it.
func IsClean(s string) bool {
	const short = 64
	if len(s) < short {
		return nextUnsafe(s) == len(s)
	}
	if jsonv.HasControls(s, true) || strings.IndexByte(s, 0x7f) >= 0 || !jsonv.ValidUTF8(s) {
		return false
	}
	for at := strings.IndexByte(s, 0xc2); at >= 0; at = strings.IndexByte(s, 0xc2) {
		s = s[at+1:]
		if s[0] < 0xa0 { // a C1 control
			return false
		}
	}
	return true
}

// nextUnsafe returns the offset of the first byte that Clean changes, or len(s).
func nextUnsafe(s string) int {
	for at := plainRun(s); at < len(s); at += plainRun(s[at:]) {
		r, size := utf8.DecodeRuneInString(s[at:])
		if r < 0xa0 || r == utf8.RuneError && size == 1 {
			return at
		}
		at += size
	}
	return len(s)
}

// plainRun returns how many bytes at the start of s are printable ASCII, tabs or line feeds.
func plainRun(s string) int {
	for at, c := range []byte(s) {
		if !isPlain[c] {
			return at
		}
	}
	return len(s)
}

var isPlain = func() (table [256]bool) {
	for c := range table {
		table[c] = c >= ' ' && c < 0x7f || c == '\n' || c == '\t'
	}
	return table
}()

// replace returns what stands for the unsafe sequence that s starts with, and its length.
func replace(s string) (shown string, size int) {
	const controlPictures = 0x2400
	if codes, ok := strings.CutPrefix(s, "\x1b["); ok {
		rest := strings.TrimLeft(codes, "0123456789;:")
		if strings.HasPrefix(rest, "m") || strings.HasPrefix(rest, "K") {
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
	s = Clean(Cut(s, slack*size))
	var line strings.Builder
	line.Grow(min(len(s), size))
	for word := range strings.FieldsSeq(s) {
		if line.Len() > size {
			break
		}
		if line.Len() > 0 {
			line.WriteByte(' ')
		}
		line.WriteString(word)
	}
	return Cut(line.String(), size)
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
