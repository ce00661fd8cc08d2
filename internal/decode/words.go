package decode

import (
	"iter"
	"strings"
	"unicode"
)

// IsWordRune reports whether a character is part of a word.
func IsWordRune(r rune) bool {
	return r == '_' || unicode.IsLetter(r) || unicode.IsNumber(r) || unicode.IsMark(r)
}

// joiners may stand inside a word, as in main.go:12. JSON never needs to escape them.
const joiners = ".:-=@+"

// signs make words of their own, such as !== and &&. No decoder writes one.
const signs = "!$%&<=>?^|~"

// Words yields the runs of a text that a decoder takes from a line whole, or writes itself.
func Words(text string) iter.Seq[string] {
	separates := func(r rune) bool { return !IsWordRune(r) && !strings.ContainsRune(joiners, r) }
	isNoSign := func(r rune) bool { return !strings.ContainsRune(signs, r) }
	return func(yield func(string) bool) {
		for run := range strings.FieldsFuncSeq(text, separates) {
			if word := strings.Trim(run, joiners); word != "" && !yield(word) {
				return
			}
		}
		strings.FieldsFuncSeq(text, isNoSign)(yield)
	}
}

// MayLabel reports whether a word could be all or part of one that the decoder writes itself.
// With anyCase the word must be in lower case.
func (f *Format) MayLabel(word string, anyCase bool) bool {
	for _, labels := range []string{SharedLabels, f.Labels} {
		if anyCase {
			labels = strings.ToLower(labels)
		}
		if strings.Contains(labels, word) {
			return true
		}
	}
	return false
}

// SharedLabels has the words that the engine, the model and package tool write into events.
const SharedLabels = `Agent Bash Edit Plan Read Write Unrecognised Lines From In Task encrypted js sh diff
	Error Interrupted Compacted Rewound Process User ran started ended failed exited killed lost
	abandons the last turns above
	mid-turn refusing approving a call answering question as goal through channel blocked taken back never delivered
	Damaged bytes at next to position are is not records out of order which has seq and only in whole raw.jsonl
	over limit for one line`

// IsJoined reports whether a word may have been put together from two, as main.go:12 and
// mcp__server__tool are, or may be a piece of such a word with some of the joint.
func IsJoined(word string) bool {
	hasUnderscores := strings.Contains(word, "__") || strings.Trim(word, "_") != word
	return hasUnderscores || strings.ContainsAny(word, joiners)
}
