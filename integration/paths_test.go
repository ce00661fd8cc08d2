//go:build linux

package integration

import (
	"strings"
	"testing"
)

const (
	reviewID = "c1a0de00-0000-4000-8000-000000000004"
	// onSamples starts a script whose acpfs reads the sample Claude Code store.
	onSamples = `acpfs() { command acpfs "$1" --store testdata/stores/claude "${@:2}"; }; `
)

func TestGlobsExpandAsTheShellsDoOnAMount(t *testing.T) {
	mnt := start(t, nil, "--demo")
	for _, pattern := range []string{"recent/01_*/latest.md", "recent/0[!1]_*/whole/outline.m?", "*/*/whole/chat.md"} {
		equal(t, pattern, sh(t, ".", `acpfs cat --demo "$1"`, pattern), sh(t, mnt.dir, "cat "+pattern))
	}
	for _, pattern := range []string{"recent/0[12]_*/whole", "recent/0[12]_*/", "i*", "[Ri]*", ".i*"} {
		equal(t, pattern, sh(t, ".", `acpfs ls --demo "$1"`, pattern), sh(t, mnt.dir, "ls "+pattern))
	}
}

func TestASessionGoesByAStartOrEndOfItsID(t *testing.T) {
	chat := sh(t, ".", onSamples+"acpfs cat sessions/"+reviewID+"/whole/chat.md")
	for _, path := range []string{reviewID, "00000004", "./00000004/", "sessions/00000004", "00000004/wh*/chat.md"} {
		equal(t, path, sh(t, ".", onSamples+`acpfs cat "$1"`, path), chat)
	}
	contains(t, sh(t, ".", onSamples+"acpfs cat e89a/info.json"), "e89ae42f-13c7")
	contains(t, sh(t, ".", onSamples+"acpfs grep -l rounding 00000004"), "sessions/"+reviewID+"/pages/")
}

func TestATopLevelNameIsNoID(t *testing.T) {
	script := `mkdir -p "$HOME/projects/p"; cp testdata/stores/claude/projects/*/$1.jsonl "$HOME/projects/p/recent.jsonl"
		acpfs ls --store "$HOME" recent`
	contains(t, sh(t, ".", script, reviewID), "01_")
}

func TestABadPathHidesNoOther(t *testing.T) {
	for command, status := range map[string]int{"cat": 1, "ls": 1, "grep cwd": 2} {
		r := try(t, ".", onSamples+"acpfs "+command+" c1a0 'recent/x*' nonsense '' 00000004/info.json")
		equal(t, command, r.status, status)
		equal(t, "the good path is printed", r.stdout != "", true)
		contains(t, r.stderr, "c1a0: ", "\n  "+reviewID+"\n", "recent/x*: no file or directory matches",
			"nonsense: no such file or directory")
	}
}

func TestCompletionOffersPathsAndProjects(t *testing.T) {
	for line, want := range map[string]string{
		"cat re":                     "recent/ :6",
		"cat e89":                    "e89ae42f-13c7-4cbe-813a-97a89611ff4d/ :6",
		"ls sessions/e":              "sessions/e89ae42f-13c7-4cbe-813a-97a89611ff4d/ :6",
		"cat 00000004/whole/ou":      "00000004/whole/outline.md :4",
		"cat 'recent/01_*/wh'":       "recent/01_*/whole/ :6",
		"grep re":                    ":4",
		"grep word re":               "recent/ :6",
		"grep -e word re":            "recent/ :6",
		"sessions --project olds":    "oldshop :4",
		"cat 00000004/pages/":        ":4", // listing it is a pass over the log
		"cat 00000004/processes/":    ":4",
		"cat 00000004/trajectories/": ":4",
	} {
		offers := sh(t, ".", "acpfs __complete --store testdata/stores/claude "+line)
		equal(t, line, strings.Join(strings.Fields(offers), " "), want)
	}
	contains(t, sh(t, ".", "acpfs __complete --demo cat recent/01"), "/\n:6")
}
