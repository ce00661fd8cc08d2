package jsonv

import "iter"

// Start is a text that starts with a value, and may go on after it. To find where a value ends is to
// cross all of it, which is wasted on one whose members are read next.
// Benchmark: ls pages, on codex-270M.
type Start string

// Enter is Get without finding the value's end.
func (v Value) Enter(keys ...Text) Start {
	at := 0
	for _, key := range keys {
		at = v.find(at, key)
		if at == malformed {
			return ""
		}
	}
	return Start(v[at:])
}

// EnterItems is Items without finding the end of the last one that is taken.
func (v Value) EnterItems() iter.Seq[Start] {
	return func(yield func(Start) bool) {
		if !v.IsArray() {
			return
		}
		at := skipSpace(string(v), 1)
		for at != malformed && byteAt(string(v), at) != ']' && yield(Start(v[at:])) {
			_, at = v.element(at)
		}
	}
}

// Has reports whether the value is an object with a key, without crossing what that holds.
func (s Start) Has(key Text) bool { return Value(s).Enter(key) != "" }

// Value finds the value's end.
func (s Start) Value() Value {
	value, _ := Value(s).element(0)
	return value
}

// Get is that of the value.
func (s Start) Get(keys ...Text) Value { return Value(s).Enter(keys...).Value() }

// Members is that of the value.
func (s Start) Members() iter.Seq2[Text, Value] { return Value(s).Members() }

// Items is that of the value.
func (s Start) Items() iter.Seq[Value] { return Value(s).Items() }

// Text is that of the value.
func (s Start) Text() Text {
	if byteAt(string(s), 0) != '"' {
		return ""
	}
	return s.Value().Text()
}
