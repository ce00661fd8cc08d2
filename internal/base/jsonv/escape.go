package jsonv

import (
	"encoding/binary"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
	"unsafe"
)

const (
	shortEscape   = len(`\n`)
	longestEscape = len(`\u0000`)
)

// shortEscapes maps the letter after a backslash to the byte that the two stand for.
var shortEscapes = [256]byte{'"': '"', '\\': '\\', '/': '/', 'b': '\b', 'f': '\f', 'n': '\n', 'r': '\r', 't': '\t'}

// Escape returns plain text as a Text. It escapes only what JSON demands.
func Escape(plain string) Text {
	run := unescapedRun(plain)
	if run == len(plain) {
		return Text(plain)
	}
	out := make([]byte, 0, len(plain)+len(plain)/8+longestEscape)
	for run < len(plain) {
		out = append(out, plain[:run]...)
		out = appendEscape(out, plain[run])
		plain = plain[run+1:]
		run = unescapedRun(plain)
	}
	out = append(out, plain...)
	return Text(asString(out))
}

// unescapedRun returns how many bytes at the start of plain need no escape.
func unescapedRun(plain string) int {
	at := 0
	for ; at+wordSize <= len(plain); at += wordSize {
		word := wordAt(plain, at)
		if found := controls(word) | matches(word, '"') | matches(word, '\\'); found != 0 {
			return at + firstMatch(found)
		}
	}
	for at < len(plain) && plain[at] >= ' ' && plain[at] != '"' && plain[at] != '\\' {
		at++
	}
	return at
}

func appendEscape(out []byte, c byte) []byte {
	const hexDigits = "0123456789abcdef"
	switch c {
	case '"', '\\':
		return append(out, '\\', c)
	case '\n':
		return append(out, `\n`...)
	case '\r':
		return append(out, `\r`...)
	case '\t':
		return append(out, `\t`...)
	}
	return append(out, '\\', 'u', '0', '0', hexDigits[c/16], hexDigits[c%16])
}

// Plain returns the unescaped text. A lone surrogate becomes U+FFFD, and a text
// with an escape that JSON lacks stays as it was logged.
func (t Text) Plain() string { return t.PlainIn(new([]byte)) }

// PlainIn is Plain in reused memory: the result lasts until scratch is used again.
func (t Text) PlainIn(scratch *[]byte) string {
	text := string(t)
	read := strings.IndexByte(text, '\\')
	if read < 0 {
		return text
	}
	if cap(*scratch) < len(text) {
		*scratch = make([]byte, 0, len(text))
	}
	// No escape is shorter than what it stands for, so writing never gets ahead of reading.
	out := (*scratch)[:len(text)]
	written := copy(out, text[:read])
	for read < len(text) {
		if c := shortEscapes[byteAt(text, read+1)]; c != 0 {
			out[written] = c
			written++
			read += shortEscape
		} else {
			character, size := escapedCharacter(text[read:])
			if size == 0 {
				return text
			}
			written += utf8.EncodeRune(out[written:], character)
			read += size
		}
		run := copyToBackslash(out[written:], text[read:])
		written += run
		read += run
	}
	*scratch = out[:written]
	return asString(*scratch)
}

// copyToBackslash copies the bytes before text's first backslash, and returns their number.
// It may write more than those, so out must be as long as text.
func copyToBackslash(out []byte, text string) int {
	const step = 2 * wordSize
	at := 0
	for ; at+step <= len(text); at += step {
		first, second := wordAt(text, at), wordAt(text, at+wordSize)
		target := (*[step]byte)(out[at : at+step])
		binary.LittleEndian.PutUint64(target[:wordSize], first)
		binary.LittleEndian.PutUint64(target[wordSize:], second)
		if found := matches(first, '\\'); found != 0 {
			return at + firstMatch(found)
		}
		if found := matches(second, '\\'); found != 0 {
			return at + wordSize + firstMatch(found)
		}
	}
	for ; at < len(text) && text[at] != '\\'; at++ {
		out[at] = text[at]
	}
	return at
}

// escapedCharacter reads the \u escape, or the surrogate pair, that text starts with.
// The size is 0 if there is neither.
func escapedCharacter(text string) (character rune, size int) {
	first, ok := codeUnit(text)
	if !ok {
		return 0, 0
	}
	if !utf16.IsSurrogate(first) {
		return first, longestEscape
	}
	second, _ := codeUnit(text[longestEscape:])
	if pair := utf16.DecodeRune(first, second); pair != utf8.RuneError {
		return pair, 2 * longestEscape
	}
	return utf8.RuneError, longestEscape
}

// codeUnit reads the \u escape that text starts with.
func codeUnit(text string) (unit rune, ok bool) {
	if len(text) < longestEscape || !strings.HasPrefix(text, `\u`) {
		return 0, false
	}
	for _, c := range []byte(text[len(`\u`):longestEscape]) {
		switch {
		case isDigit(c):
			unit = unit*16 + rune(c-'0')
		case 'a' <= c && c <= 'f':
			unit = unit*16 + rune(c-'a'+10)
		case 'A' <= c && c <= 'F':
			unit = unit*16 + rune(c-'A'+10)
		default:
			return 0, false
		}
	}
	return unit, true
}

// escapeSize returns the length of the escape that text starts with, or 0 if JSON has none such.
func escapeSize(text string) int {
	if shortEscapes[byteAt(text, 1)] != 0 {
		return shortEscape
	}
	if _, ok := codeUnit(text); ok {
		return longestEscape
	}
	return 0
}

// asString returns a string that shares memory with data.
func asString(data []byte) string { return unsafe.String(unsafe.SliceData(data), len(data)) }
