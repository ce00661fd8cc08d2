package search

import (
	"iter"
	"strings"

	"acpfs/internal/decode"
	"acpfs/internal/jsonv"
	"acpfs/internal/needle"
	"acpfs/internal/plaintext"
	"acpfs/internal/transcript"
)

// siftChunks decodes all of a span if a word may be in it, since its chunks must be joined.
func (s sieve) siftChunks(span transcript.Span, anyString bool) (finding, error) {
	streams := s.transcript.Format.Streams
	borrowers := s.borrowers()
	chunks := newChunkSieve(s.words, streams, anyString)
	c := confirmer{transcript: s.transcript, phrases: s.phrases}
	for block, err := range s.transcript.Blocks(span) {
		if err != nil {
			return finding{}, err
		}
		if !anyString && needle.HoldsAny(block.Text, streams.Others) {
			return s.siftChunks(span, true) // the start of such a text may lie in an earlier block
		}
		if block.Long != nil || chunks.mayHold(block.Text) {
			whole := confirmer{transcript: s.transcript, phrases: s.phrases}
			return whole.confirm(transcript.Scan{Span: span})
		}
		if needle.HoldsAny(block.Text, borrowers) {
			if _, err := c.confirm(transcript.Scan{Span: block.Span(), Hints: borrowers}); err != nil {
				return finding{}, err
			}
		}
	}
	return c.found, nil
}

// splitWord notices a word that may have been streamed in pieces. It takes any piece for the
// next of any earlier one, so it errs only toward yes.
type splitWord struct {
	word    string
	anyCase bool
	// endsPiece and startsPiece say which bytes a piece can end with, or go on with now.
	endsPiece, startsPiece [256]bool
	// begun says which starts of the word, by their length, some piece has ended with.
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

// isCompletedBy takes the next piece, which is not empty, and reports whether it may end the word.
func (s *splitWord) isCompletedBy(piece string) bool {
	if s.startsPiece[piece[0]] && s.goesOn(piece) {
		return true
	}
	if s.endsPiece[piece[len(piece)-1]] {
		s.noteEnd(piece)
	}
	return false
}

func (s *splitWord) noteEnd(piece string) {
	for length := 1; length < len(s.word) && length <= len(piece); length++ {
		if !s.begun[length] && s.same(piece[len(piece)-length:], s.word[:length]) {
			s.begin(length)
		}
	}
}

// goesOn reports whether a piece starts with the rest of the word. If the whole piece is
// only some of the rest, the word is begun that much further.
func (s *splitWord) goesOn(piece string) bool {
	for length := len(s.word) - 1; length > 0; length-- {
		rest := s.word[length:]
		switch {
		case !s.begun[length]:
			continue
		case len(piece) >= len(rest) && s.same(piece[:len(rest)], rest):
			return true
		case len(piece) < len(rest) && s.same(piece, rest[:len(piece)]):
			s.begin(length + len(piece))
		}
	}
	return false
}

// chunkSieve rules out the blocks of a log whose texts come in pieces.
type chunkSieve struct {
	words   clause
	split   []*splitWord
	streams *decode.Streams
	// anyString is set if any string may be a piece, and not just those under the usual key.
	anyString bool
}

func newChunkSieve(words clause, streams *decode.Streams, anyString bool) chunkSieve {
	s := chunkSieve{words: words, streams: streams, anyString: anyString}
	for _, word := range words {
		s.split = append(s.split, newSplitWord(word))
	}
	return s
}

// mayHold takes the next block, and reports whether a word may be in it or end in it.
func (s chunkSieve) mayHold(block string) bool { return s.linesMayHold(block, escapeHints) }

// linesMayHold takes lines in their order. It sets apart the few that have one of some escapes.
func (s chunkSieve) linesMayHold(lines string, escapes []needle.Needle) bool {
	if len(escapes) == 0 {
		return s.plainMayHold(lines, s.anyString)
	}
	for {
		at := escapes[0].Index(lines)
		if at < 0 {
			return s.linesMayHold(lines, escapes[1:])
		}
		start := needle.LastLineStart(lines[:at])
		escaped, rest, _ := strings.Cut(lines[start:], "\n")
		if s.linesMayHold(lines[:start], escapes[1:]) || s.escapedMayHold(escaped) {
			return true
		}
		lines = rest
	}
}

// escapedMayHold unescapes a line in which a word may hide, and drops its colour codes.
// It says yes if the line cannot be read so, or ends inside a colour code.
func (s chunkSieve) escapedMayHold(line string) bool {
	for depth := 0; needle.HoldsAny(line, escapeHints); depth++ {
		const deepest = 2 // JSON may hold JSON in a string
		line = plaintext.Clean(jsonv.Text(line).Plain())
		if depth == deepest || strings.Contains(line, "␛") {
			return true
		}
	}
	return s.plainMayHold(line, true) // its keys can no longer be told from its texts
}

// plainMayHold takes lines in which every word is spelled as it is.
func (s chunkSieve) plainMayHold(lines string, anyString bool) bool {
	if s.words.metBy(lines) {
		return true
	}
	pieces := s.usualPieces(lines)
	if anyString {
		pieces = strings.SplitSeq(lines, `"`)
	}
	for piece := range pieces {
		for _, word := range s.split {
			if piece != "" && word.isCompletedBy(piece) {
				return true
			}
		}
	}
	return false
}

// usualPieces yields the strings under the usual key, as logged.
func (s chunkSieve) usualPieces(block string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for {
			at := s.streams.Key.Index(block)
			if at < 0 {
				return
			}
			block = strings.TrimPrefix(block[at+s.streams.Key.Len():], ":")
			if !strings.HasPrefix(block, `"`) {
				block = strings.TrimLeft(block, ": \t")
			}
			if strings.HasPrefix(block, `"`) && !yield(string(jsonv.Prefix(block).Text())) {
				return
			}
		}
	}
}
