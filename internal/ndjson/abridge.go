package ndjson

import (
	"bytes"

	"acpfs/internal/jsonv"
)

const (
	keptEnds       = 4 << 10 // of a long string, at each end
	longString     = 64 << 10
	abridgedBudget = 1 << 20 // past it arrays lose their later items, and at twice it all is lost
	keptTail       = 1 << 20
)

// abridge streams the line from start to end and returns it as JSON of the same
// shape but small, so that the ordinary decoder can say what the line is.
func abridge(c content, start, end int64, buffer []byte) (string, *LongLine, error) {
	var a abridger
	for offset := start; offset < end && len(a.out) <= 2*abridgedBudget; {
		data := buffer[:min(int64(len(buffer)), end-offset)]
		if err := c.fill(data, offset); err != nil {
			return "", nil, err
		}
		a.write(data)
		offset += int64(len(data))
	}
	tail, err := c.tail(make([]byte, min(keptTail, end-start)), end)
	return asString(a.out), &LongLine{Size: end - start, Tail: asString(tail)}, err
}

type abridger struct {
	out      []byte
	open     []byte // the brackets that are open
	skipping int    // while not 0, the depth of the array whose other items are dropped

	inString, escaped bool
	head              jsonv.Text // of the current string, once it is known to be long
	rest              []byte
	dropped           int
}

func (a *abridger) write(data []byte) {
	for len(data) > 0 {
		if a.inString {
			data = a.writeString(data)
			continue
		}
		switch c := data[0]; {
		case c == '"':
			a.inString = true
		case c <= ' ':
		case c == ',' && a.skipping == 0 && len(a.out) > abridgedBudget && bytes.HasSuffix(a.open, []byte{'['}):
			a.skipping = len(a.open)
		default:
			a.writeToken(c)
		}
		data = data[1:]
	}
}

func (a *abridger) writeToken(c byte) {
	if (c == '{' || c == '[') && len(a.open) < abridgedBudget {
		a.open = append(a.open, c)
	} else if (c == '}' || c == ']') && len(a.open) > 0 {
		a.open = a.open[:len(a.open)-1]
		if len(a.open) < a.skipping {
			a.skipping = 0
		}
	}
	if a.skipping == 0 {
		a.out = append(a.out, c)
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
		a.out = append(a.out, a.head...)
		if a.dropped > 0 {
			a.out = append(a.out, jsonv.Gap(int64(a.dropped))...)
		}
		a.out = append(a.out, a.rest...)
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
