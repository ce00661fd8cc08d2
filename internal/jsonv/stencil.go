package jsonv

import (
	"strings"
	"unsafe"
)

// Stencil is a well-formed object with blanks: its members that are numbers, and one string at
// any depth, its piece. Whatever fills those blanks with numbers and a string is well-formed
// too, and comparing bytes is several times faster than checking grammar.
//
// A stencil shares memory with the object that it was cut from. The zero value fits nothing.
type Stencil struct {
	members []stencilMember
	end     string // what follows the last value
}

type stencilMember struct {
	key Text
	// before is all from the previous value's end to the blank, or to this value's end if it has none.
	before string
	// valueAt is where in before the value starts.
	valueAt int
	blank   blank
	// after is the value's bytes after its piece.
	after string
}

type blank uint8

const (
	noBlank blank = iota
	numberBlank
	pieceBlank
)

// Clear makes the stencil fit nothing.
func (s *Stencil) Clear() {
	clear(s.members)
	*s = Stencil{members: s.members[:0]}
}

// Cut takes the shape of an object and its members, as AppendObject returns them. The piece is
// the first string that follows opening, which is a key in quotes, a colon and a quote.
// If there is none, the stencil is left as it was.
func (s *Stencil) Cut(object Value, members []Member, opening string) (piece Text, found bool) {
	text := string(object)
	keyAt := strings.Index(text, opening)
	// After a bracket or a comma, a quote that a letter follows can only open a string.
	if keyAt < 1 || text[keyAt-1] != '{' && text[keyAt-1] != ',' {
		return "", false
	}
	pieceStart := keyAt + len(opening) - 1
	pieceEnd := stringEnd(text, pieceStart)

	s.Clear()
	at := 0
	for _, member := range members {
		start, _ := Offset(object, member.Value)
		end := start + len(member.Value)
		cut := stencilMember{key: member.Key, valueAt: start - at}
		switch {
		case isDigit(text[start]):
			cut.blank = numberBlank
			cut.before = text[at:start]
		case start <= pieceStart && pieceStart < end:
			cut.blank = pieceBlank
			cut.before = text[at:pieceStart]
			cut.after = text[pieceEnd:end]
		default:
			cut.before = text[at:end]
		}
		s.members = append(s.members, cut)
		at = end
	}
	s.end = text[at:]
	return object[pieceStart:pieceEnd].Text(), true
}

// Fit is AppendObject for a text that is the stencil with its blanks filled, and no space around it.
func (s *Stencil) Fit(members []Member, text string) (piece Text, all []Member, fits bool) {
	all = members
	at := 0
	for i := range s.members {
		member := &s.members[i]
		start := at + member.valueAt
		at = skipSame(text, at, member.before)
		switch member.blank {
		case numberBlank:
			at = checkNumber(text, at)
		case pieceBlank:
			piece, at = readString(text, at)
			at = skipSame(text, at, member.after)
		}
		if at == malformed {
			return "", members, false
		}
		all = append(all, Member{member.key, Value(text[start:at])})
	}
	if at == 0 || text[at:] != s.end {
		return "", members, false
	}
	return piece, all, true
}

// skipSame crosses bytes that must be just so. A malformed offset stays so.
func skipSame(s string, at int, same string) int {
	if at == malformed || !strings.HasPrefix(s[at:], same) {
		return malformed
	}
	return at + len(same)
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
