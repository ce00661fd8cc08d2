package jsonv

import (
	"slices"
	"strings"
	"testing"
)

func cutStencil(t *testing.T, line string) (stencil *Stencil, filling Text, found bool) {
	t.Helper()
	object, members, isObject := AppendObject(nil, line)
	if !isObject {
		t.Fatalf("%s is no object", line)
	}
	stencil = new(Stencil)
	filling, found = stencil.Cut(object, members, `"text":"`)
	return stencil, filling, found
}

func TestStencilCutsOnlyAtAKey(t *testing.T) {
	for line, want := range map[string]Text{
		`{"text":"a"}`:               "a",
		`{"m":[{"n":1,"text":"b"}]}`: "b",
		`{"x\"text":"c"}`:            "",
		`{"text":1}`:                 "",
	} {
		if _, filling, found := cutStencil(t, line); filling != want || found != (want != "") {
			t.Errorf("%s: filling %q, want %q", line, filling, want)
		}
	}
}

// Every line that is one edit from the model either does not fit, or reads as AppendObject reads it.
func TestStencilAgreesWithTheCheck(t *testing.T) {
	const model = `{"seq":12, "kind":"k","msg":{"n":3,"text":"a\"b","id":"m"},"at":7}`
	stencil, _, _ := cutStencil(t, model)
	fitting := 0
	for at := range len(model) {
		lines := []string{model[:at]}
		for _, edit := range append(strings.Split(`"\{},:0 9-.ex`, ""), "", `","x":"`) {
			lines = append(lines, model[:at]+edit+model[at:], model[:at]+edit+model[at+1:])
		}
		for _, line := range lines {
			filling, got, fits := stencil.Fit(nil, line)
			if !fits {
				continue
			}
			fitting++
			object, want, _ := AppendObject(nil, line)
			if string(object) != line || !slices.Equal(got, want) || filling != object.Get("msg", "text").Text() {
				t.Errorf("%s: filling %q and members %q, want %q", line, filling, got, want)
			}
		}
	}
	if fitting < 50 {
		t.Errorf("only %d lines fit", fitting)
	}
}
