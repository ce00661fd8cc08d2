package search

import (
	"strings"

	"acpfs/internal/jsonv"
	"acpfs/internal/plaintext"
)

// splitWord notices a word in raw JSON that may have been streamed in pieces, without parsing
// anything. It takes each quote for both the end of a string and the start of one, and any
// string for the next piece of any earlier one. So it errs only toward yes.
type splitWord struct {
	word    string
	anyCase bool
	// endsPiece and startsPiece say which bytes a piece can end with, or go on with now.
	endsPiece, startsPiece [256]bool
	// begun says which starts of the word, by their length, some string has ended with.
	begun []bool
}

func newSplitWord(word phrase) *splitWord {
	s := &splitWord{word: word.text, anyCase: word.anyCase, begun: make([]bool, len(word.text))}
	for i := range len(s.word) - 1 {
		s.allow(&s.endsPiece, s.word[i])
	}
	return s
}

func (s *splitWord) allow(set *[256]bool, c byte) {
	set[c] = true
	if s.anyCase && 'a' <= c && c <= 'z' {
		set[c-'a'+'A'] = true
	}
}

func (s *splitWord) same(a, b string) bool { return a == b || s.anyCase && strings.EqualFold(a, b) }

func (s *splitWord) begin(length int) {
	s.begun[length] = true
	s.allow(&s.startsPiece, s.word[length])
}

// isCompletedBy takes the next lines, and reports whether a piece in them may end the word.
func (s *splitWord) isCompletedBy(text string) bool {
	for at := 1; at < len(text)-1; at++ {
		if text[at] != '"' {
			continue
		}
		if s.endsPiece[text[at-1]] {
			s.noteEnd(text[:at])
		}
		if s.startsPiece[text[at+1]] && s.goesOn(text[at+1:]) {
			return true
		}
	}
	return false
}

func (s *splitWord) noteEnd(before string) {
	for length := 1; length < len(s.word) && length <= len(before); length++ {
		if !s.begun[length] && s.same(before[len(before)-length:], s.word[:length]) {
			s.begin(length)
		}
	}
}

// goesOn reports whether a string starts with the rest of the word. If the whole string is
// only some of the rest, the word is begun that much further.
func (s *splitWord) goesOn(after string) bool {
	after = after[:min(len(after), len(s.word))]
	piece, _, isWholeString := strings.Cut(after, `"`)
	for length := len(s.word) - 1; length > 0; length-- {
		rest := s.word[length:]
		switch {
		case !s.begun[length]:
			continue
		case len(piece) >= len(rest) && s.same(piece[:len(rest)], rest):
			return true
		case isWholeString && len(piece) < len(rest) && s.same(piece, rest[:len(piece)]):
			s.begin(length + len(piece))
		}
	}
	return false
}

// chunkSieve rules out the blocks of a log whose texts come in pieces.
type chunkSieve struct {
	words clause
	split []*splitWord
}

func newChunkSieve(words clause) chunkSieve {
	s := chunkSieve{words: words}
	for _, word := range words {
		s.split = append(s.split, newSplitWord(word))
	}
	return s
}

// mayHold takes the next block, and reports whether a word may be in it or end in it.
func (s chunkSieve) mayHold(block string) bool {
	if hasHint(block, escapeHints) {
		var readable bool
		if block, readable = withoutEscapes(block); !readable {
			return true
		}
	}
	if s.words.metBy(block) {
		return true
	}
	for _, word := range s.split {
		if word.isCompletedBy(block) {
			return true
		}
	}
	return false
}

// withoutEscapes unescapes the lines in which a word may hide, and drops their colour codes.
// It fails if one cannot be read so, or ends inside a colour code.
func withoutEscapes(block string) (plain string, readable bool) {
	var out strings.Builder
	out.Grow(len(block))
	for line := range strings.Lines(block) {
		for depth := 0; hasHint(line, escapeHints); depth++ {
			const deepest = 2 // JSON may hold JSON in a string
			line = plaintext.Clean(jsonv.Text(line).Plain())
			if depth == deepest || strings.Contains(line, "␛") {
				return "", false
			}
		}
		out.WriteString(line)
	}
	return out.String(), true
}
