package store

import (
	"acpfs/internal/base/jsonv"
	"acpfs/internal/base/needle"
	"acpfs/internal/log/decode"
	"acpfs/internal/log/ndjson"
)

// A kind says what its lines mean with these. They are declared, and explained, in package decode,
// which the engine shares.
type (
	// Envelope names the keys that all of a log's lines have.
	Envelope = decode.Envelope
	// Line is what one line has under those keys.
	Line = decode.Line
	// Schema declares a log's types of line, and gives its Format.
	Schema[D any] = decode.Schema[D]
	// Lines says what each type of line means.
	Lines[D any] = decode.Lines[D]
	// Format is all that the engine asks of a kind to read a log.
	Format = decode.Format
	// Record is a line, to which a decoder adds events.
	Record = decode.Record
	// Omissions lists what is left out on purpose.
	Omissions = decode.Omissions
	// LoggedTitle is a name that a line gives its session.
	LoggedTitle = decode.Title
	// Edits helps changes.diff to find a log's edits.
	Edits = decode.Edits
	// Extractor takes facts from lines of any type, without decoding them.
	Extractor[Fact any] = decode.Extractor[Fact]

	// Context finds earlier lines.
	Context = decode.Context
	// Index says under which keys it finds them.
	Index = decode.Index
	// Offset is where in a log a line starts or ends.
	Offset = ndjson.Place
	// Word is a fixed text that is searched for faster than strings.Contains would.
	Word = needle.Needle
)

// LinesBy returns an index of the lines that hold one of some words, under the keys that keysOf appends.
func LinesBy(keysOf func(keys []jsonv.Text, line jsonv.Value) []jsonv.Text, words ...string) *Index {
	return decode.LinesBy(keysOf, words...)
}

// LinesWhere returns an index of the lines that hold one of some words and pass a test, under the key "".
func LinesWhere(test func(line jsonv.Value) bool, words ...string) *Index {
	return decode.LinesWhere(test, words...)
}

// WordOf prepares a text of two bytes or more to be searched for.
func WordOf(text string) Word { return needle.New(text, false) }

// Hints returns words, of which each line that matters to Edits or an Extractor holds one.
func Hints(words ...string) []Word { return decode.Hints(words...) }

// Matches reports whether a list has an entry for name. One that ends in * matches any ending.
func Matches(entries []string, name string) bool { return decode.Matches(entries, name) }
