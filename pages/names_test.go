package pages

import (
	"strings"
	"testing"
)

// A cursor's target must parse back to the same range and options, and be a valid name.
func FuzzNamesSurviveARoundTrip(f *testing.F) {
	for _, seed := range []string{"latest.md", "0001_4201-4388.md", "before-7,bytes=32KiB,chat.md", "after-0,limit=5,kinds=plan+tool_call.jsonl", "1-2,fold=off.jsonl", "1-2,bytes=1e9.md"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, name string) {
		for _, format := range []Format{Markdown, Events} {
			base := Options{Format: format, Bytes: 128 << 10}
			parsed, ok := ParseName(name, base)
			if !ok {
				continue
			}
			r := Range{1 << 60, 1 << 61}
			if parsed.Cursor == Exact {
				r = parsed.Range
			}
			target := parsed.Options.FileName(r)
			again, ok := ParseName(Ranked(0, 1, target), base)
			if !ok || again.Range != r || again.Options != parsed.Options || r.First < 1 || r.Last < r.First ||
				again.Options.Bytes < MinBytes || again.Options.Bytes > MaxBytes || len(target) > 255 || strings.ContainsAny(target, "/`\n") {
				t.Fatalf("%q gave %q, which reads as %+v", name, target, again)
			}
		}
	})
}
