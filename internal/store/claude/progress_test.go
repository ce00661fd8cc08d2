package claude_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"acpfs/internal/store/claude"
	"acpfs/internal/synth"
	"acpfs/internal/testkit/storetest"
)

// In testdata/progress two agents work at once. Both are in progress lines, and only a2 has a log of its own.

func holdsOnce(t *testing.T, tree *storetest.Tree, file string, parts ...string) {
	t.Helper()
	text := tree.Read(file)
	for _, part := range parts {
		if n := strings.Count(text, part); n != 1 {
			t.Errorf("%s has %q %d times, want once:\n%s", file, part, n, text)
		}
	}
}

func TestAnAgentWithNoLogIsReadFromProgressLines(t *testing.T) {
	const session = "sessions/vases/"
	tree := storetest.Open(t, claude.Kind, "testdata/progress")
	if got := tree.List(session + "trajectories"); !slices.Equal(got, list{"a1", "a2", "index.md"}) {
		t.Errorf("the trajectories are %q", got)
	}
	wording{
		said: said{"Write a label.": "From `parent`"}, shown: list{"Stoneware"}, hidden: list{"shelf", "File created"},
	}.check(t, tree, "vases/trajectories/a1")
	wording{hidden: list{"Stoneware", "shelf"}}.check(t, tree, "vases")
	holdsOnce(t, tree, session+"trajectories/a1/info.json", `"Label"`, `"writer"`, `"completed"`, `"t1"`)
	holdsOnce(t, tree, session+"whole/changes.diff", "+++ b/label.txt\n", "\n+Stoneware\n")
	holdsOnce(t, tree, session+"trajectories/a1/whole/usage.json", "\n  \"inputTokens\": 5000,")
	holdsOnce(t, tree, session+"whole/usage.json", "\n  \"inputTokens\": 100,")
	holdsOnce(t, tree, "whole/usage.tsv", "\tlarge\t100\t10\t", "\tsmall\t5320\t532\t")
}

func TestAnAgentsOwnLogIsPreferredWhereverItLies(t *testing.T) {
	const project = "projects/-src-kiln/"
	logged, err := os.ReadFile("testdata/progress/" + project + "vases.jsonl")
	if err != nil {
		t.Fatal(err)
	}
	forked := strings.ReplaceAll(string(logged), `"sessionId":"vases"`,
		`"sessionId":"fork","forkedFrom":{"sessionId":"vases"}`)
	longer := string(logged) + `{"type":"tag","sessionId":"vases"}` + "\n"
	for name, test := range map[string]struct{ file, log, session string }{
		"with a shorter copy":  {"projects/-backup/vases.jsonl", longer, "vases"},
		"with a fork's source": {project + "fork.jsonl", forked, "fork"},
	} {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			if err := os.CopyFS(dir, os.DirFS("testdata/progress")); err != nil {
				t.Fatal(err)
			}
			synth.WriteFile(filepath.Join(dir, test.file), test.log)
			tree := storetest.Open(t, claude.Kind, dir)
			holdsOnce(t, tree, "sessions/"+test.session+"/trajectories/a2/whole/transcript.md", "amphora", "Two vases.")
			holdsOnce(t, tree, "whole/usage.tsv", "\tsmall\t", "\tsmall\t5320\t532\t")
		})
	}
}
