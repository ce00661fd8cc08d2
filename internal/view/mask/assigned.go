package mask

import (
	"regexp"
	"strings"

	"acpfs/internal/base/lazy"
)

// link is one way to give a value to a name.
type link struct {
	// between matches what stands between the two.
	between func() *regexp.Regexp
	// before, if set, must stand right before the name.
	before []string
	// take looks at the value, which starts at an offset.
	take func(s *scan, from int, n name)
}

const (
	// nameEnd closes a name: "token", headers["token"], **Token**, char token[32], token?: string.
	nameEnd = `(?:\\*["'\x60]|\]|\*\*|\[\d*\]|\?)*[ \t]*`
	// declaredType is the middle of password: str = "x" and of var password string = "x".
	declaredType = `(?::[ \t]*(?:&'static )?[&*]?[A-Za-z][\w.:<>\[\]?]*(?: ?\| ?\w+)*|string|\[\]byte)`
	operator     = `(?:=>|(?:[:?+]|\|\||\?\?)?=|:(?:\*\* )?|：|＝|<-)`
	// verb is the middle of "the token is x".
	verb = `(?:(?:is|was|to|as|of|be|now|set|es|é|ist|est) ){0,3}`
)

func between(pattern string) func() *regexp.Regexp { return lazy.Regexp(`^(?:` + pattern + `)`) }

// The first link that matches counts.
var links = []link{
	{between: between(`:?[-=]`), before: []string{"${"}, take: (*scan).assigned}, // ${TOKEN:-x}
	{between: between(`:`), before: []string{"${", "$"}, take: (*scan).nothing},  // ${TOKEN:0:4}
	{between: between(`::|://`), take: (*scan).nothing},                          // token::Kind
	{between: between(nameEnd + `[=!]==?[ \t]*`), take: (*scan).quoted},          // token == "x"
	{between: between(nameEnd + declaredType + ` += +`), take: (*scan).assigned}, // token: str = "x"
	{between: between(`: ?(?:str|string|String)=`), take: (*scan).assigned},      // token:str="x"
	{between: between(nameEnd + `: *[|>][-+]?\r?\n\s*`), take: (*scan).assigned}, // a YAML block
	{between: between(nameEnd + operator + `[ \t]*\r?\n\s*(?:\x60{3}\w*\s+)?`), take: (*scan).onNextLine},
	{between: between(nameEnd + operator + `[ \t]*`), take: (*scan).assigned},               // token = x
	{between: between(nameEnd + `,?\s*["']?value["']? ?[:=] ?`), take: (*scan).assigned},    // name: TOKEN, value: x
	{between: between(`>`), before: []string{"<", ":"}, take: (*scan).element},              // <token>x</token>
	{between: between(`["'], ?`), before: []string{`("`, `('`}, take: (*scan).lastArgument}, // Setenv("TOKEN", "x")
	{between: between(`\(`), take: (*scan).setterArgument},                                  // setToken("x")
	{between: between(nameEnd + `\| +`), take: (*scan).mentioned},                           // | token | x |
	{between: between(`(?:\*\*|\x60)?[ \t]+` + verb + `|[是为為は는] ?`), take: (*scan).afterSpace},
}

// valueOf finds the secret that is given to a name.
func (s *scan) valueOf(n name) {
	after := head(s.text[n.to:], reach/2)
	if n.kind == ordinaryName || after == "" {
		return
	}
	for _, l := range links {
		if l.before != nil && !endsWithAny(s.text[:n.from], l.before) {
			continue
		}
		if match := l.between().FindStringIndex(after); match != nil {
			l.take(s, n.to+match[1], n)
			return
		}
	}
}

var (
	// A header's value may start with a scheme, as in Authorization: Basic x.
	scheme = lazy.Regexp(`^(?:\\*["'\x60])?(?i:bearer|basic|token|bot|apikey|key|negotiate|ntlm) +`)
	// Or it is a list of fields, as a cookie is.
	fields      = lazy.Regexp(`^(?:\\*["'])?(?i:(?:digest|oauth|aws4-hmac-sha256) +(\w+=))`)
	firstCookie = lazy.Regexp(`^(?:\\*["'])?([\w.-]+=[^\s$])`)
)

