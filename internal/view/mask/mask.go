// Package mask hides secrets, e-mail addresses and home directories in plain text.
//
// Doubt means masking: a value that is given to a secret's name is hidden unless it is plainly a
// reference, such as $TOKEN. The time taken grows in step with the text; scan.go says how.
package mask

import (
	"bytes"
	"fmt"
	"strings"
)

// Mark stands for a secret or an e-mail address.
const Mark = "[masked]"

// Count returns how many places in a text read Mark.
func Count(text []byte) int { return bytes.Count(text, []byte(Mark)) }

// Masker masks texts. The zero value has all the built-in rules.
type Masker struct {
	// Home is a home directory that is known by name, and so is found where others cannot be.
	// In -Users-jo-ann-shop, nothing else tells where the user's name ends.
	Home Home
	// Patterns are the user's own.
	Patterns []Pattern
}

// Key is the same for two maskers only if they mask alike.
func (m Masker) Key() string { return fmt.Sprintf("%q %q", m.Home, m.Patterns) }

// Text returns text with Mark for each secret and address, and ~ for each home directory.
// The text must not have been cut short.
func (m Masker) Text(text string) string { return m.hide(text, findSecrets(text)) }

// Title is Text for a line that may have been cut in the middle of a secret.
func (m Masker) Title(title string) string {
	for _, ellipsis := range []string{"…", "..."} {
		if start, isCut := strings.CutSuffix(title, ellipsis); isCut {
			wholeWords := start[:strings.LastIndexByte(start, ' ')+1]
			return m.hide(wholeWords, findSecretsInStart(wholeWords)) + ellipsis
		}
	}
	return m.hide(title, findSecretsInStart(title))
}

// findSecretsInStart also finds an end that more characters would make a secret.
func findSecretsInStart(start string) []span {
	secrets := findSecrets(start)
	for _, secret := range findSecrets(start + strings.Repeat("A0", 40)) {
		if secret.from < len(start) {
			secrets = append(secrets, span{secret.from, min(secret.to, len(start))})
		}
	}
	return secrets
}

func (m Masker) hide(text string, secrets []span) string {
	for _, pattern := range m.Patterns {
		secrets = append(secrets, pattern.find(text)...)
	}
	text = replace(text, secrets, Mark)
	return replace(text, findHomes(text, m.Home), "~")
}
