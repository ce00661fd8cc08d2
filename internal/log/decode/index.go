package decode

import (
	"acpfs/internal/base/jsonv"
	"acpfs/internal/base/needle"
)

// Index says under which keys lines can be found again: calls under their ids, say. The engine
// remembers the keys, so look-backs stay cheap however many lines make them. It knows an index by
// its address, so declare each once.
type Index struct {
	// Keys appends the keys of a line as logged. A key is "" or stands in the line. The
	// line may be damaged, and its keys then do not count.
	Keys func(keys []jsonv.Text, line string) []jsonv.Text
	// Hints is for an index of rare lines of at most ShortLineBytes, which all hold one of
	// these words. It spares the look-back a reading of all the others.
	Hints []needle.Needle
}

// ShortLineBytes bounds the lines of an Index with hints.
const ShortLineBytes = 32 << 10

// LinesBy returns an index of lines under the keys that keysOf appends. If words are given,
// a line that holds none of them is passed over unread.
func LinesBy(keysOf func(keys []jsonv.Text, line jsonv.Value) []jsonv.Text, words ...string) *Index {
	hints := Hints(words...)
	return &Index{Keys: func(keys []jsonv.Text, line string) []jsonv.Text {
		if len(hints) > 0 && !needle.HoldsAny(line, hints) {
			return keys
		}
		return keysOf(keys, jsonv.Unchecked(line))
	}}
}

// LinesWhere is LinesBy for the lines that pass a test, which are all under the key "".
func LinesWhere(test func(line jsonv.Value) bool, words ...string) *Index {
	return LinesBy(func(keys []jsonv.Text, line jsonv.Value) []jsonv.Text {
		if test(line) {
			return append(keys, "")
		}
		return keys
	}, words...)
}
