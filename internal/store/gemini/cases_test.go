package gemini_test

import (
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"acpfs/internal/store/gemini"
	"acpfs/internal/testkit/storetest"
)

func caseStore(t *testing.T, name string) string {
	dir, err := filepath.Abs(filepath.Join("testdata/cases", name))
	if err != nil {
		t.Fatal(err)
	}
	return dir
}

// counts says how often each text is in each file of a session.
type counts map[string]map[string]int

const (
	chat       = "whole/chat.md"
	transcript = "whole/transcript.md"
	tokens     = "whole/usage.json"
)

// checkOnlySession wants one session in a store.
func checkOnlySession(t *testing.T, root string, want counts) {
	t.Helper()
	tree := storetest.Open(t, gemini.Kind, root)
	sessions := tree.List("sessions")
	if len(sessions) != 1 {
		t.Fatalf("the sessions are %v", sessions)
	}
	dir := "sessions/" + sessions[0]
	for name, texts := range want {
		got := tree.Read(dir + "/" + name)
		for said, times := range texts {
			if count := strings.Count(got, said); count != times {
				t.Errorf("%s has %q %d times, not %d:\n%.3000s", name, said, count, times, got)
			}
		}
	}
}

// Each store is in testdata/cases, whose README says where it comes from.
func TestEachReleasesForms(t *testing.T) {
	for name, want := range map[string]counts{
		"at-file-in-prompt": {
			"info.json":      {`"title": "Tidy @growers.csv"`: 1},
			"whole/share.md": {"north slope": 0, "referenced files": 0},
			transcript:       {"north slope": 1, "### Referenced files": 1},
		},
		"cancelled-output-twice": {transcript: {"warming the chamber": 1, "**Failed**": 1}},
		"hash-only":              {"info.json": {`"cwd": "/srv/orchard"`: 1}},
		"json-subagent": {
			"trajectories/oks5jc/latest.md": {"## From `parent`": 1, "wc -l cart.py": 1, "## User": 0},
			"trajectories/oks5jc/info.json": {`"generalist"`: 1},
			"info.json":                     {"oks5jc.json": 1},
			"trajectories/oks5jc/" + tokens: {`"outputTokens": 100`: 2},
		},
		"loaded-history": {chat: {"## User": 2, "The russet ones keep until March.": 1, "Until May.": 1}},
		"masked-output": {
			"latest.md": {"row 00500": 1, "masked": 0},
			transcript:  {"row 00500": 1, "masked": 0, `"output"`: 0, "PGID": 0},
		},
		"masking-repeats-prompts": {transcript: {"## User": 1, "### Bash": 14, "batch 0 row 00500": 1, "masked": 0}},
		"replies-logged-again": {
			chat:                 {"Now I change it.": 1, "- Edit": 1, "- Read": 1},
			transcript:           {"masked": 0},
			"whole/changes.diff": {"+green": 1},
		},
		"retry-as-user":          {transcript: {"Show the temperature.": 1, "## From `client`": 1, "Sent as": 0}},
		"sent-as-repeats-prompt": {transcript: {"Why does this fail?": 1, "please": 1, "Sent as": 0, "### Referenced": 1}},
		"split-by-compaction": {
			"info.json": {`"title": "Plan the spring planting."`: 1, "session-2025-12-08T10-50": 1, "T10:50:04": 1},
			transcript:  {"## User": 2, "Start with the north rows.\n\n## User": 1, "Plums go there.": 1},
			tokens:      {`"outputTokens": 80`: 2},
		},
	} {
		t.Run(name, func(t *testing.T) { checkOnlySession(t, caseStore(t, name), want) })
	}
}

func TestAnAgentWithItsSessionsID(t *testing.T) {
	const withKind, withoutKind = "6385df36-302c-4d2f-a78e-81918f3facd5", "11111111-2222-4333-8444-555555555555"
	tree := storetest.Open(t, gemini.Kind, caseStore(t, "subagent-shares-id"))
	if sessions := tree.List("sessions"); len(sessions) != 2 {
		t.Errorf("the sessions are %v", sessions)
	}
	outputTokens := map[string]int{}
	rows := strings.Split(strings.TrimSpace(tree.Read("whole/usage.tsv")), "\n")
	columns := strings.Split(rows[0], "\t")
	for _, row := range rows[1:] {
		cells := strings.Split(row, "\t")
		count, _ := strconv.Atoi(cells[slices.Index(columns, "outputTokens")])
		outputTokens[cells[slices.Index(columns, "session")]] += count
	}
	if want := map[string]int{withKind: 95, withoutKind: 30}; !maps.Equal(outputTokens, want) {
		t.Errorf("the tokens are %v, not %v", outputTokens, want)
	}
	for name, want := range map[string]string{
		withKind + "/info.json":    "Why is the sprayer log empty?",
		withoutKind + "/info.json": "Where is the kiln lit?",

		withKind + "/trajectories/session-2026-03-03T10-02-6385df36/latest.md":    "## From `parent`",
		withoutKind + "/trajectories/session-2026-03-01T10-01-11111111/latest.md": "## From `parent`",
		withoutKind + "/trajectories/session-2026-03-01T10-01-11111111/info.json": `"cli_help"`,
	} {
		if got := tree.Read("sessions/" + name); !strings.Contains(got, want) {
			t.Errorf("%s lacks %q:\n%s", name, want, got)
		}
	}
}
