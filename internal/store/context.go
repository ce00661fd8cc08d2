package store

import (
	"iter"
	"strings"

	"acpfs/internal/jsonv"
	"acpfs/internal/ndjson"
)

// Limits of any look-back, which keep the cost of a page apart from its depth.
const (
	LookBackRecords = 1000
	LookBackBytes   = 16 << 20
)

// Context is what a decoder knows besides the line.
type Context struct {
	Transcript *Transcript
	Want       Want
	// Scratch is the decoder's for the length of one scan, to spare it work.
	Scratch any
	block   ndjson.Block // the lines that are in memory
}

// Earlier is a line that a decoder looks back at. Most are passed over unparsed.
type Earlier struct {
	Text string
	// long is the line's span if Text is abridged.
	long *ndjson.Span
}

// Object returns the line as JSON, or "" if it is damaged.
func (e Earlier) Object() jsonv.Value {
	object, _ := jsonv.Object(e.Text)
	return object
}

// Whole returns an earlier line unabridged, if it is within the limit for that.
func (c *Context) Whole(e Earlier) Earlier {
	if e.long != nil {
		for block, err := range c.Transcript.View.Blocks(*e.long, ndjson.Forward, ndjson.MaxWholeLine) {
			if err == nil {
				return Earlier{Text: block.Text}
			}
		}
	}
	return e
}

// LookBack yields the lines before place, newest first, for as far as LookBackBytes.
// A segment that cannot be read ends it.
func (c *Context) LookBack(place ndjson.Place) iter.Seq[Earlier] {
	return func(yield func(Earlier) bool) {
		var read int64
		start := c.block.Place
		if end := place.Offset - start.Offset; start.Segment == place.Segment && c.block.Long == nil && end > 0 && end < int64(len(c.block.Text)) {
			for text := c.block.Text[:end]; text != ""; {
				at := strings.LastIndexByte(text[:len(text)-1], '\n') + 1
				if !yield(Earlier{Text: text[at:]}) {
					return
				}
				text = text[:at]
			}
			place, read = start, end
		}
		for line, err := range c.Transcript.View.Lines(ndjson.Span{To: place}, ndjson.Backward) {
			earlier := Earlier{Text: line.Text}
			if line.Long != nil {
				earlier.long = new(line.Span)
			}
			if err != nil || read > LookBackBytes || !yield(earlier) {
				return
			}
			read += line.Span.To.Offset - line.Span.From.Offset
		}
	}
}
