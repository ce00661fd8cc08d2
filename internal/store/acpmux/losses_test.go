package acpmux_test

import (
	"fmt"
	"strings"
	"testing"

	"acpfs/internal/store/acpmux"
	"acpfs/internal/synth"
	"acpfs/internal/testkit/storetest"
)

func promptLine(seq int) string {
	return fmt.Sprintf(`{"seq":%d,"at":1,"dir":"mux","kind":"user_message","msg":{"text":"prompt%d"}}`+"\n", seq, seq)
}

func TestLossesAreMarkedInEveryView(t *testing.T) {
	nuls := strings.Repeat("\x00", 20_000)
	for name, c := range map[string]struct {
		segments map[int]string
		mark     string // "" for none
	}{
		"a middle segment": {map[int]string{1: promptLine(1), 3: promptLine(9)}, "segment 000002 is missing"},
		"the first two":    {map[int]string{3: promptLine(5) + promptLine(9)}, "segments 000001 to 000002 are missing"},
		"an empty one":     {map[int]string{1: promptLine(8), 3: promptLine(9)}, ""},
		"zeroed":           {map[int]string{1: promptLine(9) + nuls + "\n"}, "20,000 bytes next to position 10"},
		"zeroed, unended":  {map[int]string{1: promptLine(9) + `{"seq":` + nuls}, "20,007 bytes next to position 10"},
		"a cut line":       {map[int]string{1: promptLine(9) + `{"seq":10,"a` + "\n"}, "12 bytes next to position 10"},
		"being written":    {map[int]string{1: promptLine(9) + `{"seq":10,"a`}, ""},
		"blank lines":      {map[int]string{1: promptLine(9) + "\n\r\n"}, ""},
	} {
		t.Run(name, func(t *testing.T) {
			root := t.TempDir()
			for number, lines := range c.segments {
				synth.WriteFile(fmt.Sprintf("%s/sessions/s/events/%06d.ndjson", root, number), lines)
			}
			tree := storetest.Open(t, acpmux.Kind(acpmux.Claude{}), root)
			for _, file := range []string{"latest.md", "pages/after-0.md", "whole/transcript.md", "whole/chat.md"} {
				text := tree.Read("sessions/s/" + file)
				marks := strings.Count(text, "### Damaged")
				if marks != min(len(c.mark), 1) || !strings.Contains(text, c.mark) || !strings.Contains(text, "prompt9") {
					t.Errorf("%s should be marked %q:\n%s", file, c.mark, text)
				}
			}
			events := tree.Read("sessions/s/events/latest.jsonl")
			if !strings.Contains(events, c.mark) || strings.Contains(events, "_acpfs/") {
				t.Errorf("events/ should be marked %q:\n%s", c.mark, events)
			}
			if raw := tree.Read("sessions/s/whole/raw.jsonl"); strings.Contains(raw, "_acpfs/") {
				t.Errorf("raw.jsonl has a line that was not logged:\n%.500s", raw)
			}
		})
	}
}
