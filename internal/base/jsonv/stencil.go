package jsonv

import (
	"strings"
	"unsafe"
)

// Stencil is a well-formed object with blanks: its members that are numbers, and one string at
// any depth. Whatever fills those blanks with numbers and a string is well-formed
// too, and comparing bytes is several times faster than checking grammar.
//
// A stencil shares memory with the object that it was cut from. The zero value fits nothing.
type Stencil struct {
	blanks  []blank
	end     string // what follows the last blank
	members []stencilMember
}

type blank struct {
	before   string // all from the previous blank's end
	isString bool
}

// mostBlanks bounds what Fit has to remember.
const mostBlanks = 7

type stencilMember struct {
	key        Text
	start, end anchor // of the value
}

// anchor is an offset that holds however the blanks are filled.
type anchor struct {
	blanks int // that lie before it
	past   int // the end of the last of those
}

// Clear makes the stencil fit nothing.
func (s *Stencil) Clear() {
	clear(s.blanks)
	clear(s.members)
	*s = Stencil{blanks: s.blanks[:0], members: s.members[:0]}
}

// Cut takes the shape of an object and its members, as AppendObject returns them. The blank string is
// the first string that follows opening, which is a key in quotes, a colon and a quote.
// If there is none, the stencil is left as it was.
func (s *Stencil) Cut(object Value, members []Member, opening string) (filling Text, found bool) {
	text := string(object)
	keyAt := strings.Index(text, opening)
	// After a bracket or a comma, a quote that a letter follows can only open a string.
	if keyAt < 1 || text[keyAt-1] != '{' && text[keyAt-1] != ',' {
		return "", false
	}
	blankStart := keyAt + len(opening) - 1
	blankEnd := stringEnd(text, blankStart)

	s.Clear()
	at := 0 // the end of the last blank
	for _, member := range members {
		start, _ := Offset(object, member.Value)
		end := start + len(member.Value)
		cut := stencilMember{key: member.Key, start: anchor{len(s.blanks), start - at}}
		switch {
		case isDigit(text[start]):
			s.blanks = append(s.blanks, blank{before: text[at:start]})
			at = end
		case start <= blankStart && blankStart < end:
			s.blanks = append(s.blanks, blank{before: text[at:blankStart], isString: true})
			at = blankEnd
		}
		cut.end = anchor{len(s.blanks), end - at}
		s.members = append(s.members, cut)
	}
	s.end = text[at:]
	if len(s.blanks) > mostBlanks {
		s.Clear()
	}
	return object[blankStart:blankEnd].Text(), true
}

// Fit is AppendObject for a text that is the stencil with its blanks filled, and no space around it.
func (s *Stencil) Fit(members []Member, text string) (filling Text, all []Member, fits bool) {
	var ends [mostBlanks + 1]int // after so many blanks
	at := 0
	for i := range s.blanks {
		blank := &s.blanks[i]
		if !strings.HasPrefix(text[at:], blank.before) {
			return "", members, false
		}
		at += len(blank.before)
		if blank.isString {
			filling, at = readString(text, at)
		} else {
			at = readInteger(text, at)
		}
		if at == malformed {
			return "", members, false
		}
		ends[i+1] = at
	}
	if at == 0 || text[at:] != s.end {
		return "", members, false
	}
	for i := range s.members {
		member := &s.members[i]
		start := ends[member.start.blanks] + member.start.past
		end := ends[member.end.blanks] + member.end.past
		members = append(members, Member{member.key, Value(text[start:end])})
	}
	return filling, members, true
}

// readInteger crosses the digits of a whole number, eight at a time. What follows a blank is never
// the rest of another kind of number, so such a line does not fit.
func readInteger(s string, at int) int {
	const highHalves, threes, sixes = ones * 0xf0, ones * 0x30, ones * 0x06
	if c := byteAt(s, at); c == '0' || !isDigit(c) {
		return checkNumber(s, at)
	}
	for ; at+wordSize <= len(s); at += wordSize {
		// A digit's high half is 3, and stays so when 6 is added.
		word := wordAt(s, at)
		if others := ((word ^ threes) | ((word + sixes) ^ threes)) & highHalves; others != 0 {
			return at + firstMatch(others)
		}
	}
	for isDigit(byteAt(s, at)) {
		at++
	}
	return at
}

// readString returns the string that must open at the offset, and the offset past it.
func readString(s string, at int) (text Text, end int) {
	if byteAt(s, at) != '"' {
		return "", malformed
	}
	end = stringEnd(s, at)
	if end == malformed {
		return "", malformed
	}
	return Text(s[at+1 : end-1]), end
}

// Offset returns where a part that is not empty lies in a whole, if it is those very bytes and no copy of them.
func Offset[Whole, Part ~string](whole Whole, part Part) (offset int, isInside bool) {
	distance := address(string(part)) - address(string(whole))
	isInside = part != "" && len(part) <= len(whole) && distance <= uintptr(len(whole)-len(part))
	return int(distance), isInside
}

func address(s string) uintptr { return uintptr(unsafe.Pointer(unsafe.StringData(s))) }
