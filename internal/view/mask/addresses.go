package mask

import (
	"strings"
	"unicode"

	"acpfs/internal/base/lazy"
)

var addressRules = []rule{
	{[]string{"://"}, (*scan).urlPassword},
	{[]string{"@tcp(", "@unix("}, (*scan).dataSourcePassword},
	{[]string{"@", "%40"}, (*scan).emailAddress},
}

var (
	webSchemes = []string{"http", "https", "ws", "wss"}
	// portAndPath is what follows the colon in http://localhost:8080/@vite/client.
	portAndPath = lazy.Regexp(`^(?:\d{1,5}|\$\w+|\$?\{\w+\})[/?#]`)
	// notADomain is what follows the @ in react@19.0.0-rc.next and logo@2x.png.
	notADomain = lazy.Regexp(`^(?:v?\d+\.\d|\dx\.(?:png|jpe?g|gif|webp|svg)$)`)
)

// urlPassword finds the password in scheme://user:password@host. People leave / and @ in it
// unescaped, so it runs to the last @.
func (s *scan) urlPassword(start span) {
	url := restOfURL(s.text[start.to:])
	colon := strings.IndexByte(url, ':')
	at := strings.LastIndexByte(url, '@')
	if colon < 0 || at < colon || strings.ContainsAny(url[:colon], "/[") {
		return
	}
	password := url[colon+1 : at]
	isWeb := endsWithAny(s.text[:start.from], webSchemes)
	if isWeb && portAndPath().MatchString(password) || isPlaceholder(password) {
		return
	}
	s.found(span{start.to + colon + 1, start.to + at})
}

// restOfURL returns a text up to the end of the URL that it starts in.
func restOfURL(text string) string {
	const longestTyped = 64 // a password that a person typed may hold :// too
	for i := range len(text) {
		startsNext := i > longestTyped && strings.HasPrefix(text[i:], "://")
		if text[i] <= ' ' || text[i] == '"' || startsNext {
			return text[:i]
		}
	}
	return text
}

// dataSourcePassword finds the password in user:password@tcp(host), as Go's MySQL driver takes it.
func (s *scan) dataSourcePassword(start span) {
	before := tail(s.text[:start.from], reach)
	word := before[strings.LastIndexAny(before, " \t\n\"`")+1:]
	_, password, _ := strings.Cut(word, ":")
	if !isPlaceholder(password) {
		s.found(span{start.from - len(password), start.from})
	}
}

func (s *scan) emailAddress(at span) {
	if s.furthest.to == at.from { // a URL's password, so what follows is its host
		return
	}
	before := tail(s.text[:at.from], reach)
	mailbox := tail(before, trailing(before, isInMailbox))
	if strings.HasSuffix(before, `\`+mailbox) { // the n of \n is no part of it
		mailbox = strings.TrimPrefix(mailbox, "n")
	}
	mailbox = strings.TrimLeft(mailbox, ".+-%'")
	if mailbox == "" || mailbox == "git" { // git@github.com is everybody's login
		return
	}
	after := s.text[at.to:]
	domain := strings.TrimRight(after[:leading(after, isInDomain)], ".-")
	dot := strings.LastIndexByte(domain, '.')
	const shortestEnding = 2
	if dot < 1 || leading(domain[dot+1:], unicode.IsLetter) < shortestEnding || notADomain().MatchString(domain) {
		return
	}
	s.found(span{at.from - len(mailbox), at.to + len(domain)})
}

func isInMailbox(c rune) bool { return isInDomain(c) || strings.ContainsRune("_+%'", c) }

// isInDomain leaves out Chinese and Japanese, which put no space between an address and the next word.
func isInDomain(c rune) bool {
	const afterAlphabets = 0x2000
	return c == '.' || c == '-' || c < afterAlphabets && isLetterOrDigit(c)
}
