package gemini

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"iter"
	"slices"

	"acpfs/internal/store"
)

// scanner finds the values of a JSON document that may be too large for memory. It follows only quotes,
// brackets and commas, so whoever reads a value checks the rest of its grammar.
type scanner struct {
	file io.ReaderAt
	// window is the bytes that were read last, from windowAt on.
	window   []byte
	windowAt int64
	// err is the first failure. Nothing is found after it.
	err error
}

// span is where in the document a value lies.
type span struct{ from, to int64 }

// entry is a member of an object, or with no key an item of an array.
type entry struct {
	// key has its quotes.
	key   string
	value span
}

const windowBytes = 64 << 10

func newScanner(file io.ReaderAt, size int64) *scanner {
	return &scanner{file: file, window: make([]byte, 0, min(size+1, windowBytes))}
}

func (s *scanner) fail(err error) {
	if errors.Is(err, io.EOF) {
		err = errNotWhole
	}
	s.err = cmp.Or(s.err, err)
}

// bytesAt returns some of the bytes from an offset on, or none at the end of the file.
func (s *scanner) bytesAt(at int64) []byte {
	if at < s.windowAt || at >= s.windowAt+int64(len(s.window)) {
		size, err := s.file.ReadAt(s.window[:cap(s.window)], at)
		if err != nil && !errors.Is(err, io.EOF) {
			s.fail(err)
		}
		s.window = s.window[:size]
		s.windowAt = at
	}
	return s.window[at-s.windowAt:]
}

func isSpace(c byte) bool { return c == ' ' || c == '\n' || c == '\r' || c == '\t' }

// next returns the first byte from an offset on that is no white space, or 0 at the end of the file.
func (s *scanner) next(from int64) (c byte, at int64) {
	for {
		text := s.bytesAt(from)
		if len(text) == 0 {
			return 0, from
		}
		for i, c := range text {
			if !isSpace(c) {
				return c, from + int64(i)
			}
		}
		from += int64(len(text))
	}
}

// crossString is given some of a string's inside, and returns how far that goes, with its closing quote.
// If the text ends in half an escape, size takes in the next byte too.
func crossString(text []byte) (size int, isClosed bool) {
	for {
		quote := bytes.IndexByte(text[size:], '"')
		end := len(text)
		if quote >= 0 {
			end = size + quote
		}
		backslashes := end - len(bytes.TrimRight(text[:end], `\`))
		if quote < 0 {
			return end + backslashes%2, false
		}
		size = end + 1
		if backslashes%2 == 0 {
			return size, true
		}
	}
}

// valueAt returns the value that starts at an offset.
func (s *scanner) valueAt(from int64) span {
	depth := 0
	inString := false
	for at := from; s.err == nil; {
		text := s.bytesAt(at)
		if len(text) == 0 {
			s.fail(errNotWhole)
		}
		i := 0
		for i < len(text) {
			if inString {
				size, isClosed := crossString(text[i:])
				i += size
				inString = !isClosed
				continue
			}
			switch text[i] {
			case '"':
				inString = true
			case '{', '[':
				depth++
			case '}', ']', ',', ':':
				if depth == 0 {
					return span{from, at + int64(i)}
				}
				if text[i] == '}' || text[i] == ']' {
					depth--
				}
			}
			i++
		}
		at += int64(i)
	}
	return span{from, from}
}

// entries yields the members of the object, or the items of the array, whose bracket is at an offset.
func (s *scanner) entries(start int64) iter.Seq[entry] {
	return func(yield func(entry) bool) {
		opening, _ := s.next(start)
		closing := byte(']')
		if opening == '{' {
			closing = '}'
		}
		c, at := s.next(start + 1)
		for isMore := c != closing; isMore; isMore = c == ',' {
			found := entry{value: s.valueAt(at)}
			if opening == '{' {
				found = s.memberAfter(found.value)
			}
			if s.err != nil || !yield(found) {
				return
			}
			c, _ = s.next(found.value.to)
			_, at = s.next(found.value.to + 1)
		}
		if c != closing {
			s.fail(errNotWhole)
		}
	}
}

func (s *scanner) memberAfter(key span) entry {
	if colon, _ := s.next(key.to); colon != ':' {
		s.fail(errNotWhole)
	}
	name := string(s.appendValue(nil, key))
	_, at := s.next(key.to + 1)
	return entry{name, s.valueAt(at)}
}

// startsWith reports whether a value starts with a bracket or a quote.
func (s *scanner) startsWith(value span, first byte) bool {
	c, _ := s.next(value.from)
	return c == first && value.from < value.to
}

var errLongValue = errors.New("one of its messages is over 256 MiB")

// appendValue appends a value without the white space between its tokens.
func (s *scanner) appendValue(line []byte, value span) []byte {
	const roomToClose = 16
	size := int(min(value.to-value.from, store.MaxWholeLine))
	if len(line)+size >= store.MaxWholeLine {
		s.fail(errLongValue)
	}
	if s.err != nil {
		return line
	}
	line = slices.Grow(line, size+roomToClose)
	text := line[len(line) : len(line)+size]
	if copied := copy(text, s.bytesAt(value.from)); copied < size {
		if read, err := s.file.ReadAt(text[copied:], value.from+int64(copied)); copied+read < size {
			s.fail(err)
		}
	}
	return appendCompact(line, text)
}

// appendCompact may be given a text that lies just past the end of line, since it only ever moves bytes back.
func appendCompact(line, text []byte) []byte {
	for len(text) > 0 {
		size := 1
		if text[0] == '"' {
			inside, _ := crossString(text[1:])
			size = min(1+inside, len(text))
		}
		if !isSpace(text[0]) {
			line = append(line, text[:size]...)
		}
		text = text[size:]
	}
	return line
}
