// Package jsonfile writes the small JSON files of the tree, whose schemas are structs.
// In all of them, what a store does not record is null.
package jsonfile

import (
	"bytes"
	"encoding/json"
)

// Document returns a value as an indented file of its own.
func Document(value any) []byte { return encode(value, "  ") }

// Line returns a value as a line of JSON Lines.
func Line(value any) []byte { return encode(value, "") }

func encode(value any, indent string) []byte {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false) // so that a search for a command finds its && and its <
	encoder.SetIndent("", indent)
	if err := encoder.Encode(value); err != nil {
		panic(err) // only a type that JSON cannot hold does this
	}
	return out.Bytes()
}

// Known returns a field that is null if value is zero.
func Known[V comparable](value V) *V {
	var zero V
	return KnownIf(value, value != zero)
}

// KnownIf returns a field that is null unless it is known.
func KnownIf[V any](value V, known bool) *V {
	if !known {
		return nil
	}
	return &value
}
