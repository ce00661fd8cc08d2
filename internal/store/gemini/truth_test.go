package gemini_test

import (
	"fmt"
	"strings"
	"testing"

	"acpfs/internal/base/jsonv"
	"acpfs/internal/store/gemini"
	"acpfs/internal/testkit/storetest"
)

func numbered(n int) string { return fmt.Sprintf("9e0000%02d-0000-4000-8000-0000000000%02[1]d", n) }

// The figures are what the client was made to do. Prompts and tokens include a rewound turn,
// and tokens include thinking.
func TestSamplesHoldWhatHappened(t *testing.T) {
	const fork = "a0555352-1d5d-4515-87dd-84c674f3ac32"
	type facts struct{ prompts, calls, outputTokens, rewinds, compactions int }
	truth := map[string]facts{
		numbered(1):  {3, 9, 560, 0, 0},
		numbered(3):  {1, 6, 350, 0, 0},
		numbered(4):  {1, 2, 150, 0, 0},
		numbered(5):  {7, 2, 310, 1, 0},
		numbered(6):  {4, 3, 350, 0, 1},
		numbered(7):  {1, 0, 50, 0, 0},
		numbered(8):  {1, 0, 50, 0, 0},
		numbered(20): {5, 2, 360, 1, 1},

		fork:                                   {3, 6, 50, 0, 0},
		"873038ac-5df6-45bc-bbd3-37c558f8af5a": {1, 1, 100, 0, 0},
		"3ba0b48e-0e3c-4146-aea5-56e26f87856f": {2, 4, 210, 0, 0},
		"a4c5d5ab-87a1-4e91-bb5a-74ee60060166": {2, 1, 150, 0, 0},
	}
	tree := storetest.Open(t, gemini.Kind, storetest.Sample(t, "gemini"))
	if listed := tree.List("sessions"); len(listed) != len(truth) {
		t.Errorf("the sessions are %v", listed)
	}
	for id, want := range truth {
		dir := "sessions/" + id
		page := tree.Read(dir + "/latest.md")
		usage, _ := jsonv.Object(tree.Read(dir + "/whole/usage.json"))
		got := facts{
			prompts:      strings.Count(page, "\n## User"),
			calls:        strings.Count(tree.Read(dir+"/events/latest.jsonl"), `"sessionUpdate":"tool_call"`),
			outputTokens: int(usage.Get("outputTokens").Int()),
			rewinds:      strings.Count(page, "\n### Rewound"),
			compactions:  strings.Count(page, "\n### Compacted"),
		}
		if got != want {
			t.Errorf("%s: got %+v, want %+v", id, got, want)
		}
	}
	agent := numbered(4) + "/trajectories/b1c3e8fe-ddaa-462a-bd32-5e9616f8b099"
	for name, want := range map[string]string{
		fork + "/info.json":                  `"forkOf": "` + numbered(1),
		numbered(7) + "/info.json":           `"cwd": "/home/dev/my_blog.v2 (é)"`,
		numbered(8) + "/info.json":           `"cwd": "/home/dev/work/shop"`,
		numbered(4) + "/info.json":           "Have two files reviewed",
		agent + "/info.json":                 `"generalist"`,
		numbered(1) + "/whole/transcript.md": "item 00700 costs 10 euros",
	} {
		if got := tree.Read("sessions/" + name); !strings.Contains(got, want) {
			t.Errorf("%s lacks %q:\n%.2000s", name, want, got)
		}
	}
}
