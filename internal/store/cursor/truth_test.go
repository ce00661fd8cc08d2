package cursor_test

import (
	"slices"
	"strings"
	"testing"

	"acpfs/internal/store/cursor"
	"acpfs/internal/testkit/storetest"
)

const idStart = "c5000000-0000-4000-8000-00000000000"

func TestSessionsAreListedOnce(t *testing.T) {
	got := storetest.Open(t, cursor.Kind, storetest.Sample(t, "cursor")).List("sessions")
	want := []string{idStart + "1", idStart + "2", idStart + "3", idStart + "4", idStart + "b"}
	if !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestWhatTheSamplesHold(t *testing.T) {
	tree := storetest.Open(t, cursor.Kind, storetest.Sample(t, "cursor"))
	const agent = "1/trajectories/" + idStart + "a"
	for _, c := range []struct {
		file, text string
		count      int
	}{
		{"1/info.json", `"title": "The glaze firing overshoots. Find out why."`, 1},
		{"1/info.json", `"createdAt": "2026-03-02T08:05:00.000Z"`, 1},
		{"1/info.json", "cd /home/dev/kiln && cursor-agent --resume " + idStart + "1", 1},
		{"1/latest.md", "## User", 2},
		{"1/latest.md", "## From `Cursor`", 2},
		{"1/latest.md", "## User · 2026-03-02 08:40:00Z", 1},
		{"1/latest.md", "Why does the log say </user_query> and <b>hot</b>?", 1},
		{"1/latest.md", "[REDACTED]", 1},
		{"1/latest.md", "The mode is agent", 0},
		{"1/latest.md", "(result not recorded)", 10},
		{"1/whole/transcript.md", "(result not recorded)", 10},
		{"1/whole/chat.md", "(result not recorded)", 10},
		{"1/whole/outline.md", "(results of calls not recorded)", 1},
		{"1/events/latest.jsonl", `"status":"unknown"`, 10},
		{"1/whole/changes.diff", "no result is logged", 2},
		{agent + "/latest.md", "## From `parent`", 1},
		{agent + "/info.json", `"completed"`, 1},
		{"2/info.json", `"cwd": "/home/dev/my blog.v2"`, 1},
		{"2/info.json", `"resume": null`, 1},
		{"2/latest.md", "Interrupted", 1},
		{"2/latest.md", "The model is over capacity", 1},
		{"2/latest.md", "Make <b>this</b> bold.", 1},
		{"2/latest.md", "## User", 3},
		{"3/info.json", `"cwd": "/home/dev/my blog.v2"`, 1},
		{"4/latest.md", "About 1222 degrees.", 1},
		{"b/latest.md", "## User", 0},
	} {
		text := tree.Read("sessions/" + idStart + c.file)
		if count := strings.Count(text, c.text); count != c.count {
			t.Errorf("%s has %q %d times, want %d", c.file, c.text, count, c.count)
		}
	}
}
