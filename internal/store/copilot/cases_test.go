package copilot_test

import (
	"path/filepath"
	"strings"
	"testing"

	"acpfs/internal/store/copilot"
	"acpfs/internal/testkit/storetest"
)

// Each session in testdata/cases has a form that only some releases write. Those with an id for a
// name were written by release 1.0.102, and the others are made.
func openCases(t *testing.T) *storetest.Tree {
	t.Helper()
	dir, err := filepath.Abs("testdata/cases")
	if err != nil {
		t.Fatal(err)
	}
	return storetest.Open(t, copilot.Kind, dir)
}

func TestEachFormShowsAsItShould(t *testing.T) {
	for _, test := range []struct {
		file   string
		counts map[string]int
	}{
		{"autopilot-answer/whole/chat.md", map[string]int{"## User": 1, "## From `autopilot`": 1}},
		{"skill-text/whole/chat.md", map[string]int{"warm the kiln": 0, "## From": 0}},
		{"skill-text/whole/transcript.md", map[string]int{"### Loaded skill `firing`": 1}},
		{"old-exit-code/whole/transcript.md", map[string]int{"**Failed:** exit 2": 1, "exited with": 0}},
		{"old-exit-code/processes/by-id/c2/info.json", map[string]int{`"failed"`: 1, `"exitCode": 1`: 1}},
		{"raw-newlines/whole/transcript.md", map[string]int{"Page text:\n": 1, "Spray against scab": 1}},
		{"summary-title/info.json", map[string]int{"Repair The Picker Rota": 1}},
		{numbered + "2/whole/transcript.md", map[string]int{"All done alone.": 1}},
		{numbered + "3/whole/transcript.md", map[string]int{
			"**Failed**": 2, "seven percent": 1, "Keep that file": 1, "requestedSchema": 0,
		}},
		{numbered + "3/whole/chat.md", map[string]int{
			"refusing a call\n\nUse seven percent\n": 1, "> - Add tax to the cart": 1,
			"> Colour and name?\n> - **Colour**\n>   - Red\n>   - Blue\n> - **Name**\n": 1,
		}},
	} {
		text := openCases(t).Read("sessions/" + test.file)
		for words, want := range test.counts {
			equal(t, test.file+": "+words, strings.Count(text, words), want)
		}
	}
}

func TestTokensOfOlderReleases(t *testing.T) {
	for name, want := range map[string]string{
		"tokens-without-model":  "model-a 1000 20 0",
		"old-compaction-tokens": "model-a 1500 27 0",
		"totals-per-run":        "gpt-5.4 11000 250 24000",
	} {
		equal(t, name, tokensByModel(t, openCases(t), name), want)
	}
}

func TestARecordWithRawLineEndsIsMended(t *testing.T) {
	for name, test := range map[string]struct {
		content string
		isShown bool
	}{
		"code":                {"f() {}\n\tg(\\\"x\\\") {\n}\nkelp", true},
		"carriage returns":    {"one\r\ntwo\r\nkelp", true},
		"an unescaped quote":  {"one\n\"two\nkelp", false},
		"a record in between": {"one\n{" + line("abort", "") + "}\nkelp", false},
	} {
		dir := storeOf(t, line("user.message", `"content":"`+test.content+`"`))
		text := storetest.Open(t, copilot.Kind, dir).Read("sessions/made/whole/transcript.md")
		equal(t, name, strings.Contains(text, "kelp"), test.isShown)
	}
}

func TestASessionOnWindowsReadsAsAnyOther(t *testing.T) {
	const diff = `\ndiff --git a/D:/src/a.go b/D:/src/a.go\n--- a/D:/src/a.go\n+++ b/D:/src/a.go\n@@ -1,1 +1,1 @@\n-x\n+y\n`
	tree := storetest.Open(t, copilot.Kind, storeOf(t,
		line("tool.execution_start", `"toolCallId":"a","toolName":"edit","arguments":{"path":"D:\\src\\a.go","old_str":"x","new_str":"y"}`),
		line("tool.execution_complete", `"toolCallId":"a","success":true,"result":{"content":"Done.","detailedContent":"`+diff+`"}`),
		line("tool.execution_start", `"toolCallId":"b","toolName":"read_powershell","arguments":{"shellId":"7"}`),
	))
	page := tree.Read("sessions/made/latest.md")
	for words, want := range map[string]int{"### Edit": 1, "@@ -1,1 +1,1 @@": 1, "### read_powershell `7`": 1} {
		equal(t, words, strings.Count(page, words), want)
	}
}
