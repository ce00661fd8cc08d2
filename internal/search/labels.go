package search

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"acpfs/internal/decode"
	"acpfs/internal/lazy"
	"acpfs/internal/markdown"
	"acpfs/internal/needle"
)

// A line of a page is the texts of events, with the renderer's labels between them. And an
// event's text is words of its own line in the log, with its decoder's labels between them.
// This file finds the parts of a literal that no label can account for.

// loggedParts returns the parts of a literal that can only come from one event's text.
func loggedParts(literal phrase) []phrase {
	return partsBetween(slices.Concat(markdown.CommonLabels, markdown.RareLabels), literal)
}

// wordsOfEvents returns the words of a literal that can only come from one event: from a text of
// it, or from a rare label that it brings.
func wordsOfEvents(literal phrase) []phrase {
	var words []phrase
	separates := func(r rune) bool { return !decode.IsWordRune(r) }
	for _, part := range partsBetween(markdown.CommonLabels, literal) {
		for word := range strings.FieldsFuncSeq(part.text, separates) {
			if len(word) >= needle.Shortest && hasLetter(word) {
				words = append(words, newPhrase(word, literal.anyCase))
			}
		}
	}
	return words
}

// partsBetween returns the parts of a literal that cannot be one of some labels, a time or a margin.
func partsBetween(labels []string, literal phrase) []phrase {
	text := literal.text
	mayBeLabel := make([]bool, len(text))
	for _, label := range labels {
		if literal.anyCase {
			label = fold(label)
		}
		markOverlaps(mayBeLabel, text, label)
	}
	for _, found := range timeInLiteral().FindAllStringIndex(text, -1) {
		mark(mayBeLabel[found[0]:found[1]])
	}
	margin := len(text) - len(strings.TrimLeft(text, markdown.Margins))
	mark(mayBeLabel[:margin])

	var parts []phrase
	start := 0
	for end := range len(text) + 1 {
		if end < len(text) && !mayBeLabel[end] {
			continue
		}
		part := strings.TrimSpace(text[start:end])
		if len(part) >= needle.Shortest && utf8.ValidString(part) && !mayBeWorkedOut(part) {
			parts = append(parts, newPhrase(part, literal.anyCase))
		}
		start = end + 1
	}
	return parts
}

// timeInLiteral finds the end of a time that a literal starts in, and a time after its dot.
var timeInLiteral = lazy.Regexp(`(?i)^[0-9: -]*Z\b|· [0-9: -]*(Z\b)?`)

func mark(bytes []bool) {
	for i := range bytes {
		bytes[i] = true
	}
}

// markOverlaps marks the bytes of text that a label could be, wherever the two are laid over
// each other. A label's words never run on into the text beside it.
func markOverlaps(mayBeLabel []bool, text, label string) {
	for start := 1 - len(label); start < len(text); start++ {
		from, to := max(start, 0), min(start+len(label), len(text))
		if text[from:to] == label[from-start:to-start] && !splitsWord(text, from) && !splitsWord(text, to) {
			mark(mayBeLabel[from:to])
		}
	}
}

func splitsWord(text string, at int) bool {
	before, _ := utf8.DecodeLastRuneInString(text[:at])
	after, _ := utf8.DecodeRuneInString(text[at:])
	return decode.IsWordRune(before) && decode.IsWordRune(after)
}

// mayBeWorkedOut reports whether a part of a literal may be a number that acpfs works out, such
// as a position or a size.
func mayBeWorkedOut(part string) bool {
	return !hasLetter(part) && strings.ContainsAny(part, "0123456789")
}

func hasLetter(text string) bool { return strings.ContainsFunc(text, unicode.IsLetter) }

// loggedWords returns the rarest word for each of a clause's phrases that stands in the log as it is,
// if that phrase is in an event. It returns nil if some phrase has none.
func loggedWords(c clause, format *decode.Format) []phrase {
	words := make([]phrase, len(c))
	for i, p := range c {
		best := ""
		for word := range decode.Words(p.text) {
			isWorkedOut := mayBeWorkedOut(word) && hasLetter(p.text)
			isUsable := !isWorkedOut && !newPhrase(word, p.anyCase).foldsWide && !format.MayLabel(word, p.anyCase)
			if isUsable && len(word) >= needle.Shortest && needle.Rarity(word) > needle.Rarity(best) {
				best = word
			}
		}
		if best == "" {
			return nil
		}
		words[i] = newPhrase(best, p.anyCase)
	}
	return words
}
