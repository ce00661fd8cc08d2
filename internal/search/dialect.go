package search

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
	"sync"
	"unicode"

	"acpfs/internal/base/lazy"
)

// RE2 accepts some of grep -E's forms and gives them another meaning: \< is a plain <, and
// only ASCII letters are letters. This file rewrites those forms, or refuses them.

// letters and the constants below are the contents of brackets, as in a UTF-8 locale. It has thousands of
// characters, so it and the tables that hold it are made only for a pattern that needs them.
func letters() string { return `\pL\p{Nl}` + classOf(unicode.Other_Alphabetic) }

const (
	digits = `\p{Nd}`
	blanks = `\t \x{1680}\x{2000}-\x{2006}\x{2008}-\x{200a}\x{205f}\x{3000}`
	spaces = blanks + `\n-\r\x{2028}\x{2029}`
	inked  = `\pL\pM\pN\pP\pS\p{Cf}\p{Co}\x{a0}\x{2007}\x{202f}`
)

// classOf spells out a table that RE2 has no name for.
func classOf(table *unicode.RangeTable) string {
	var class []byte
	add := func(low, high, stride uint32) {
		for r := low; r <= high; r += stride {
			class = append(class, string(rune(r))...)
		}
	}
	for _, r := range table.R16 {
		add(uint32(r.Lo), uint32(r.Hi), uint32(r.Stride))
	}
	for _, r := range table.R32 {
		add(r.Lo, r.Hi, r.Stride)
	}
	return string(class)
}

func wordCharacters() string { return letters() + digits + "_" }

var outsideBrackets = sync.OnceValue(func() map[string]string {
	return map[string]string{
		`\<`:  wordStart.group(),
		`\>`:  wordEnd.group(),
		`\b`:  wordEdge.group(),
		`\B`:  noWordEdge.group(),
		"\\`": "^",
		`\'`:  "$",
		`\w`:  "[" + wordCharacters() + "]",
		`\W`:  "[^" + wordCharacters() + "]",
		`\s`:  "[" + spaces + "]",
		`\S`:  "[^" + spaces + "]",
	}
})

var insideBrackets = sync.OnceValue(func() map[string]string {
	return map[string]string{
		`[:alpha:]`: letters(),
		`[:alnum:]`: letters() + digits,
		`[:upper:]`: `\p{Lu}\p{Lt}`,
		`[:lower:]`: `\p{Ll}`,
		`[:blank:]`: blanks,
		`[:space:]`: spaces,
		`[:punct:]`: `\pP\pS\p{No}`,
		`[:graph:]`: inked,
		`[:print:]`: inked + `\p{Zs}`,
		`\w`:        wordCharacters(),
		`\s`:        spaces,
	}
})

const bracketPartForm = `\[:\^?[a-z]+:\]|\[=[^\]]+=\]|\[\.[^\]]+\.\]|\\.`

var (
	// patternPart finds quoted text, an escape, a repeat with no least count, or brackets.
	patternPart = lazy.Regexp(`\\Q.*?(?:\\E|$)|\\.|\{,\d*\}|\[\^?\]?(?:` + bracketPartForm + `|[^\]])*\]`)
	bracketPart = lazy.Regexp(bracketPartForm)
	bareClass   = lazy.Regexp(`^\[:[a-z]+:\]$`)
)

// toRE2 rewrites one pattern of grep -E.
func toRE2(pattern string) (string, error) {
	var refusal error
	rewritten := patternPart().ReplaceAllStringFunc(pattern, func(part string) string {
		if replacement, differs := outsideBrackets()[part]; differs {
			return replacement
		}
		if quoted, isQuoted := strings.CutPrefix(part, `\Q`); isQuoted {
			return regexp.QuoteMeta(strings.TrimSuffix(quoted, `\E`))
		}
		switch part[0] {
		case '{':
			return "{0" + part[1:]
		case '[':
			refusal = errors.Join(refusal, checkBrackets(part))
			return "[" + bracketPart().ReplaceAllStringFunc(part[1:], rewriteInBrackets)
		}
		return part
	})
	return rewritten, refusal
}

func rewriteInBrackets(part string) string {
	if replacement, differs := insideBrackets()[part]; differs {
		return replacement
	}
	return part
}

func checkBrackets(brackets string) error {
	if bareClass().MatchString(brackets) {
		return fmt.Errorf("a class is written [%s], not %s", brackets, brackets)
	}
	for _, part := range bracketPart().FindAllString(brackets[1:], -1) {
		switch {
		case strings.HasPrefix(part, "[="), strings.HasPrefix(part, "[."):
			return fmt.Errorf("%s is not supported; write the characters themselves", part)
		case part[0] == '\\' && part != `\\` && !unicode.IsLetter(rune(part[1])):
			return fmt.Errorf(`%s in brackets is two characters to grep and one to RE2; `+
				`there, write \\ for a backslash, put ] first and - last, and escape nothing else`, part)
		}
	}
	return nil
}
