package mask

import (
	"strings"

	"acpfs/internal/base/lazy"
)

// In a program, a value with no quotes is an expression: token = lexer.next(). In a settings file it is
// text, and may look much the same: password = Summer.Rain1. This file tells the two apart.

var (
	// operand is a variable or a field, perhaps after a keyword or an operator.
	operand = lazy.Regexp(`^((?:(?:await|new|try|typeof|async|yield|&mut) +|[&*!]|\[\])*)` +
		`(\$?[A-Za-z_]\w*(?:(?:[?!]?\.|::|->)[A-Za-z_]\w*)*)!?`)
	// wellKnownObject holds settings or arguments in most programs.
	wellKnownObject = lazy.Regexp(`^\$?(?:process|os|env|import|self|this|config|cfg|conf|settings|secrets|var|local|` +
		`args|opts|options|params|props|req|request|res|response|data|body|input|user|ctx)(?:\??\.|->)`)
	// fallback is the middle of process.env.TOKEN || "x".
	fallback = lazy.Regexp(`^ *(?:\|\||\?\?|\?:|or |\+) *`)
	// functionName has no digits but those that are common in code, as in b64decode and uuid4.
	functionName  = lazy.Regexp(`^\$?[A-Za-z_]+(?:(?:8|16|32|58|64|256|512|[vV]\d|id4|d5)[A-Za-z_]*)?$`)
	constant      = lazy.Regexp(`^[A-Z]+(?:_[A-Z]+)+$`)
	arrowFunction = lazy.Regexp(`^\([^()\n]*\) => `)
	// getter is given the name of a secret, not the secret.
	getter = lazy.Regexp(`(?i)get|env|read|fetch|load|lookup|input|prompt|find|require|query|param|header|config`)
)

// codeAt returns the length of the expression that a text starts with, or 0 if it may be a secret.
func codeAt(text string, n name) int {
	if strings.HasPrefix(text, `{"`) { // an object, whose fields have names of their own
		return len("{")
	}
	if parameters := arrowFunction().FindString(text); parameters != "" {
		return len(parameters)
	}
	match := operand().FindStringSubmatch(text)
	if match == nil {
		return 0
	}
	size := len(match[0])
	keyword, path := match[1], match[2]
	if brackets := sizeOfBrackets(text[size:]); brackets > 0 {
		if !isCall(path, text[size:]) {
			return 0
		}
		size += brackets
	} else if !strings.HasSuffix(keyword, " ") && !n.mayBeCopiedFrom(path, text[size:]) {
		return 0
	}
	if size < len(text) && !strings.ContainsAny(text[size:size+1], " \t\r\n,;:.?!)]}`\"'\\") {
		return 0
	}
	return size + len(fallback().FindString(text[size:]))
}

// isCall tells sha256(x) and secrets.token_hex(16) from Tr0ub(4dor3) and Summer(2026).
func isCall(path, brackets string) bool {
	if strings.ContainsAny(path, ".:") {
		return true
	}
	isWordAndNumber := len(wordsOf(path)) == 1 && startsWith(brackets[1:], isDigit)
	return functionName().MatchString(path) && !isWordAndNumber
}

// sizeOfBrackets returns the length of the arguments, index or type parameters that a text starts with,
// and of any calls chained to them. It is 0 if they are not closed, unless the line ends as code does.
func sizeOfBrackets(text string) int {
	if text == "" || !strings.ContainsAny(text[:1], "([<") {
		return 0
	}
	depth := 0
	var quote byte
	for i := range len(text) {
		switch c := text[i]; {
		case quote != 0:
			if c == quote {
				quote = 0
			}
		case c == '"' || c == '\'':
			quote = c
		case c == '(' || c == '[' || c == '<' && (i == 0 || isAlphanumeric(rune(text[i-1]))):
			depth++
		case c == ')' || c == ']' || c == '>' && text[0] == '<':
			depth--
		case c == '\n' && strings.ContainsAny(text[i-1:i], "([{,"):
			return i
		case c == '\n':
			return 0
		}
		if depth == 0 && !startsWith(text[i+1:], func(c rune) bool { return c == '(' || c == '[' }) {
			return i + 1
		}
	}
	return 0
}

// mayBeCopiedFrom reports whether a bare word is plainly a variable or a field. after is what follows it.
func (n name) mayBeCopiedFrom(path, after string) bool {
	if wellKnownObject().MatchString(path) {
		return true
	}
	if strings.ContainsFunc(path, isDigit) {
		return false
	}
	field := path[strings.LastIndexAny(path, ".:>")+1:]
	isField := field != path
	endsAsCode := strings.ContainsAny(head(strings.TrimLeft(after, " "), 1), ",;)}|?")
	if n.kind == passwordName { // password: db.password, but not password: Summer.Rain or password: my_secret
		isSameName := field == n.text && after != "" && after[0] != '\n'
		isVariable := len(wordsOf(field)) > 1 && field[0] >= 'a' || strings.HasSuffix(fold(n.text), field)
		return isSameName || kindOf(field) == passwordName && (isField || endsAsCode && isVariable)
	}
	const longestField = 32
	isSecretsName := kindOf(field) > ordinaryName && (endsAsCode || constant().MatchString(field))
	return isSecretsName || fold(field) == fold(n.text) || isField && len(field) <= longestField
}

// literalsIn masks the strings in an expression, such as the last in os.getenv("TOKEN", "x") and
// the one after process.env.TOKEN ||.
func (s *scan) literalsIn(code span, n name) {
	const shortest = 4 // split(" ") hides nothing
	for at := code.from; at <= code.to && at < len(s.text); at++ {
		before := s.text[code.from:at]
		isQuote := strings.ContainsAny(s.text[at:at+1], `"'`)
		if !isQuote || at == code.to && !endsInFallback(before) {
			continue
		}
		v := value{from: at + 1, quote: s.text[at : at+1]}
		if strings.HasSuffix(before, `\`) {
			v.quote = `\` + v.quote
			before = before[:len(before)-1]
		}
		size := v.sizeIn(s.ahead(v.from))
		isKey := strings.HasSuffix(before, "[") || strings.HasSuffix(before, "(") && getter().MatchString(before)
		if size >= shortest && !isKey {
			s.judge(v, n)
		}
		at += size + len(v.quote)
	}
}

func endsInFallback(code string) bool {
	return endsWithAny(strings.TrimRight(code, " "), []string{"||", "??", "?:", " or", "+"})
}
