package jsonv

import (
	"bytes"
	"encoding/json"
	"strconv"
	"strings"
)

// Builder appends JSON to a buffer from pieces that are JSON already. Keys are
// trusted; a key of "" stands for an array item or the outermost value.
type Builder struct{ Bytes []byte }

func (b *Builder) key(key Text) {
	b.separate()
	if key != "" {
		b.quote(key)
		b.Bytes = append(b.Bytes, ':')
	}
}

// separate writes a comma, unless what follows is the first in its object, array or line.
func (b *Builder) separate() {
	if len(b.Bytes) == 0 {
		return
	}
	if last := b.Bytes[len(b.Bytes)-1]; last != '{' && last != '[' && last != '\n' {
		b.Bytes = append(b.Bytes, ',')
	}
}

func (b *Builder) quote(text Text) {
	b.Bytes = append(b.Bytes, '"')
	b.Bytes = append(b.Bytes, text...)
	b.Bytes = append(b.Bytes, '"')
}

// Object writes an object whose members are what fill writes.
func (b *Builder) Object(key Text, fill func()) { b.nest(key, '{', '}', fill) }

// Array writes an array whose items are what fill writes.
func (b *Builder) Array(key Text, fill func()) { b.nest(key, '[', ']', fill) }

func (b *Builder) nest(key Text, opening, closing byte, fill func()) {
	b.key(key)
	b.Bytes = append(b.Bytes, opening)
	fill()
	b.Bytes = append(b.Bytes, closing)
}

// Value writes a value, unless it is absent.
func (b *Builder) Value(key Text, value Value) {
	if value != "" {
		b.key(key)
		b.Bytes = append(b.Bytes, value...)
	}
}

// Text writes a string.
func (b *Builder) Text(key, text Text) {
	b.key(key)
	b.quote(text)
}

// Optional writes a string, unless it is empty.
func (b *Builder) Optional(key, text Text) {
	if text != "" {
		b.Text(key, text)
	}
}

// String writes plain text as a string, or null if it is empty.
func (b *Builder) String(key Text, plain string) {
	if plain == "" {
		b.Value(key, Null)
		return
	}
	if !ValidUTF8(plain) {
		plain = strings.ToValidUTF8(plain, "\uFFFD")
	}
	b.Text(key, Escape(plain))
}

// Strings writes an array of plain texts.
func (b *Builder) Strings(key Text, plain []string) {
	b.Array(key, func() {
		for _, item := range plain {
			b.String("", item)
		}
	})
}

// Number writes a number, or null if it is not known.
func (b *Builder) Number(key Text, n int64, known bool) {
	if known {
		b.Int(key, n)
	} else {
		b.Value(key, Null)
	}
}

// Int writes a number.
func (b *Builder) Int(key Text, n int64) {
	b.key(key)
	b.Bytes = strconv.AppendInt(b.Bytes, n, 10)
}

// EndLine ends a line of JSON Lines.
func (b *Builder) EndLine() { b.Bytes = append(b.Bytes, '\n') }

// With returns an object with one member replaced or added, or removed if value is "".
// The others keep their bytes and their order.
func (v Value) With(key Text, value Value) Value {
	var b Builder
	b.Object("", func() {
		for name, old := range v.Members() {
			if name == key {
				old = value
				value = ""
			}
			if old != "" {
				// Not b.Value: a logged name may be "", which a Builder takes for no key.
				b.separate()
				b.quote(name)
				b.Bytes = append(b.Bytes, ':')
				b.Bytes = append(b.Bytes, old...)
			}
		}
		b.Value(key, value)
	})
	return Value(b.Bytes)
}

// Document returns what has been built, indented, for a file of its own.
func (b *Builder) Document() []byte {
	var out bytes.Buffer
	_ = json.Indent(&out, b.Bytes, "", "  ") // a Builder's bytes are JSON
	return append(out.Bytes(), '\n')
}
