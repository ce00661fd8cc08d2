package ndjson

import (
	"bytes"
	"slices"
	"strings"

	"acpfs/internal/base/jsonv"
)

const (
	keptEnds       = 4 << 10 // of a long string, at each end
	longString     = 64 << 10
	longArray      = 64 << 10
	abridgedBudget = 1 << 20 // past it long arrays lose their later items, and at twice it all is lost
	keptTail       = 1 << 20 // of a line that is no object
	shortTail      = 64      // of any other
	hollowHead     = 64      // of a long string: enough to say what kind it is
)

// abridge streams a line and returns it as JSON of the same shape but small, so that the
// ordinary decoder can say what the line is.
func abridge(c content, line Span, buffer []byte) (Block, error) {
	var a abridger
	if _, err := c.streamLine(line.From.Offset, line.To.Offset, buffer, a.write); err != nil {
		return Block{}, err
	}
	return a.finish(c, line)
}

// finish returns the line that has been written.
func (a *abridger) finish(c content, line Span) (Block, error) {
	text := string(a.out)
	tailSize := int64(keptTail)
	if _, whole := jsonv.Object(text); whole {
		tailSize = shortTail
	}
	tail, err := c.tail(make([]byte, min(tailSize, line.size())), line.To.Offset)
	long := &LongLine{Size: line.size(), Tail: asString(tail), Hollow: a.hollow(), Strings: a.strings}
	return Block{Text: text, Place: line.From, Long: long}, err
}

func (a *abridger) hollow() string {
	var hollow strings.Builder
	from := 0
	for _, cut := range a.cuts {
		hollow.Write(a.out[from:cut.from])
		from = cut.to
	}
	hollow.Write(a.out[from:])
	return hollow.String()
}

// remnant is the part of an abridger's output that is left of a value that was cut.
type remnant struct{ from, to int }

type abridger struct {
	out      []byte
	open     []int // for each bracket that is open, the offset in out after it
	skipping int   // while not 0, the depth of the array whose other items are dropped
	cuts     []remnant
	strings  []CutString
	taken    int64 // bytes of the line, up to the end of the current write

	inString, escaped bool
	head              jsonv.Text // of the current string, once it is known to be long
	rest              []byte
	dropped           int
}

func (a *abridger) write(data []byte) {
	a.taken += int64(len(data))
	for len(data) > 0 && len(a.out) <= 2*abridgedBudget {
		if a.inString {
			data = a.writeString(data)
			continue
		}
		switch c := data[0]; {
		case c == '"':
			a.inString = true
		case c <= ' ':
		case c == ',' && a.skipping == 0 && a.isInLongArray():
			a.skipping = len(a.open)
		default:
			a.writeToken(c)
		}
		data = data[1:]
	}
}

// isInLongArray reports whether the innermost value is an array that must lose its other items.
func (a *abridger) isInLongArray() bool {
	if len(a.out) <= abridgedBudget || len(a.open) == 0 {
		return false
	}
	start := a.open[len(a.open)-1]
	return a.out[start-1] == '[' && len(a.out)-start > longArray
}

func (a *abridger) writeToken(c byte) {
	if (c == '}' || c == ']') && len(a.open) > 0 {
		a.closeBracket()
	}
	if a.skipping == 0 {
		a.out = append(a.out, c)
	}
	if (c == '{' || c == '[') && len(a.open) < longArray {
		a.open = append(a.open, len(a.out))
	}
}

func (a *abridger) closeBracket() {
	start := a.open[len(a.open)-1]
	a.open = a.open[:len(a.open)-1]
	if len(a.open) < a.skipping {
		a.skipping = 0
		a.cuts = slices.DeleteFunc(a.cuts, func(inner remnant) bool { return inner.from >= start })
		a.cuts = append(a.cuts, remnant{start, len(a.out)})
	}
}

// writeString takes the current string's part of data, and returns the rest.
func (a *abridger) writeString(data []byte) []byte {
	size := a.closingQuote(data)
	a.rest = append(a.rest, data[:size]...)
	if len(a.rest) > longString {
		rest := jsonv.Text(asString(a.rest))
		if a.head == "" {
			a.head = rest.Head(keptEnds).Clone()
			rest = rest[len(a.head):]
		}
		tail := rest.Tail(keptEnds)
		if tail == "" { // only backslashes: keep their parity
			tail = rest[len(rest)-len(rest)%2:]
		}
		a.dropped += len(rest) - len(tail)
		a.rest = append(a.rest[:0], tail...)
	}
	if size == len(data) {
		return nil
	}
	if a.skipping == 0 {
		a.out = append(a.out, '"')
		cutFrom := len(a.out) + len(a.head.Head(hollowHead))
		a.out = append(a.out, a.head...)
		if a.dropped > 0 {
			a.out = append(a.out, jsonv.Gap(int64(a.dropped))...)
		}
		a.out = append(a.out, a.rest...)
		if a.dropped > 0 {
			a.cuts = append(a.cuts, remnant{cutFrom, len(a.out)})
			a.strings = append(a.strings, CutString{End: len(a.out), LoggedEnd: a.taken - int64(len(data)-size)})
		}
		a.out = append(a.out, '"')
	}
	a.inString = false
	a.head, a.rest, a.dropped = "", a.rest[:0], 0
	return data[size+1:]
}

// closingQuote returns the offset of the quote that ends the string, or len(data).
func (a *abridger) closingQuote(data []byte) int {
	for at := 0; ; at++ {
		size := bytes.IndexByte(data[at:], '"')
		if size < 0 {
			size = len(data) - at
		}
		backslashes := size - len(bytes.TrimRight(data[at:at+size], `\`))
		continuesOddRun := a.escaped && backslashes == size
		a.escaped = (backslashes%2 == 1) != continuesOddRun
		at += size
		if at == len(data) || !a.escaped {
			return at
		}
		a.escaped = false
	}
}
