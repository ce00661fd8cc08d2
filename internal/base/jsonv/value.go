// Package jsonv reads JSON in place.
//
// A Value is the source text of one JSON value, and a Text the source text of a
// string. Neither copies or unescapes anything until asked, so a pass over a log
// pays for the few fields it looks at. Accessors never fail: a value of another
// type reads as absent, which is how every store's decoder treats surprises.
package jsonv

import (
	"iter"
	"strconv"
	"strings"
)

// Value is one well-formed JSON value without surrounding space, or "" for none.
type Value string

// Null is JSON's null.
const Null Value = "null"

// Prefix returns the well-formed value that s starts with, or "" if there is none.
// Values nested more than 4,096 deep are not well-formed. Inside a string anything is:
// unknown escapes, raw control characters and bytes that are not UTF-8.
func Prefix(s string) Value {
	start := skipSpace(s, 0)
	end := checkValue(s, start, 0)
	if end == malformed {
		return ""
	}
	return Value(s[start:end])
}

// Object returns s as a value if it holds exactly one JSON object.
func Object(s string) (Value, bool) {
	s = string(Unchecked(s))
	if !Value(s).IsObject() || len(Prefix(s)) != len(s) {
		return "", false
	}
	return Value(s), true
}

// Unchecked returns a line as a value without checking its grammar. What is read from one that
// is not well-formed is safe, but means nothing.
func Unchecked(line string) Value {
	return Value(strings.TrimSpace(strings.TrimPrefix(line, "\uFEFF")))
}

// IsObject reports whether v is an object.
func (v Value) IsObject() bool { return v != "" && v[0] == '{' }

// IsArray reports whether v is an array.
func (v Value) IsArray() bool { return v != "" && v[0] == '[' }

// IsString reports whether v is a string.
func (v Value) IsString() bool { return len(v) > 1 && v[0] == '"' }

// IsSet reports whether v is present and not null.
func (v Value) IsSet() bool { return v != "" && v != Null }

// True reports whether v is true.
func (v Value) True() bool { return v == "true" }

// IsEmpty reports whether v has no member or item.
func (v Value) IsEmpty() bool {
	if !v.IsObject() && !v.IsArray() {
		return true
	}
	return skipSpace(string(v), 1) == len(v)-1
}

// Text returns a string's contents, still escaped.
func (v Value) Text() Text {
	if !v.IsString() {
		return ""
	}
	return Text(v[1 : len(v)-1])
}

// Str returns a string's contents. The result may share memory with v.
func (v Value) Str() string { return v.Text().Plain() }

// Copy is Str in memory of its own, for values that outlive their line.
func (v Value) Copy() string { return strings.Clone(v.Str()) }

// Number returns a number's whole part.
func (v Value) Number() (int64, bool) {
	if v == "" || v[0] != '-' && !isDigit(v[0]) {
		return 0, false
	}
	if n, err := strconv.Atoi(string(v)); err == nil {
		return int64(n), true
	}
	f, err := strconv.ParseFloat(string(v), 64)
	if err != nil || f < -1<<62 || f > 1<<62 {
		return 0, false
	}
	return int64(f), true
}

// Int is Number, with 0 for anything else.
func (v Value) Int() int64 {
	n, _ := v.Number()
	return n
}

// Float returns a number, with 0 for anything else.
func (v Value) Float() float64 {
	f, _ := strconv.ParseFloat(string(v), 64)
	return max(-1e300, min(f, 1e300))
}

// Get follows keys down through nested objects.
func (v Value) Get(keys ...Text) Value {
	if len(keys) == 0 {
		return v
	}
	return v.Enter(keys...).Value()
}

// find returns the offset of a key's value in the object that opens at the offset.
func (v Value) find(at int, want Text) int {
	if byteAt(string(v), at) != '{' {
		return malformed
	}
	at = skipSpace(string(v), at+1)
	for byteAt(string(v), at) == '"' {
		key, valueAt := v.element(at)
		if key.Text() == want {
			return valueAt
		}
		_, at = v.element(valueAt)
	}
	return malformed
}

// Members yields an object's keys and values in source order.
func (v Value) Members() iter.Seq2[Text, Value] {
	return func(yield func(Text, Value) bool) {
		if !v.IsObject() {
			return
		}
		at := skipSpace(string(v), 1)
		for at != malformed {
			key, valueAt := v.element(at)
			value, next := v.element(valueAt)
			if value == "" {
				return
			}
			if !yield(key.Text(), value) {
				return
			}
			at = next
		}
	}
}

// Items yields an array's values.
func (v Value) Items() iter.Seq[Value] {
	return func(yield func(Value) bool) {
		if !v.IsArray() {
			return
		}
		at := skipSpace(string(v), 1)
		for at != malformed {
			item, next := v.element(at)
			if item == "" {
				return
			}
			if !yield(item) {
				return
			}
			at = next
		}
	}
}

// element returns the key or value at the offset, and the offset of the one after it.
// That offset is malformed after the last one of an object or array.
func (v Value) element(at int) (element Value, next int) {
	s := string(v)
	var end int
	switch byteAt(s, at) {
	case 0:
		return "", malformed
	case '"':
		end = stringEnd(s, at)
	case '{', '[':
		end = skipNested(s, at)
	default:
		end = skipScalar(s, at)
	}
	if end == malformed {
		return "", malformed
	}
	next = skipSpace(s, end)
	if c := byteAt(s, next); c != ':' && c != ',' {
		return v[at:end], malformed
	}
	return v[at:end], skipSpace(s, next+1)
}
