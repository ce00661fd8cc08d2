package markdown

import (
	"strings"

	"acpfs/internal/base/jsonv"
	"acpfs/internal/base/plaintext"
)

// Every listing bounds all of a log's prose, so this file goes by a table, eight bytes a step.

// traits is a set of the kinds of byte that bear on a bound.
type traits uint8

const (
	wordByte    traits = 1 << iota // keeps its line from being a rule
	ruleByte                       // may underline a heading
	syntaxByte                     // may start a tag, a link or a heading
	fenceByte                      // may be part of a fence
	breakByte                      // ends a line, or starts an escape that may
	unusualByte                    // is not printable ASCII

	// needsContext is the bytes whose meaning depends on their neighbours.
	needsContext = fenceByte | breakByte
)

var traitsOfByte = func() (table [256]traits) {
	for c := range table {
		switch {
		case c == '\\' || c == '\n':
			table[c] = breakByte
		case c == '<' || c == '[' || c == '#':
			table[c] = syntaxByte
		case c == '`' || c == '~':
			table[c] = fenceByte
		case c == '-' || c == '=':
			table[c] = ruleByte
		case c < ' ':
			table[c] = unusualByte
		case c > '~':
			table[c] = unusualByte | wordByte
		case c > '>':
			table[c] = wordByte
		}
	}
	return table
}()

// mayWrap reports whether a line of such bytes could be all or part of one that needs wrapping.
func (t traits) mayWrap() bool { return t&syntaxByte != 0 || t&(ruleByte|wordByte) == ruleByte }

// proseBound bounds a text, or one chunk of it, apart from proseFrame. A message's bound
// is the sum of its chunks': wherever a line that needs wrapping is cut, one of its
// pieces is charged for that.
func proseBound(text jsonv.Text) int {
	raw := string(text)
	bound := len(raw)
	var all traits
	for rest := raw; rest != ""; {
		var line traits
		line, rest = skipLoggedLine(rest)
		if line.mayWrap() {
			bound += wrapCost
		}
		all |= line
	}
	if all&breakByte != 0 {
		bound += indentRoom(raw) + 2*(strings.Count(raw, `\`)+strings.Count(raw, "\n")) // with room for the prefix
	}
	if all&fenceByte != 0 {
		bound += 2*strings.Count(raw, "`") + strings.Count(raw, "~") // fences are as long as these
	}
	if all&(unusualByte|breakByte) != 0 { // the byte after a backslash has not been looked at
		bound += plaintext.Growth(raw)
	}
	return bound
}

// skipLoggedLine returns the traits of the first line of a text that is still escaped, and what follows it.
func skipLoggedLine(raw string) (line traits, rest string) {
	for at := 0; at < len(raw); at++ {
		size, plain := skipPlain(raw[at:])
		line |= plain
		at += size
		if at == len(raw) {
			break
		}
		c := raw[at]
		line |= traitsOfByte[c]
		switch {
		case c == '\n':
			return line, raw[at+1:]
		case c != '\\':
			if at == 0 || raw[at-1] == c {
				line |= syntaxByte
			}
		case at+1 < len(raw):
			at++
			line |= traitsOfByte[raw[at]] & fenceByte
			if raw[at] == 'n' {
				return line, raw[at+1:]
			}
			if raw[at] == 'u' { // it may stand for anything
				line |= syntaxByte
			}
		}
	}
	return line, ""
}

// skipPlain crosses the bytes before the first that needs context, and returns their traits.
func skipPlain(raw string) (size int, plain traits) {
	const step = 8
	of := &traitsOfByte
	for ; size+step <= len(raw); size += step {
		s := raw[size : size+step]
		found := of[s[0]] | of[s[1]] | of[s[2]] | of[s[3]] | of[s[4]] | of[s[5]] | of[s[6]] | of[s[7]]
		if found&needsContext != 0 {
			break
		}
		plain |= found
	}
	for ; size < len(raw) && of[raw[size]]&needsContext == 0; size++ {
		plain |= of[raw[size]]
	}
	return size, plain
}
