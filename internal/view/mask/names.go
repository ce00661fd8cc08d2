package mask

import (
	"slices"
	"strings"
	"unicode"
)

// nameKind says how sure a name makes it that its value is a secret.
type nameKind uint8

const (
	ordinaryName nameKind = iota
	// vagueName is given to much else too, as key and token_type are. Its value must look generated.
	vagueName
	keyName
	// passwordName differs from keyName in that a person chose its value, which may be anything.
	passwordName
)

var (
	// stems are what the scan looks for. Every secret's name holds one, or a foreign name.
	stems = strings.Fields("pass pwd secret token key auth cookie credential")

	foreignPasswords = append(strings.Fields(`пароль contraseña contrasena senha passwort kennwort wachtwoord
		hasło lösenord şifre 密码 密碼 口令 パスワード 비밀번호 암호`), "mot de passe", "mật khẩu")
	foreignKeys = strings.Fields("токен секрет 密钥 秘钥 密鑰 令牌 トークン 토큰")

	// The ends of names, as fold spells them.
	passwordEnds = strings.Fields("password passwd passphrase passcode pwd dbpass storepass keypass sshpass")
	keyEnds      = strings.Fields(`secret token apikey accesskey secretkey privatekey accountkey encryptionkey
		signingkey masterkey licensekey authkey appkey subscriptionkey secretkeybase clientkeydata`)
	vagueEnds = strings.Fields("key pass auth authorization cookie credential credentials")

	// qualifiers may follow a name without changing what it holds, as in API_KEY_PROD.
	qualifiers = strings.Fields(`prod production staging dev test live local old new value hex base confirm
		confirmation plain text string`)
)

// name is a word that may name a secret, such as DB_PASSWORD, apiKey or --token.
type name struct {
	span
	text string
	kind nameKind
}

func nameRules() []rule {
	return []rule{
		{inEachCase(stems), func(s *scan, stem span) { s.valueOf(s.nameAround(stem, kindOf)) }},
		foreignRule(foreignPasswords, passwordName),
		foreignRule(foreignKeys, keyName),
	}
}

func foreignRule(words []string, kind nameKind) rule {
	always := func(string) nameKind { return kind }
	return rule{inEachCase(words), func(s *scan, word span) { s.valueOf(s.nameAround(word, always)) }}
}

// inEachCase returns token, Token and TOKEN for token.
func inEachCase(words []string) []string {
	var all []string
	for _, word := range words {
		capitalised := []rune(word)
		capitalised[0] = unicode.ToUpper(capitalised[0])
		all = append(all, word, string(capitalised), strings.ToUpper(word))
	}
	return slices.Compact(all)
}

// nameAround returns the name that a stem is part of.
func (s *scan) nameAround(stem span, kindOf func(string) nameKind) name {
	const longestPart = 48
	from := stem.from - trailing(tail(s.text[:stem.from], longestPart), isInName)
	to := stem.to + leading(head(s.text[stem.to:], longestPart), isInName)
	n := name{span: span{from, to}, text: s.text[from:to]}
	n.kind = kindOf(n.text)
	if strings.EqualFold(n.text, "key") && from > 0 { // "API key" and api.key are one name
		earlier := tail(s.text[:from-1], longestPart)
		n.kind = kindOf(tail(earlier, trailing(earlier, isInName)) + n.text)
	}
	return n
}

func kindOf(name string) nameKind {
	words := wordsOf(name)
	for len(words) > 1 && isQualifier(words[len(words)-1]) {
		words = words[:len(words)-1]
	}
	if len(words) == 0 {
		return ordinaryName
	}
	last := words[len(words)-1]
	folded := strings.Join(words, "")
	isInside := func(end string) bool { return strings.Contains(folded, end) }
	switch {
	case endsWithAny(folded, passwordEnds), last == "pass" && len(words) > 1:
		return passwordName
	case endsWithAny(folded, keyEnds):
		return keyName
	case slices.Contains(vagueEnds, last):
		return vagueName
	case slices.ContainsFunc(passwordEnds, isInside), slices.ContainsFunc(keyEnds, isInside):
		return vagueName
	}
	return ordinaryName
}

func isQualifier(word string) bool { return slices.Contains(qualifiers, word) }

// wordsOf returns api and key for API_KEY, api-key, apiKey and API_KEY_2 alike.
func wordsOf(name string) []string {
	var spaced strings.Builder
	var previous rune
	for _, c := range name {
		if !unicode.IsLetter(c) || unicode.IsUpper(c) && unicode.IsLower(previous) {
			spaced.WriteByte(' ')
		}
		if unicode.IsLetter(c) {
			spaced.WriteRune(unicode.ToLower(c))
		}
		previous = c
	}
	return strings.Fields(spaced.String())
}

// fold spells API_KEY, api-key and apiKey alike.
func fold(name string) string { return strings.Join(wordsOf(name), "") }

func (n name) endsWith(ends ...string) bool { return endsWithAny(fold(n.text), ends) }

func (n name) isUpperCase() bool { return n.text == strings.ToUpper(n.text) }

// vague returns the name as it counts where it is only loosely tied to a value.
func (n name) vague() name {
	n.kind = vagueName
	return n
}
