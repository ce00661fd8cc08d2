package jsonv

import (
	"encoding/json"
	"reflect"
	"strings"
	"testing"
	"unicode/utf8"
)

func rebuild(v Value) any {
	switch {
	case v.IsObject():
		object := map[string]any{}
		for key, value := range v.Members() {
			object[key.Plain()] = rebuild(value)
		}
		return object
	case v.IsArray():
		array := []any{}
		for item := range v.Items() {
			array = append(array, rebuild(item))
		}
		return array
	case v.IsString():
		return v.Str()
	}
	var scalar any
	_ = json.Unmarshal([]byte(v), &scalar)
	return scalar
}

func FuzzValuesReadAsTheStandardLibraryReadsThem(f *testing.F) {
	for _, seed := range []string{`{}`, ` { "a" : [ 1 , -2.5e3 , null ] , "" : { "b\"" : "c\\" } } `, `{"a":"\ud83d\ude00\u0000"}`, `{"a":"\x","b":"` + "\x01\xff" + `"}`, `{"a":1}x`} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		object, ok := Object(text)
		got := rebuild(object)
		if strict := Strict([]byte(strings.ReplaceAll(string(object), "\n", " "))); ok && (!json.Valid(strict) || !utf8.Valid(strict)) {
			t.Fatalf("Strict gave %q", strict)
		}
		var want map[string]any
		if json.Unmarshal([]byte(text), &want) == nil && want != nil && utf8.ValidString(text) && len(text) < 4096 && !reflect.DeepEqual(got, want) {
			t.Fatalf("got %#v, want %#v", got, want)
		}
	})
}

func FuzzHeadAndTailSplitNoCharacter(f *testing.F) {
	f.Add("a\\b\n\"é😀\x01", 5)
	f.Fuzz(func(t *testing.T, plain string, size int) {
		if !utf8.ValidString(plain) || size < 0 {
			return
		}
		for _, text := range []Text{Escape(plain), Text(strings.ReplaceAll(string(Escape(plain)), "😀", `\ud83d\ude00`))} {
			head, tail := text.Head(size), text.Tail(size)
			if text.Plain() != plain || len(head) > size || len(tail) > size || head.Plain()+text[len(head):].Plain() != plain ||
				text[:len(text)-len(tail)].Plain()+tail.Plain() != plain {
				t.Fatalf("%q has the head %q and the tail %q", text, head, tail)
			}
		}
	})
}
