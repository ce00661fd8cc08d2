package mask

import (
	"slices"
	"strings"

	"acpfs/internal/lazy"
)

// A value with no shape of its own is known by the name that it is given. Code gives such names
// to variables and types too, so a value must also look like a literal.

// The ends of names, in lower case and with no _ or -.
var (
	passwordNames = []string{"password", "passwd", "passphrase", "dbpass", "mysqlpwd"}
	keyNames      = []string{
		"secret", "token", "apikey", "accesskey", "secretkey", "privatekey", "accountkey", "encryptionkey",
		"signingkey", "masterkey", "secretkeybase", "clientkeydata", "auth", "authorization",
	}
	// notSecrets is what code and examples assign.
	notSecrets = []string{"true", "false", "null", "none", "undefined", "string", "required", "include", "password"}
)

var (
	// value is quoted, perhaps inside another string, or else bare.
	value = lazy.Regexp(`^(?:\\"([^"\n]*)\\"|"((?:[^"\\\n]|\\.)*)"|'([^'\n]*)'|\\?["'\x60]?([^\s"'\x60]+))`)
	// credentials follow the scheme of an authorization header.
	credentials = lazy.Regexp(`^\\?["']?(?i:(?:bearer|basic|token|bot|apikey|key|negotiate|ntlm) +([\w.~+/:=-]{6,})` +
		`|(?:digest|oauth|aws4-hmac-sha256) +(\w+=[^\n']+))`)
	cookies = lazy.Regexp(`^\\?["']?([\w.-]+=[^\n"'\x60]{8,})`)
	// reference is a variable, a placeholder, a path, a call or a field.
	reference = lazy.Regexp(`^(?:\$[{(A-Za-z_]|[<{\[(*]|~?/[a-z._-]+/|%\w+%|\.\.|…|[A-Za-z_][\w.:]*[(\[<]` +
		`|[A-Za-z_]{2,20}(?:\.[A-Za-z_]+\d?)+[,;)]*$)`)
)

// assignedAt returns the secret that the = or : at an offset assigns.
func assignedAt(text string, at int) span {
	name := nameBefore(text[:at])
	var buffer [longestName]byte
	folded := string(appendFolded(buffer[:0], name))
	isNamed := func(end string) bool { return strings.HasSuffix(folded, end) }
	isPassword := slices.ContainsFunc(passwordNames, isNamed)
	isCookie := isNamed("cookie")
	if !isPassword && !isCookie && !slices.ContainsFunc(keyNames, isNamed) {
		return span{}
	}
	rest := afterOperator(text[at:])
	from := len(text) - len(rest)
	if isCookie {
		return matchedGroup(cookies().FindStringSubmatchIndex(rest), from)
	}
	if header := credentials().FindStringSubmatchIndex(rest); header != nil && isNamed("authorization") {
		return matchedGroup(header, from)
	}
	secret := matchedGroup(value().FindStringSubmatchIndex(rest), from)
	isTight := text[at] == '=' && from == at+1 && text[at-1] != ' '
	found := assignment{
		value:      text[secret.from:secret.to],
		isPassword: isPassword,
		isQuoted:   secret.from > from,
		isSetting:  isTight && (isPassword || name == strings.ToUpper(name)),
	}
	if !found.isSecret() {
		return span{}
	}
	return secret
}

type assignment struct {
	value                string
	isPassword, isQuoted bool
	// isSetting is set for NAME=value, as in a shell or a connection string.
	isSetting bool
}

func (a assignment) isSecret() bool {
	const shortestPassword, shortestKey = 4, 8
	word := strings.TrimRight(a.value, ",;)}.")
	if len(word) < shortestPassword || slices.Contains(notSecrets, strings.ToLower(word)) {
		return false
	}
	if reference().MatchString(word) {
		// A quoted password may hold any character.
		return a.isPassword && a.isQuoted && !strings.ContainsAny(word[:1], "$<{[*.")
	}
	if a.isSetting || a.isPassword && a.isQuoted {
		return true
	}
	isLongEnough := a.isPassword || len(word) >= shortestKey
	return isLongEnough && strings.ContainsAny(word, "0123456789") && !strings.Contains(word, " ")
}

const longestName = 64

// nameBefore returns the name that a text ends with, before any closing quote and spaces.
func nameBefore(text string) string {
	text = text[max(0, len(text)-longestName):]
	text = strings.TrimRight(text, " \t\\\"'`]*")
	from := len(text)
	for from > 0 && isNameByte(text[from-1]) {
		from--
	}
	return text[from:]
}

func isNameByte(c byte) bool { return isAlphanumeric(c) || c == '_' || c == '-' }

// appendFolded spells API_KEY, api-key and apiKey alike.
func appendFolded(out []byte, name string) []byte {
	const lowerCaseBit = 0x20
	for _, c := range []byte(name) {
		if isAlphanumeric(c) {
			out = append(out, c|lowerCaseBit)
		}
	}
	return out
}

// afterOperator skips =, :, :=, => or Markdown's :**, and the spaces after it.
func afterOperator(text string) string {
	size := 1
	for _, operator := range []string{":=", "=>", "==", ":** "} {
		if strings.HasPrefix(text, operator) {
			size = len(operator)
		}
	}
	return strings.TrimLeft(text[size:], " \t")
}
