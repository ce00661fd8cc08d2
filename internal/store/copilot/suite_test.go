package copilot_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"acpfs/internal/store/copilot"
	"acpfs/internal/testkit/storetest"
)

func TestSuite(t *testing.T) {
	t.Run("samples", func(t *testing.T) { storetest.Run(t, copilot.Kind, storetest.Sample(t, "copilot")) })
	t.Run("made", func(t *testing.T) { storetest.Run(t, copilot.Kind, "testdata/made") })
	t.Run("cases", func(t *testing.T) { storetest.Run(t, copilot.Kind, "testdata/cases") })
}

func FuzzCopilot(f *testing.F) {
	storetest.Fuzz(f, copilot.Kind, "session-state/fuzzed/events.jsonl",
		storetest.Sample(f, "copilot/session-state/*/events.jsonl"),
		"testdata/made/session-state/*/events.jsonl", "testdata/made/session-state/*.jsonl",
		"testdata/cases/session-state/*/events.jsonl")
}

const (
	numbered = "c0b11070-0000-4000-8000-00000000000"
	fork     = "8738efe8-4719-4b2d-87b9-f10219f7b18b"
)

// fields returns some members of each of a text's JSON objects, a line for each.
func fields(t *testing.T, text string, keys ...string) string {
	t.Helper()
	var rows []string
	for objects := json.NewDecoder(strings.NewReader(text)); objects.More(); {
		var object map[string]any
		if err := objects.Decode(&object); err != nil {
			t.Fatal(err)
		}
		var row []string
		for _, key := range keys {
			row = append(row, fmt.Sprint(object[key]))
		}
		rows = append(rows, strings.Join(row, " "))
	}
	return strings.Join(rows, "\n")
}

func readDir(tree *storetest.Tree, dir string) string {
	var text strings.Builder
	for _, name := range tree.List(dir) {
		text.WriteString(tree.Read(dir + "/" + name))
	}
	return text.String()
}

func equal[V comparable](t *testing.T, what string, got, want V) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

// The counts are of what the client was made to do. Output tokens leave out subagents and a fork's copy.
func TestSamplesHoldWhatWasDone(t *testing.T) {
	tree := storetest.Open(t, copilot.Kind, storetest.Sample(t, "copilot"))
	const agents = numbered + "3/trajectories/"
	for log, want := range map[string]struct{ prompts, calls, output int }{
		numbered + "1": {3, 9, 550},
		fork:           {3, 10, 100},
		numbered + "2": {3, 12, 700},
		numbered + "3": {3, 5, 400},
		numbered + "4": {6, 2, 300},
		numbered + "5": {2, 0, 100},
		numbered + "6": {1, 1, 100},
		numbered + "7": {1, 2, 100},

		agents + "3953dd50-1fa9-4d5b-a78f-c6cf482e2b5f":            {0, 2, 150},
		agents + "9270ded7-3588-4974-bfd0-abb8a8329225":            {0, 1, 100},
		agents + "2c1e8897-bde7-4631-99af-e842ff042470":            {0, 1, 150},
		numbered + "7/trajectories/toolu_5d620ee764054cf7820ef3ed": {0, 1, 100},
	} {
		dir := "sessions/" + log
		kinds := fields(t, readDir(tree, dir+"/events"), "kind") + "\n"
		equal(t, log+": prompts", strings.Count(kinds, "user_message\n"), want.prompts)
		equal(t, log+": calls", strings.Count(kinds, "tool_call\n"), want.calls)
		equal(t, log+": output", fields(t, tree.Read(dir+"/whole/usage.json"), "outputTokens"), fmt.Sprint(want.output))
	}
	equal(t, "source", fields(t, tree.Read("sessions/"+fork+"/info.json"), "forkOf"), numbered+"1")
	equal(t, "title", fields(t, tree.Read("sessions/"+numbered+"2/info.json"), "title"), "Background jobs: ✨")
	old := tree.Read("sessions/" + numbered + "7/whole/transcript.md")
	equal(t, "thinking that is logged twice", strings.Count(old, "A subagent can count."), 1)
}

func TestProcessesEndAsTheyDid(t *testing.T) {
	states := func(dir, session string) string {
		tree := storetest.Open(t, copilot.Kind, dir)
		var rows []string
		for _, name := range tree.List("sessions/" + session + "/processes") {
			if strings.HasPrefix(name, "0") {
				page := tree.Read("sessions/" + session + "/processes/" + name)
				rows = append(rows, fields(t, page, "taskId", "state", "exitCode"))
			}
		}
		return strings.ReplaceAll(strings.Join(rows, "\n"), "\n", ", ")
	}
	samples := storetest.Sample(t, "copilot")
	equal(t, "each way to end", states(samples, numbered+"2"),
		"build exited 0, server killed <nil>, 0 failed 2, 1 exited 0, 2 exited 0, 4 unknown <nil>")
	equal(t, "moved by a prompt", states(samples, numbered+"4"), "3 unknown <nil>")
	equal(t, "ids that start again", states("testdata/made", "runs"), "0 unknown <nil>, 1 unknown <nil>, 0 failed 5")
}

func TestPatchHasNoLineBeyondAFilesEnd(t *testing.T) {
	tree := storetest.Open(t, copilot.Kind, storetest.Sample(t, "copilot"))
	for _, want := range []struct{ session, lines string }{
		{"1", "@@ -1,2 +1,2 @@\n def total(items):\n-    return sum(i.price for i in items)\n"},
		{"1", "+1,1 @@\n+from cart import total\n"},
		{"6", "+1,1 @@\n+Hello, readers.\n"},
	} {
		patch := tree.Read("sessions/" + numbered + want.session + "/whole/changes.diff")
		if !strings.Contains(strings.ReplaceAll(patch, "+1 @@", "+1,1 @@"), want.lines) {
			t.Errorf("%q is not in:\n%s", want.lines, patch)
		}
	}
}

func TestSpellings(t *testing.T) {
	storetest.CheckSpellings(t, copilot.Kind, storetest.Sample(t, "copilot"))
}
