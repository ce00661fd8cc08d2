package jsonv

import "strings"

// This file checks JSON's grammar, except for what is inside strings. Its functions take and
// return offsets as those of scan.go do.

// checkValue crosses a value that lies inside depth objects and arrays.
func checkValue(s string, at, depth int) int {
	switch byteAt(s, at) {
	case '"':
		return stringEnd(s, at)
	case '{':
		return checkObject(s, at, depth+1, nil)
	case '[':
		return checkArray(s, at, depth+1)
	case 't':
		return checkLiteral(s, at, "true")
	case 'f':
		return checkLiteral(s, at, "false")
	case 'n':
		return checkLiteral(s, at, "null")
	default:
		return checkNumber(s, at)
	}
}

// checkObject also appends the members that it has crossed, unless members is nil.
func checkObject(s string, at, depth int, members *[]Member) int {
	if depth > maxDepth {
		return malformed
	}
	at = skipSpace(s, at+1)
	if byteAt(s, at) == '}' {
		return at + 1
	}
	for byteAt(s, at) == '"' {
		keyEnd := stringEnd(s, at)
		colon := skipSpace(s, keyEnd)
		if byteAt(s, colon) != ':' {
			return malformed
		}
		valueStart := skipSpace(s, colon+1)
		valueEnd := checkValue(s, valueStart, depth)
		if members != nil && valueEnd != malformed {
			*members = append(*members, Member{Text(s[at+1 : keyEnd-1]), Value(s[valueStart:valueEnd])})
		}
		at = skipSpace(s, valueEnd)
		if byteAt(s, at) != ',' {
			return checkClosing(s, at, '}')
		}
		at = skipSpace(s, at+1)
	}
	return malformed
}

func checkArray(s string, at, depth int) int {
	if depth > maxDepth {
		return malformed
	}
	at = skipSpace(s, at+1)
	if byteAt(s, at) == ']' {
		return at + 1
	}
	for {
		at = skipSpace(s, checkValue(s, at, depth))
		if byteAt(s, at) != ',' {
			return checkClosing(s, at, ']')
		}
		at = skipSpace(s, at+1)
	}
}

func checkClosing(s string, at int, bracket byte) int {
	if byteAt(s, at) != bracket {
		return malformed
	}
	return at + 1
}

func checkLiteral(s string, at int, literal string) int {
	if !strings.HasPrefix(s[at:], literal) {
		return malformed
	}
	return at + len(literal)
}

func checkNumber(s string, at int) int {
	if byteAt(s, at) == '-' {
		at++
	}
	if byteAt(s, at) == '0' {
		at++
	} else {
		at = checkDigits(s, at)
	}
	if byteAt(s, at) == '.' {
		at = checkDigits(s, at+1)
	}
	if c := byteAt(s, at); c != 'e' && c != 'E' {
		return at
	}
	at++
	if sign := byteAt(s, at); sign == '+' || sign == '-' {
		at++
	}
	return checkDigits(s, at)
}

// checkDigits crosses one digit or more.
func checkDigits(s string, at int) int {
	end := at
	for isDigit(byteAt(s, end)) {
		end++
	}
	if end == at {
		return malformed
	}
	return end
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }
