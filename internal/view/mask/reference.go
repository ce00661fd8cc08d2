package mask

import (
	"slices"
	"strings"
	"unicode"

	"acpfs/internal/base/lazy"
)

// This file lists what is plainly not a secret, although it is given to a secret's name.

// placeholder stands for a value that is kept elsewhere.
var placeholder = lazy.Regexp(`^(?:` + strings.Join([]string{
	`\$(?:env:)?(?:[A-Z_][A-Z0-9_]*|[a-z][A-Za-z_]*|\d)`, // $TOKEN
	`\$?\{\{[^{}\n]*\}\}`,                                // ${{ secrets.TOKEN }}
	`[$#]\{[\w.()\[\]]+(?::-|:\?[^}\n]*)?\}`,             // ${TOKEN}, but not ${TOKEN:-x}
	`\$\([a-z](?:[^()]|\([^()]*\))*\)|\$\([A-Z_]+\)`,     // $(cat token)
	`\{[A-Za-z_.]*\}|%[A-Z_]+%|%[sqv]`,                   // {token}, %TOKEN%
	`<[A-Za-z][A-Za-z _-]*>|\[(?i:masked|redacted)\]`,    // <your key>
	`(?i:your[_-][a-z_-]+|x{3,})`,                        // your-api-key
	`(?:~|\.\.?|\$\w+|/[a-z.]+|/Users)(?:/[\w.@-]+)+`,    // /run/secrets/token
	`op://\S+|env\([A-Z_]+\)`,
}, "|") + `)`)

// placeholderAt returns the length of the placeholder that a text starts with, or 0.
func placeholderAt(text string) int { return len(placeholder().FindString(text)) }

func isPlaceholder(text string) bool { return len(text) <= reach && placeholderAt(text) == len(text) }

// keywords are the types and constants of programming languages.
var keywords = strings.Fields(`true false null nil none undefined string str text bytes []byte &str &[u8] buffer
	uint8array int number bool boolean any unknown object void required optional include omit read write`)

// isSecret reports whether a value that is given to the name should be masked.
func (n name) isSecret(value string, isQuoted bool) bool {
	const shortestSymbols, longestCount = 4, 5
	mayBeKeyword := !isQuoted || n.kind != passwordName
	switch {
	case isPlaceholder(value), mayBeKeyword && slices.Contains(keywords, strings.ToLower(value)):
		return false
	case n.kind == vagueName:
		return looksGenerated(value)
	case !strings.ContainsFunc(value, isLetterOrDigit): // such as ***, or the { of an object
		return len(strings.Trim(value, "*.…•-_ (){}[]")) >= shortestSymbols
	}
	isCount := n.kind == keyName && len(value) <= longestCount && leading(value, isDigit) == len(value)
	return !isCount
}

// madeOfWords matches AES-256-GCM, user_id_v2 and src/token.go:12, but not Summer2026 or 4f9a2c7e.
var madeOfWords = lazy.Regexp(`^\W*(?:(?:[A-Za-z]+\d?|[A-Za-z]\d+|\d+[a-z]{0,2})(?:[\W_]+|$)){2,}$`)

func looksGenerated(value string) bool {
	const shortest = 8
	hasBoth := strings.ContainsFunc(value, isDigit) && strings.ContainsFunc(value, unicode.IsLetter)
	isOneWord := !strings.ContainsFunc(value, func(c rune) bool { return c == ' ' || c > unicode.MaxASCII })
	return len(value) >= shortest && hasBoth && isOneWord && !madeOfWords().MatchString(value)
}

// sentenceWords go on with a sentence, as in "the password: it is long" and "the --token flag".
var sentenceWords = strings.Fields(`a an the it its this that these those is are was be been has have not no yes and
	or but if when which who what how why where in on of for from to with by as at via you we i they can must should
	will may do does use uses used only all any each flag option argument header token`)

// isProse reports whether a text goes on as a sentence after its first word, which has a size.
func isProse(text string, size int) bool {
	word := text[:size]
	isLast := size == len(text) || text[size] == '\n'
	return !isLast && slices.Contains(sentenceWords, strings.ToLower(word))
}
