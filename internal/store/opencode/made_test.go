package opencode

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"acpfs/internal/synth"
	"acpfs/internal/testkit/generate"
	"acpfs/internal/testkit/storetest"
)

// ofEachSession joins one file of all a tree's sessions.
func ofEachSession(tree *storetest.Tree, name string) string {
	var all strings.Builder
	for _, id := range tree.List("sessions") {
		all.WriteString(tree.Read("sessions/" + id + "/" + name))
	}
	return all.String()
}

// checkCounts checks how often a text has each of some others.
func checkCounts(t *testing.T, text string, counts map[string]int) {
	t.Helper()
	for piece, want := range counts {
		if got := strings.Count(text, piece); got != want {
			t.Errorf("%q is %d times, not %d, in\n%s", piece, got, want, text)
		}
	}
}

func TestMadeStores(t *testing.T) {
	const chat, transcript = "whole/chat.md", "whole/transcript.md"
	for _, c := range []struct {
		store, file string
		counts      map[string]int
	}{
		{"2-database", chat, map[string]int{"Pruning calendar": 1, "prune the pears?": 1, "In late winter.": 1}},
		{"2-database", "whole/usage.json", map[string]int{"\n  \"outputTokens\": 25,": 1}},
		{"2-rows", chat, map[string]int{"- Bash `make check` **failed**": 1, "Unrecognised": 0}},
		{"2-rows", transcript, map[string]int{"User ran `wc -l rows.txt`": 1, "2 rows.txt": 1, "the pear count": 1}},
		{"2-rows", "whole/changes.diff", map[string]int{"\n-pear 10\n+pear 12\n": 1}},
		{"2-upgraded", chat, map[string]int{"Which rootstock": 1, "Quince A.": 1, "M9.": 1, "Title: Frost alarm": 1}},
		{"invalid-call", chat, map[string]int{"- fill_form **failed**": 1}},
		{"no-directory", "info.json", map[string]int{`"cwd": "/srv/orchard"`: 1}},
		{"reasoning-twice", "whole/usage.json", map[string]int{"\n  \"outputTokens\": 700,": 2}},
		{"same-call-id", "latest.md", map[string]int{
			"`ls top` · 10:00:02\n\n  ```text\n  vase": 1, "`ls bottom` · 10:00:02\n\n  ```text\n  bowl": 1,
		}},
		{"summary-after-thinking", transcript, map[string]int{
			"automatic\n\n> The kiln was lit on request.": 1, "I must write a summary.": 1,
		}},
		{"worktree", "info.json", map[string]int{`"project": "/srv/orchard",`: 2, `"cwd": "/srv/orchard-irrigation"`: 1}},
	} {
		t.Run(c.store, func(t *testing.T) {
			dir, err := filepath.Abs(filepath.Join("testdata/cases", c.store))
			check(t, err)
			checkCounts(t, ofEachSession(storetest.Open(t, Kind, dir), c.file), c.counts)
		})
	}
}

func TestAPatchsFilesAreInTheChanges(t *testing.T) {
	tree := storetest.Open(t, Kind, storetest.Sample(t, "features/opencode"))
	checkCounts(t, ofEachSession(tree, "whole/changes.diff"), map[string]int{
		"+    return sum(i.price for i in items) * 1.2\n": 1, "+from cart import total\n": 1,
		"--- a/old.txt\n+++ /dev/null\n": 1, "rename from mv.txt\nrename to moved.txt\n": 1,
		"Left out": 1, "Left out: edit of deep.py": 1,
	})
}

// Some providers number the calls of each reply from 0.
func TestLaterRepliesMayRepeatACallsID(t *testing.T) {
	dir := t.TempDir()
	o := generate.NewOpenCode(synth.New(1), dir)
	o.Session("ses_1", "/srv")
	o.Prompt("Write both.")
	for _, name := range []string{"first", "second"} {
		reply := o.Message("assistant")
		o.Part(reply, fmt.Sprintf(`{"type":"tool","tool":"write","callID":"call_0","state":{"status":"completed",`+
			`"input":{"filePath":"/srv/%s","content":"the %[1]s\n"},"metadata":{"exists":false}}}`, name))
		o.Complete(reply, "tool-calls")
	}
	o.Close()
	tree := storetest.Open(t, Kind, dir)
	for _, name := range []string{"latest.md", "whole/changes.diff"} {
		checkCounts(t, ofEachSession(tree, name), map[string]int{"the first": 1, "the second": 1})
	}
}
