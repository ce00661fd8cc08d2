// Package mask hides the well-known shapes of secrets, and a home directory, in plain text.
//
// It reads a text once. A shape's regexp is compiled and run only where its literal start is found.
package mask

import (
	"slices"
	"strings"
)

// Mark stands for a secret.
const Mark = "[masked]"

// span is a run of bytes in a text. The zero value is none.
type span struct{ from, to int }

// Secrets returns text with Mark for each secret. The text must not have been cut short.
func Secrets(text string) string { return replace(text, findSecrets(text), Mark) }

// SecretsInTitle is Secrets for a line that may have been cut in the middle of one.
func SecretsInTitle(title string) string {
	for _, ellipsis := range []string{"…", "..."} {
		if start, isCut := strings.CutSuffix(title, ellipsis); isCut {
			wholeWords := start[:strings.LastIndexByte(start, ' ')+1]
			return secretsInStart(wholeWords) + ellipsis
		}
	}
	return secretsInStart(title)
}

// secretsInStart also masks an end that more characters would make a secret.
func secretsInStart(start string) string {
	continued := start + strings.Repeat("A0", 40)
	var secrets []span
	for _, secret := range findSecrets(continued) {
		if secret.from < len(start) {
			secrets = append(secrets, span{secret.from, min(secret.to, len(start))})
		}
	}
	return replace(start, secrets, Mark)
}

// findSecrets returns spans that are in order and do not overlap.
func findSecrets(text string) []span {
	// Another secret may start in the end of one and outrun it, as "-----BEGIN" does in a value.
	const rereadEnd = 64
	var secrets []span
	var furthest span
	note := func(secret span) {
		if secret.to > 0 {
			secrets = append(secrets, secret)
		}
		if secret.to > furthest.to {
			furthest = secret
		}
	}
	starts := shapesByStart()
	for at := 0; at < len(text)-1; at++ {
		if at > furthest.from {
			at = max(at, furthest.to-rereadEnd)
		}
		if text[at] == '=' || text[at] == ':' {
			note(assignedAt(text, at))
		}
		if starts.mayStart(text[at], text[at+1]) {
			note(starts.secretAt(text, at))
		}
	}
	return merged(secrets)
}

func merged(spans []span) []span {
	slices.SortFunc(spans, func(a, b span) int { return a.from - b.from })
	var apart []span
	for _, s := range spans {
		last := len(apart) - 1
		if last >= 0 && s.from <= apart[last].to {
			apart[last].to = max(apart[last].to, s.to)
		} else {
			apart = append(apart, s)
		}
	}
	return apart
}

func replace(text string, spans []span, with string) string {
	if len(spans) == 0 {
		return text
	}
	var out strings.Builder
	done := 0
	for _, s := range spans {
		out.WriteString(text[done:s.from])
		out.WriteString(with)
		done = s.to
	}
	out.WriteString(text[done:])
	return out.String()
}

func isAlphanumeric(c byte) bool {
	return c >= '0' && c <= '9' || c >= 'a' && c <= 'z' || c >= 'A' && c <= 'Z'
}

// startsWord allows for an escape before the word, such as \n or %20.
func startsWord(text string, at int) bool {
	if at == 0 || !isAlphanumeric(text[at-1]) {
		return true
	}
	return at >= 2 && text[at-2] == '\\' || at >= 3 && text[at-3] == '%'
}
