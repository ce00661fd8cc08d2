package jsonv

import (
	"encoding/json"
	"maps"
	"reflect"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"
)

// rebuild reads a value through Members and Items into what decode gives for it.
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
	return decode(string(v))
}

// decode reads well-formed JSON with the standard library.
func decode(text string) any {
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	var value any
	if err := decoder.Decode(&value); err != nil {
		return err
	}
	return value
}

// blankStrings overwrites what is inside strings, the one thing that Prefix is lenient about.
func blankStrings(text string) string {
	out := []byte(text)
	inString, escaped := false, false
	for at, c := range out {
		if c == '"' && !escaped {
			inString = !inString
		} else if inString {
			out[at] = 'x'
			escaped = c == '\\' && !escaped
		}
	}
	return string(out)
}

// standardPrefix is Prefix by the standard library.
func standardPrefix(text string) Value {
	decoder := json.NewDecoder(strings.NewReader(blankStrings(text)))
	var raw json.RawMessage
	if err := decoder.Decode(&raw); err != nil {
		return ""
	}
	end := int(decoder.InputOffset())
	return Value(text[end-len(raw) : end])
}

func checkAgainstStandard(t *testing.T, text string) {
	if strings.Count(text, "[")+strings.Count(text, "{") > maxDepth {
		return // the standard library has another limit
	}
	value := Prefix(text)
	if want := standardPrefix(text); value != want {
		t.Fatalf("Prefix(%q) = %q, want %q", text, value, want)
	}
	trimmed := strings.TrimSpace(strings.TrimPrefix(text, "\uFEFF"))
	isObject := strings.HasPrefix(trimmed, "{") && json.Valid([]byte(blankStrings(trimmed)))
	if _, ok := Object(text); ok != isObject {
		t.Fatalf("Object(%q) gives %v", text, ok)
	}
	if value == "" {
		return
	}
	strict := Strict([]byte(strings.ReplaceAll(string(value), "\n", " ")))
	if !json.Valid(strict) || !utf8.Valid(strict) {
		t.Fatalf("Strict(%q) = %q", value, strict)
	}
	checkGet(t, value)
	got := rebuild(value)
	if json.Valid([]byte(value)) && utf8.ValidString(text) {
		if want := decode(string(value)); !reflect.DeepEqual(got, want) {
			t.Fatalf("%q reads as %#v, want %#v", value, got, want)
		}
	}
}

// checkGet checks that Get finds the first member of each name, one level down and two.
func checkGet(t *testing.T, object Value) {
	first := map[Text]Value{"missing": ""}
	seen := map[Text]bool{}
	for key, value := range object.Members() {
		if !seen[key] {
			first[key] = value
		}
		seen[key] = true
	}
	for key, value := range first {
		if got := object.Get(key); got != value {
			t.Fatalf("%q has %q under %q, want %q", object, got, key, value)
		}
		if got := maps.Collect(object.Enter(key).Members()); !maps.Equal(got, maps.Collect(value.Members())) {
			t.Fatalf("%q, entered at %q, has the members %q", object, key, got)
		}
		checkEntered(t, object.Enter(key), value)
		for inner := range first {
			if got, want := object.Enter(key).Has(inner), value.Get(inner) != ""; got != want {
				t.Fatalf("%q, entered at %q: Has(%q) is %t", object, key, inner, got)
			}
			if got, want := object.Enter(key).Get(inner), value.Get(inner); got != want {
				t.Fatalf("%q, entered at %q, has %q under %q, want %q", object, key, got, inner, want)
			}
			if got, want := object.Get(key, inner), value.Get(inner); got != want {
				t.Fatalf("%q has %q under %q and %q, want %q", object, got, key, inner, want)
			}
		}
	}
}

func FuzzValuesReadAsTheStandardLibraryReadsThem(f *testing.F) {
	for _, seed := range []string{
		`{}`, `{"a":1}x`, "\uFEFF{}\r\n", `{"a":{"b":1},"b":{"a":[]},"a":2}`,
		` { "a" : [ 1 , -2.5e3 , null ] , "" : { "b\"" : "c\\" } } `,
		`{"a":"\ud83d\ude00\u0000"}`, `{"a":"\x","b":"` + "\x01\xff" + `"}`,
		`{"a":["a text that is long enough to be searched, with \"]}\" and \\\" in it\\"],"b":true}`,
		`{"a":1,}`, `[1,]`, `{"a" 1}`, `{"a":}`, `{1:1}`, `[1}`, `{"a":1]`, `{"a":"b\"}`, `[1 2]`, "[1,\v2]",
		`[01]`, `[1.]`, `[.1]`, `[-]`, `[+1]`, `[1e]`, `[-0.0E+1]`, `[tru]`, `[nulll]`, `[False]`,
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) { checkAgainstStandard(t, text) })
}

