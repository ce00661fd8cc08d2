package needle

import (
	"math/rand/v2"
	"strings"
	"testing"
)

func TestIndexAgreesWithTheStandardLibrary(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	letters := func(size int) string {
		text := make([]byte, size)
		for i := range text {
			text[i] = "aeAEQq_?\x7f"[random.IntN(9)]
		}
		return string(text)
	}
	for range 50_000 {
		word := letters(2 + random.IntN(3))
		text := letters(random.IntN(600))
		anyCase := random.IntN(2) == 0
		n := New(word, anyCase)
		want := strings.Index(text, word)
		if anyCase {
			want = strings.Index(strings.ToLower(text), strings.ToLower(word))
		}
		if got := n.Index(text); got != want {
			t.Fatalf("%q in %q, any case %t: got %d, want %d", word, text, anyCase, got, want)
		}
	}
}

func TestLastLineStartAgreesWithTheStandardLibrary(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for range 5000 {
		text := ""
		for range random.IntN(4) {
			text += strings.Repeat("x", random.IntN(700)) + "\n"
		}
		text += strings.Repeat("x", random.IntN(700))
		if got, want := LastLineStart(text), strings.LastIndexByte(text, '\n')+1; got != want {
			t.Fatalf("in %q: got %d, want %d", text, got, want)
		}
	}
}
