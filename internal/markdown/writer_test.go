package markdown

import (
	"bytes"
	"math/rand/v2"
	"testing"

	"acpfs/internal/event"
	"acpfs/internal/jsonv"
)

func TestLoggedCodeReadsAsItDoesUnescaped(t *testing.T) {
	usual := []jsonv.Text{"a", " ", "n", "é", "`", "```", "a line that is longer than a step", `\n`, `\n`, `\t`, `\\`, `\"`}
	rare := []jsonv.Text{`\r`, `\b`, `\/`, `\u0060`, `\u000a`, `\u001b[0m`, `\x`, `\`, "\n", "\t", "\x7f", "\xc3", "\u0085"}
	random := rand.New(rand.NewPCG(1, 2))
	for range 50_000 {
		var text jsonv.Text
		for range 1 + random.IntN(12) {
			pieces := usual
			if random.IntN(10) == 0 {
				pieces = rare
			}
			text += pieces[random.IntN(len(pieces))]
		}
		got := writer{out: []byte("before\n")}
		got.text(event.Shell, text)
		want := writer{out: []byte("before\n")}
		want.code(event.Shell, text.Plain())
		if !bytes.Equal(got.out, want.out) {
			t.Fatalf("%q is written as\n%q, not as\n%q", text, got.out, want.out)
		}
	}
}
