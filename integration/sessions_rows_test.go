//go:build linux

package integration

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/rivo/uniseg"
)

// onTerminal returns what acpfs sessions shows in a terminal of some width.
func onTerminal(t *testing.T, width int, args ...string) string {
	t.Helper()
	needs(t, "script")
	script := fmt.Sprintf(`script -qec "stty cols %d; acpfs sessions $*" /dev/null </dev/null`, width)
	return strings.TrimSpace(strings.ReplaceAll(sh(t, "/", script, args...), "\r", ""))
}

// spokenOn is spoken with a git branch.
func spokenOn(branch string, at time.Time, text string) string {
	return strings.Replace(spoken("/srv/almanac", at, text), "{", fmt.Sprintf(`{"gitBranch":%q,`, branch), 1)
}

func TestSessionsNarrowsByEveryFlag(t *testing.T) {
	t.Parallel()
	root := t.TempDir()
	const thought = `{"type":"assistant","uuid":"a1","message":{"role":"assistant",` +
		`"content":[{"type":"thinking","thinking":"Perhaps the neap tide."}]}}` + "\n"
	put := func(name, log string) { writeDated(t, root+"/projects/p/"+name+".jsonl", log, january(9)) }
	put("said", spokenOn("main", january(1), "Hi")+spokenOn("main", january(4), "Is it a neap tide?"))
	put("thought", spokenOn("moon", january(5), "Hi")+thought)
	put("titled", spokenOn("moon", january(7), "Neap tides"))
	for query, want := range map[string]string{
		"neap":                      "titled thought said",
		"--chat neap":               "titled said",
		"--limit 2":                 "titled thought",
		"--limit 1 --chat a neap ?": "said",
		"--until 2026-01-02":        "said",
		"--until 2026-01-06 neap":   "thought said",
		"--branch moon":             "titled thought",
		"--branch mo":               "",
		"--source claude":           "titled thought said",
		"--source codex":            "",
	} {
		equal(t, query, sessionIDs(t, "/", root, strings.Fields(query)...), want)
	}
	for _, bad := range []string{"--limit -1", "--limit few", "--until soon", "--source vim", "--best --live neap"} {
		equal(t, bad, try(t, "/", `acpfs sessions --store "$1" `+bad, root).status, 2)
	}

	type row struct{ Session, Project, Branch, Line, Page string }
	for _, flags := range []string{"--json", "--json --chat"} {
		for line := range strings.Lines(sh(t, "/", `acpfs sessions --store "$1" neap `+flags, root)) {
			got := decode[row](t, line)
			equal(t, "project", got.Project, "almanac")
			contains(t, strings.ToLower(got.Line), "neap")
			contains(t, got.Page, "sessions/"+got.Session+"/pages/")
			contains(t, sh(t, "/", `acpfs cat --store "$1" "$2"`, root, got.Page), got.Line)
		}
	}
	contains(t, sh(t, "/", `acpfs sessions --store "$1" --json --limit 1`, root),
		`{"session":"titled",`, `"branch":"moon"`, `"line":null,"page":null}`)
}

func TestATerminalsRowsFitAndTellSessionsApart(t *testing.T) {
	t.Parallel()
	root := t.TempDir()
	const template = "You are a careful reviewer of tide tables. Read all that follows before you answer, and be brief."
	for i, requests := range [][2]string{
		{"/review", "Mend the moon"},
		{template, "Check Brest"},
		{template, "Check Dover"},
		{"Why is the tide late? " + strings.Repeat("窯", 150), "Thanks " + strings.Repeat("窯", 150) + " so much"},
	} {
		at := time.Now().Add(-time.Duration(i+1) * time.Hour)
		const branch = "feature/spring-tides-of-the-northern-coast"
		log := spokenOn(branch, at.Add(-time.Minute), requests[0]) + spokenOn(branch, at, requests[1])
		writeDated(t, fmt.Sprintf("%s/projects/p/session-0000000%d.jsonl", root, i), log, at)
	}
	for _, width := range []int{30, 60, 80, 120, 200} {
		rows := onTerminal(t, width, "--store", root)
		matches := onTerminal(t, width, "--store", root, "much")
		for line := range strings.SplitSeq(rows+"\n"+matches, "\n") {
			if uniseg.StringWidth(line) > width {
				t.Errorf("in %d columns: %q", width, line)
			}
		}
		contains(t, matches, "much")
		if width >= 60 {
			contains(t, rows, "00000000  1h   almanac  spring-", "/review → Mend the", "→ Check Brest", "→ Check Dover")
			equal(t, "requests shown", strings.Count(rows, "→"), 3)
		}
	}
}