// Quotes, backslashes and the end of the text must each be met at every place in a word.
func TestStringsEndRightAtEveryOffset(t *testing.T) {
	for size := range 70 {
		for _, end := range []string{``, `\"`, `\\`, `\\\"`, `\\\\`, `\"]\"`, `\n`, `\u00e9`, `#`, `é`} {
			text := strings.Repeat("a", size) + end
			line := `{"` + text + `":["\t` + text + `"],"b":"\"` + text + `"}`
			for cut := range len(line) + 1 {
				checkAgainstStandard(t, line[:cut])
			}
		}
	}
}

func TestNestingIsLimited(t *testing.T) {
	for _, brackets := range [][2]string{{`[`, `]`}, {`{"a":`, `}`}} {
		for depth, want := range map[int]bool{4096: true, 4097: false} {
			text := strings.Repeat(brackets[0], depth) + "1" + strings.Repeat(brackets[1], depth)
			if got := Prefix(text) != ""; got != want {
				t.Errorf("%d of %s: accepted is %v", depth, brackets[0], got)
			}
		}
	}
}

func FuzzTextsUnescapeAsInTheStandardLibrary(f *testing.F) {
	for _, seed := range []string{
		`\"\\\/\b\f\n\r\t`, `\u00E9\ud83d\ude00\ufffd`, `\ud83d`, `\ude00\ud83d\ud83d\ude00`, `\ud83d\n`,
		`\ud83d\u00`, `a\nb\x`, `\u12g4`, `a\`, `\nmore than sixteen bytes, é, and then\tanother escape`,
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		scratch := []byte("left by an earlier text")
		got := Text(text).PlainIn(&scratch)
		// Leave out what the standard library refuses or changes for other reasons than escapes.
		quoted := `"` + text + `"`
		hasControl := strings.ContainsFunc(text, func(r rune) bool { return r < ' ' })
		hasBareQuote := strings.Contains(blankStrings(`"` + text)[1:], `"`)
		if hasControl || hasBareQuote || !utf8.ValidString(text) {
			return
		}
		var want string
		if err := json.Unmarshal([]byte(quoted), &want); err != nil {
			want = text
		}
		if got != want {
			t.Fatalf("%q unescapes to %q, want %q", text, got, want)
		}
	})
}

func FuzzEscapedTextsReadBack(f *testing.F) {
	f.Add("a text of some words with \"\\\n\x00\x1f é in it")
	f.Add("\xff\xed\xa0\x80 is not UTF-8, in a text of more than thirty-two bytes")
	f.Fuzz(func(t *testing.T, plain string) {
		text := Escape(plain)
		if !json.Valid([]byte(text.Value())) || text.Plain() != plain {
			t.Fatalf("%q is escaped as %q", plain, text)
		}
		if got := ValidUTF8(plain); got != utf8.ValidString(plain) {
			t.Fatalf("ValidUTF8(%q) = %v", plain, got)
		}
	})
}

func TestEscapeChangesOnlyWhatItMust(t *testing.T) {
	const kept = "/<&>\x7f é\u2028\xff"
	got := Escape("\"\\\n\r\t\b\f\x1b" + kept)
	if want := Text(`\"\\\n\r\t\u0008\u000c\u001b` + kept); got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func FuzzHeadAndTailSplitNoCharacter(f *testing.F) {
	f.Add("a\\b\n\"é😀\x01", 5)
	f.Fuzz(func(t *testing.T, plain string, size int) {
		if !utf8.ValidString(plain) || size < 0 {
			return
		}
		withSurrogates := strings.ReplaceAll(string(Escape(plain)), "😀", `\ud83d\ude00`)
		for _, text := range []Text{Escape(plain), Text(withSurrogates)} {
			head, tail := text.Head(size), text.Tail(size)
			splitAtHead := head.Plain() + text[len(head):].Plain()
			splitAtTail := text[:len(text)-len(tail)].Plain() + tail.Plain()
			if len(head) > size || len(tail) > size || splitAtHead != plain || splitAtTail != plain {
				t.Fatalf("%q has the head %q and the tail %q", text, head, tail)
			}
		}
	})
}

func TestHasControlsSeesEveryByteAtEveryOffset(t *testing.T) {
	const size = 90
	for c := range 256 {
		for at := range size {
			data := []byte(strings.Repeat("a", size))
			data[at] = byte(c)
			for _, tabs := range []bool{false, true} {
				allowed := c >= ' ' || c == '\n' || tabs && c == '\t'
				if got := HasControls(string(data), tabs); got == allowed {
					t.Fatalf("HasControls(%q, %v) = %v", data, tabs, got)
				}
			}
		}
	}
}

func checkEntered(t *testing.T, start Start, value Value) {
	if got := start.Text(); got != value.Text() {
		t.Fatalf("%q, entered, has the text %q", value, got)
	}
	items := slices.Collect(value.Items())
	if got := slices.Collect(start.Items()); !slices.Equal(got, items) {
		t.Fatalf("%q, entered, has the items %q", value, got)
	}
	var entered []Value
	for item := range value.EnterItems() {
		entered = append(entered, item.Value())
	}
	if !slices.Equal(entered, items) {
		t.Fatalf("%q has the entered items %q", value, entered)
	}
}
