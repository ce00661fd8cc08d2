package ndjson

import (
	"cmp"
	"iter"
	"strings"

	"acpfs/internal/base/needle"
)

// LineStart returns the start of the line that holds the byte at place.
func (v *View) LineStart(place Place) (Place, error) {
	return v.align(place, func(c content, low, offset int64) (int64, error) {
		if line, known := v.KnownLongLine(place); known {
			return line.From.Offset, nil
		}
		return c.lineStart(low, offset)
	})
}

// NextLineStart returns the first line start at or after place. It looks no further
// than the offset limit, which it returns if it finds none.
func (v *View) NextLineStart(place Place, limit int64) (Place, error) {
	return v.align(place, func(c content, _, offset int64) (int64, error) {
		if line, known := v.KnownLongLine(Place{place.Segment, offset - 1}); known {
			return min(line.To.Offset, limit, c.end), nil
		}
		return c.lineEnd(offset-1, min(limit, c.end))
	})
}

func (v *View) align(place Place, find func(c content, low, offset int64) (int64, error)) (Place, error) {
	if place.Segment >= len(v.Segments) {
		return v.All().To, nil
	}
	segment := v.Segments[place.Segment]
	if place.Offset <= segment.Start {
		return Place{Segment: place.Segment}, nil
	}
	c, err := v.reader.open(segment)
	if err != nil {
		return Place{}, err
	}
	defer c.close()
	if place.Offset >= c.end {
		return Place{place.Segment, c.end}, nil
	}
	if place.Offset, err = find(c, segment.Start, place.Offset); err != nil {
		return Place{}, segment.explain(err)
	}
	return place, nil
}

// Line is a line as logged, or abridged if it is over MaxLine.
type Line struct {
	Text string
	Span Span
	Long *LongLine // set if it is abridged
}

// Lines yields the lines of span, unparsed. It ends after an error.
func (v *View) Lines(span Span, direction Direction) iter.Seq2[Line, error] {
	return func(yield func(Line, error) bool) {
		for block, err := range v.Blocks(span, direction, MaxLine) {
			if err != nil {
				yield(Line{}, err)
				return
			}
			for line := range block.Lines(direction) {
				if !yield(Line{line.Text, line.Span(), line.Long}, nil) {
					return
				}
			}
		}
	}
}

// Lines yields each line, with its line feed, as a block of its own.
func (b Block) Lines(direction Direction) iter.Seq[Block] {
	return func(yield func(Block) bool) {
		if b.Long != nil {
			yield(b)
			return
		}
		for rest := b; rest.Text != ""; {
			var line Block
			if direction == Forward {
				line, rest = rest.cut(firstLineSize(rest.Text))
			} else {
				rest, line = rest.cut(needle.LastLineStart(rest.Text[:len(rest.Text)-1]))
			}
			if !yield(line) {
				return
			}
		}
	}
}

func firstLineSize(text string) int { return cmp.Or(strings.IndexByte(text, '\n')+1, len(text)) }

// cut parts a block at the start of a line.
func (b Block) cut(at int) (before, after Block) {
	before = Block{Text: b.Text[:at], Place: b.Place}
	return before, Block{Text: b.Text[at:], Place: before.Span().To}
}
