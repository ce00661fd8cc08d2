package mask

import (
	"slices"
	"strings"
	"sync"
)

// A text is read once, and a rule is tried only where one of its literal starts is found.
//
// A text such as token=$A&token=$A&… has a start every few bytes. So that it does not cost the square
// of its length, a rule that finds nothing reads no further than its next start, or than reach. A rule
// that finds a secret may read all of it, since the scan then skips it.

// reach is how far a rule looks to make up its mind.
const reach = 256

// rule finds one kind of secret.
type rule struct {
	starts []string
	// try is given the place where one of the starts stands.
	try func(s *scan, start span)
}

// scan is the search of one text.
type scan struct {
	text    string
	secrets []span
	// furthest is the secret that ends last.
	furthest span
}

func (s *scan) found(secret span) {
	if secret.to <= secret.from {
		return
	}
	s.secrets = append(s.secrets, secret)
	if secret.to > s.furthest.to {
		s.furthest = secret
	}
}

// findSecrets returns spans in no order, which may overlap.
func findSecrets(text string) []span {
	// Another secret may start in the end of one and outrun it, as "-----BEGIN" does in a value.
	const rereadEnd = 64
	index := rulesByStart()
	s := &scan{text: text}
	for at := 0; at < len(text)-1; at++ {
		if at > s.furthest.from {
			at = max(at, s.furthest.to-rereadEnd)
		}
		if !index.pairs[pair(text[at], text[at+1])] {
			continue
		}
		for _, start := range index.byFirst[text[at]] {
			if strings.HasPrefix(text[at:], start.literal) {
				start.try(s, span{at, at + len(start.literal)})
			}
		}
	}
	return s.secrets
}

// start is one of a rule's starts.
type start struct {
	literal string
	try     func(*scan, span)
}

// startIndex finds starts by their first two bytes.
type startIndex struct {
	byFirst [256][]start
	pairs   [1 << 16]bool
}

var rulesByStart = sync.OnceValue(func() *startIndex {
	index := new(startIndex)
	for _, r := range slices.Concat(shapeRules(), nameRules(), flagRules(), addressRules) {
		for _, literal := range r.starts {
			index.add(start{literal, r.try})
		}
	}
	return index
})

func (index *startIndex) add(s start) {
	first := s.literal[0]
	index.byFirst[first] = append(index.byFirst[first], s)
	if len(s.literal) > 1 {
		index.pairs[pair(first, s.literal[1])] = true
		return
	}
	for second := range 256 {
		index.pairs[pair(first, byte(second))] = true
	}
}

func pair(first, second byte) uint16 { return uint16(first)<<8 | uint16(second) }
