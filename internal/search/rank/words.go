package rank

import (
	"errors"
	"fmt"
	"iter"
	"math/bits"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"acpfs/internal/base/grams"
	"acpfs/internal/base/needle"
)

// wordSet has a bit for each word of a question.
type wordSet uint64

const mostWords = 64

func (s wordSet) has(word int) bool { return s>>word&1 == 1 }

func (s wordSet) with(word int) wordSet { return s | 1<<word }

// all yields the words' indexes, lowest first.
func (s wordSet) all(yield func(int) bool) {
	for s != 0 && yield(bits.TrailingZeros64(uint64(s))) {
		s &= s - 1
	}
}

func wordsOf(hits []hit) (words wordSet) {
	for _, h := range hits {
		words = words.with(h.word)
	}
	return words
}

// question is the words that were asked for. Each is known by its index.
type question struct {
	words []grams.Word
	// sought is the words that are looked for, and spellings has only theirs.
	sought    wordSet
	spellings []spelling
}

// spelling is one way in which a text may have a word.
type spelling struct {
	word   int
	needle needle.Needle
}

// newQuestion takes words as a person types them: "Why is it late?" is why, is, it and late.
func newQuestion(typed []string) (*question, error) {
	var q question
	seen := map[string]bool{}
	for word := range strings.FieldsSeq(strings.Join(typed, " ")) {
		word = strings.TrimRight(word, ".,:;!?")
		lower := strings.ToLower(word)
		if len(lower) < needle.Shortest || seen[lower] {
			continue
		}
		seen[lower] = true
		for _, n := range needlesOf(word) {
			q.spellings = append(q.spellings, spelling{len(q.words), n})
		}
		q.sought = q.sought.with(len(q.words))
		q.words = append(q.words, grams.NewWord(word))
	}
	switch {
	case len(q.words) == 0:
		return nil, errors.New("give a word to look for, of two letters or more")
	case len(q.words) > mostWords:
		return nil, fmt.Errorf("%d words are too many; give at most %d", len(q.words), mostWords)
	}
	return &q, nil
}

// only returns a question that looks for some of the words, under the same indexes.
func (q *question) only(words wordSet) *question {
	isLeftOut := func(s spelling) bool { return !words.has(s.word) }
	return &question{words: q.words, sought: words, spellings: slices.DeleteFunc(slices.Clone(q.spellings), isLeftOut)}
}

// needlesOf returns élan, Élan and ÉLAN for any of them, since one needle ignores only the case of ASCII letters.
func needlesOf(word string) (needles []needle.Needle) {
	hasWideCase := func(r rune) bool { return r >= utf8.RuneSelf && hasCase(r) }
	if !strings.ContainsFunc(word, hasWideCase) {
		return []needle.Needle{needle.New(word, true)}
	}
	lower := strings.ToLower(word)
	first, size := utf8.DecodeRuneInString(lower)
	forms := []string{word, lower, string(unicode.ToTitle(first)) + lower[size:], strings.ToUpper(word)}
	slices.Sort(forms)
	for _, form := range slices.Compact(forms) {
		if len(form) >= needle.Shortest {
			needles = append(needles, needle.New(form, false))
		}
	}
	return needles
}

func hasCase(r rune) bool { return unicode.IsLower(r) || unicode.IsUpper(r) }

// mayBeIn returns the words that a text with a filter may hold.
func (q *question) mayBeIn(filter grams.Filter) (words wordSet) {
	for i := range q.sought.all {
		if filter.MayHold(q.words[i]) {
			words = words.with(i)
		}
	}
	return words
}

// hit is a word at a byte of a line.
type hit struct{ word, column int }

// lines yields each line that has any of the words, with its hits from left to right. Those last until the next line.
func (q *question) lines(text string) iter.Seq2[string, []hit] {
	return func(yield func(string, []hit) bool) {
		next := make([]int, len(q.spellings))
		for i := range next {
			next[i] = q.spellings[i].find(text, 0)
		}
		var hits []hit
		for first := slices.Min(next); first < len(text); first = slices.Min(next) {
			start := strings.LastIndexByte(text[:first], '\n') + 1
			line, _, _ := strings.Cut(text[start:], "\n")
			hits = hits[:0]
			for at := first; at < start+len(line); at = slices.Min(next) {
				i := slices.Index(next, at)
				hits = append(hits, hit{q.spellings[i].word, at - start})
				next[i] = q.spellings[i].find(text, at+1)
			}
			if !yield(line, hits) {
				return
			}
		}
	}
}

// find returns the first offset from some byte on where a word of the text starts with the spelling, or len(text).
func (s *spelling) find(text string, from int) int {
	for {
		gap := s.needle.Index(text[from:])
		if gap < 0 {
			return len(text)
		}
		if startsWord(text, from+gap) {
			return from + gap
		}
		from += gap + 1
	}
}

// startsWord is true of "port" in "ports", "free_port", "freePort" and "TCPPort", but not in "import".
// A script with no case, such as Chinese, may have no spaces either, so a word starts anywhere in it.
func startsWord(text string, at int) bool {
	before, _ := utf8.DecodeLastRuneInString(text[:at])
	first, size := utf8.DecodeRuneInString(text[at:])
	second, _ := utf8.DecodeRuneInString(text[at+size:])
	switch {
	case unicode.IsDigit(first):
		return !unicode.IsDigit(before)
	case unicode.IsUpper(first):
		return !unicode.IsUpper(before) || unicode.IsLower(second)
	}
	return !unicode.IsLower(first) || !hasCase(before)
}
