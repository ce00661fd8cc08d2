package ndjson

import (
	"io"
	"testing"
)

func TestOverlaysShareASpoolWhileTheyAgree(t *testing.T) {
	var first overlay
	defer first.Reset()
	write := func(o *overlay, pieces ...string) {
		for _, piece := range pieces {
			if _, err := io.WriteString(o, piece); err != nil {
				t.Fatal(err)
			}
		}
	}
	textOf := func(o *overlay) string {
		text, err := io.ReadAll(io.NewSectionReader(o, 0, 100))
		if err != nil {
			t.Fatal(err)
		}
		return string(text)
	}
	write(&first, "abcd")
	for _, c := range []struct {
		pieces   []string
		text     string
		isShared bool
	}{
		{[]string{"ab"}, "ab", true},
		{[]string{"abc", "def"}, "abcdef", true},
		{[]string{"ab", "cX", "e"}, "abcXe", false},
		{[]string{"abcd", "X"}, "abcdX", false}, // another has gone on differently
	} {
		var next overlay
		next.layOver(first.shared)
		write(&next, c.pieces...)
		if got := textOf(&next); got != c.text || (next.shared == first.shared) != c.isShared || textOf(&first) != "abcd" {
			t.Errorf("%q gives %q, and the first has %q", c.pieces, got, textOf(&first))
		}
		next.Reset()
	}
}
