package decode

import (
	"iter"

	"acpfs/internal/base/jsonv"
	"acpfs/internal/log/ndjson"
)

// Limits of any look-back. With them, the last page of a long log costs no more than the first.
const (
	LookBackRecords = 1000
	LookBackBytes   = 16 << 20
)

// Context lets a decoder look back: a tool's result, say, names only the id of its call, and the
// command is on an earlier line. A look-back reaches LookBackBytes before the current line.
// If a read fails, the scan fails, so a decoder need not care.
type Context interface {
	// Previous returns the nearest earlier line of a type, or "". It needs the format's Envelope.
	Previous(lineType jsonv.Text) jsonv.Value
	// Find returns the nearest earlier line that an index has under a key. Its Line is "" if there is none.
	Find(index *Index, key jsonv.Text) Earlier
	// FindAll yields all those lines, newest first.
	FindAll(index *Index, key jsonv.Text) iter.Seq[Earlier]
	// CountSince returns how many lines an index has under "", from a place up to the current line.
	CountSince(index *Index, since ndjson.Place) int
	// Whole returns a line that was found, with none of its strings cut, if it is within ndjson.MaxWholeLine.
	Whole(e Earlier) jsonv.Value
	// History is for the few questions that the methods above cannot ask.
	History() History
}

// Earlier is a line that a look-back has found. It is valid for as long as the current record.
type Earlier struct {
	// Line has its long strings cut if it is over ndjson.MaxLine.
	Line jsonv.Value
	Span ndjson.Span
}
