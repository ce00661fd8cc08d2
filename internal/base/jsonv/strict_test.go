package jsonv

import "testing"

func TestStrictMendsWhatReadersTripOn(t *testing.T) {
	for logged, want := range map[string]string{
		`"a \ud83d b"`:                `"a \ufffd b"`,
		`"\ude00\ud83d\ud83d\ude00"`:  `"\ufffd\ufffd\ud83d\ude00"`,
		`"\ud83d\ude00 \\ud83d"`:      `"\ud83d\ude00 \\ud83d"`,
		`"\ud83dxude00"`:              `"\ufffdxude00"`,
		"\"a\u2028b\u2029c\u0085é—\"": `"a\u2028b\u2029c\u0085é—"`,
	} {
		if got := string(Strict([]byte(logged))); got != want {
			t.Errorf("Strict(%q) = %q, want %q", logged, got, want)
		}
	}
}
