package jsonv

import (
	"reflect"
	"strings"
	"testing"
)

// checkNotedReadsTheSame compares a noted text with a copy, which has no notes.
func checkNotedReadsTheSame(t *testing.T, text string) {
	var notes Notes
	defer notes.Forget()
	got, _, _ := notes.AppendObject(nil, text)
	want, _ := Object(strings.Clone(text))
	if got != want || !reflect.DeepEqual(rebuild(got), rebuild(want)) {
		t.Fatalf("%q reads differently with notes", text)
	}
}

func FuzzNotedValuesReadTheSame(f *testing.F) {
	f.Add(`{"a":[{"b":"#\"#","c":{"d":["#",1]}},"#"],"e":"#\\"}`)
	f.Add(`{"a":["#"],"b":{"c":"#"]}`)
	f.Fuzz(func(t *testing.T, shape string) {
		checkNotedReadsTheSame(t, strings.ReplaceAll(shape, "#", strings.Repeat("x", shortestNoted)))
	})
}

func TestSizesAreNotedWithinTheirLimits(t *testing.T) {
	isNoted := map[int]bool{shortestNoted - 1: false, shortestNoted: true, longestNoted: true, longestNoted + 1: false}
	for size, want := range isNoted {
		line := `{"a":"` + strings.Repeat("x", size-len(`""`)) + `"}`
		checkNotedReadsTheSame(t, line)

		var notes Notes
		object, _, _ := notes.AppendObject(nil, line)
		value := string(object.Get("a"))
		if got := notedSize(value) == size; got != want {
			t.Errorf("a string of %d bytes: noted is %v", size, got)
		}
		if notedSize(value[:size-1]) != 0 {
			t.Errorf("a string of %d bytes ends beyond a text that cuts it", size)
		}
		notes.Forget()
	}
}

func TestForgottenMemoryCanBeUsedAgain(t *testing.T) {
	long := strings.Repeat("x", 2*shortestNoted)
	buffer := []byte(`{"a":["` + long + `"],"b":1}`)
	var notes Notes
	notes.AppendObject(nil, asString(buffer))
	notes.Forget()

	half := long[:shortestNoted]
	copy(buffer, `{"a":["`+half+`"],"c":["`)
	object, _ := Object(asString(buffer))
	want := Value(`["` + half + `"]`)
	if got := object.Get("a"); got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
