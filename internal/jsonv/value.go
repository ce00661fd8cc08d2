// Package jsonv reads JSON in place, and is the only importer of the JSON library.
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
	"sync"

	"github.com/bytedance/sonic/ast"
)

// Value is one well-formed JSON value without surrounding space, or "" for none.
type Value string

// Null is JSON's null.
const Null Value = "null"

// Prefix returns the well-formed value that s starts with, or "" if there is none.
// Values nested more than 4,096 deep are not well-formed.
func Prefix(s string) Value { return first(s, true) }

// Object returns s as a value if it holds exactly one JSON object.
func Object(s string) (Value, bool) {
	s = strings.TrimSpace(strings.TrimPrefix(s, "\uFEFF"))
	if !Value(s).IsObject() || len(Prefix(s)) != len(s) {
		return "", false
	}
	return Value(s), true
}

func first(s string, validate bool) Value {
	searcher := ast.NewSearcher(s)
	searcher.ValidateJSON = validate
	found, err := searcher.GetByPath()
	if err != nil {
		return ""
	}
	node := nodes.Get().(*ast.Node)
	*node = found
	raw, _ := node.Raw()
	*node = ast.Node{}
	nodes.Put(node)
	return Value(raw)
}

// nodes spares an allocation for each value, since Raw moves its node to the heap.
var nodes = sync.Pool{New: func() any { return new(ast.Node) }}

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
	return !v.IsObject() && !v.IsArray() || skipSpace(v, 1) == len(v)-1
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
	if v == "" || v[0] != '-' && (v[0] < '0' || v[0] > '9') {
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
	for _, want := range keys {
		var found Value
		for key, value := range v.Members() {
			if key == want {
				found = value
				break
			}
		}
		v = found
	}
	return v
}

// Members yields an object's keys and values in source order.
func (v Value) Members() iter.Seq2[Text, Value] {
	return func(yield func(Text, Value) bool) {
		if !v.IsObject() {
			return
		}
		for at := 1; ; {
			key, value, next := v.member(at)
			if value == "" || !yield(key, value) {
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
		for item, at := v.element(1); item != "" && yield(item); {
			item, at = v.element(at)
		}
	}
}

func (v Value) member(at int) (key Text, value Value, next int) {
	name, at := v.element(at)
	value, next = v.element(at)
	return name.Text(), value, next
}

// element returns the key or value at or after at, and the offset past the
// punctuation that follows it. The library is asked only where there is something
// to skip; a call costs more than a short token does.
func (v Value) element(at int) (Value, int) {
	if at = skipSpace(v, at); at >= len(v)-1 {
		return "", len(v)
	}
	rest, size := string(v[at:]), 0
	switch rest[0] {
	case '"':
		if size = strings.IndexByte(rest[1:], '"') + 2; rest[size-2] == '\\' {
			size = len(first(rest, false))
		}
	case '{', '[':
		size = len(first(rest, false))
	default:
		for size < len(rest) && rest[size] > ' ' && rest[size] != ',' && rest[size] != '}' && rest[size] != ']' {
			size++
		}
	}
	return Value(rest[:size]), skipSpace(v, at+size) + 1
}

func skipSpace(v Value, at int) int {
	for at < len(v) && v[at] <= ' ' {
		at++
	}
	return at
}