// assigned takes the value after an operator.
func (s *scan) assigned(from int, n name) {
	if s.header(from, n) {
		return
	}
	v := s.valueAt(from, n)
	// In a shell or a .env file, NAME=x is text, however much it looks like code.
	isSetting := s.text[n.to:from] == "=" && n.isUpperCase()
	if isSetting && n.endsWith(vagueEnds...) {
		n.kind = max(n.kind, keyName)
	}
	if v.quote == "" && !isSetting {
		if size := codeAt(s.ahead(from), n); size > 0 {
			s.literalsIn(span{from, from + size}, n)
			return
		}
	}
	// A line such as "password: correct horse" has no other end than its own.
	v.fillsLine = n.kind == passwordName && s.text[from-1] == ' ' && s.startsLine(n.from)
	s.judge(v, n)
}

// header takes the value of an Authorization or Cookie header, and reports whether it was one.
func (s *scan) header(from int, n name) bool {
	ahead := s.ahead(from)
	var list []int
	ends := "\n'\x60"
	switch {
	case n.endsWith("cookie"):
		list = firstCookie().FindStringSubmatchIndex(ahead)
		ends += `"`
	case n.endsWith("authorization"):
		n.kind = keyName
		list = fields().FindStringSubmatchIndex(ahead)
	}
	if match := scheme().FindString(ahead); match != "" && n.kind != passwordName {
		s.argument(from+len(match), n)
		return true
	}
	if list == nil {
		return false
	}
	from = matchedGroup(list, from).from
	size := leading(s.text[from:], func(c rune) bool { return !strings.ContainsRune(ends, c) })
	s.found(span{from, from + size})
	return true
}

func (s *scan) startsLine(at int) bool {
	before := tail(s.text[:at], reach)
	line := before[strings.LastIndexByte(before, '\n')+1:]
	return strings.Trim(line, " \t-*") == ""
}

// nothing is for what only looks like a link.
func (*scan) nothing(int, name) {}

// quoted takes a value only if it is in quotes.
func (s *scan) quoted(from int, n name) {
	if v := s.valueAt(from, n); v.quote != "" {
		s.judge(v, n)
	}
}

// argument takes the word after a flag, unless that is the next flag.
func (s *scan) argument(from int, n name) {
	if !strings.HasPrefix(s.text[from:], "--") && !shortFlag().MatchString(head(s.text[from:], 3)) {
		s.judge(s.valueAt(from, n), n)
	}
}

var shortFlag = lazy.Regexp(`^-[A-Za-z](?:\s|$)`)

// afterSpace takes the value in --token x, in: the token is "x", and in: token 4f9a2c7e1b.
func (s *scan) afterSpace(from int, n name) {
	isFlag := strings.HasPrefix(n.text, "-") && s.text[n.to:from] == " "
	v := s.valueAt(from, n)
	switch {
	case isFlag:
		s.argument(from, n)
	case v.quote == "" || v.quote == "`" && n.kind != passwordName: // `x` is mostly a name from the code
		s.mentioned(from, n)
	default:
		s.judge(v, n)
	}
}

// mentioned takes a word that only stands next to a name, if it looks generated.
func (s *scan) mentioned(from int, n name) {
	if n.kind > vagueName {
		s.judge(s.valueAt(from, n), n.vague())
	}
}

// onNextLine takes what follows a line that ends in "token:" or "token =".
func (s *scan) onNextLine(from int, n name) {
	if v := s.valueAt(from, n); v.quote == `"` || v.quote == "'" {
		s.judge(v, n)
	} else {
		s.mentioned(from, n)
	}
}

// element takes the text of an XML element.
func (s *scan) element(from int, n name) {
	after := s.text[from:]
	size := strings.IndexAny(after, "<>")
	if size >= 0 && strings.HasPrefix(after[size:], "</") && n.isSecret(after[:size], true) {
		s.found(span{from, from + size})
	}
}

// lastArgument tells Setenv("TOKEN", "x") from a list of names such as ("token", "user", "host").
func (s *scan) lastArgument(from int, n name) {
	v := s.valueAt(from, n)
	ahead := s.ahead(v.from)
	if v.quote != "" && strings.HasPrefix(ahead[v.sizeIn(ahead):], v.quote+")") {
		s.judge(v, n)
	}
}

// setterArgument tells setToken("x") from getToken("name").
func (s *scan) setterArgument(from int, n name) {
	if !getter().MatchString(n.text) {
		s.quoted(from, n)
	}
}
