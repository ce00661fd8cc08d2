//go:build linux

package integration

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"acpfs/internal/synth"
)

type grepObject struct {
	Session    *string
	Path, Text string
	Line       int
	Context    bool
}

func TestGrepJSONSaysWhatTheLinesDo(t *testing.T) {
	t.Parallel()
	claude, c := newClaude(t)
	c.Prompt("before\n\nsaid \"foo\" and \\foo\ttoo\nafter")
	c.Close()
	id := sh(t, "/", `acpfs ls --store "$1" sessions`, claude)
	id = strings.TrimSuffix(id, "/")
	for _, flags := range []string{"", "-C2", "-o", "-m1 -A1", id[:8] + "/latest.md"} {
		var lines []string
		for _, o := range decodeLines[grepObject](t, sh(t, "/", `acpfs grep --store "$1" --json foo `+flags, claude)) {
			equal(t, "session", *o.Session, id)
			mark := map[bool]string{false: ":", true: "-"}[o.Context]
			lines = append(lines, fmt.Sprint(o.Path, mark, o.Line, mark, o.Text))
		}
		equal(t, flags, strings.Join(lines, "\n"), sh(t, "/", `acpfs grep --store "$1" foo `+flags, claude))
	}
	page := sh(t, "/", `acpfs grep --store "$1" -l foo`, claude)
	about := fmt.Sprintf(`{"session":%q,"path":%q`, id, page)
	equal(t, "-l", sh(t, "/", `acpfs grep --store "$1" --json -l foo`, claude), about+"}")
	equal(t, "-c", sh(t, "/", `acpfs grep --store "$1" --json -c foo`, claude), about+`,"count":1}`)
	contains(t, sh(t, "/", `acpfs --demo grep --json -m1 acpfs README.md`), `{"session":null,"path":"README.md","line":1,`)
}

func TestGrepUntilLeavesOutLaterPages(t *testing.T) {
	t.Parallel()
	claude := t.TempDir()
	filler := strings.Repeat("tidal range\n", 7000) // a page has room for one
	var log strings.Builder
	for day := 3; day <= 5; day++ {
		log.WriteString(spoken("/p", january(day), fmt.Sprintf("word%d\n%s", day, filler)))
	}
	writeDated(t, claude+"/projects/p/one.jsonl", log.String(), january(9))
	writeDated(t, claude+"/projects/p/two.jsonl", spoken("/p", january(6), "word6"), january(9))
	words := func(flags string) string {
		return sh(t, "/", `acpfs grep --store "$1" -o 'word[0-9]' `+flags+` | cut -d: -f3 | sort -u | xargs`, claude)
	}
	until := "--until " + january(4).Add(time.Hour).Format(time.RFC3339) + " "
	for _, path := range []string{"", "sessions", "recent", "projects/p", "one two", "one/pages two/pages"} {
		equal(t, path, words(until+path), "word3 word4")
	}
	equal(t, "files", words(until+"'sessions/*/pages/*' two/whole/chat.md"), "word3 word4")
	equal(t, "both ends", words(until+"--since "+january(4).Format(time.RFC3339)), "word4")
}

func TestGrepChoosesBySourceAndBranch(t *testing.T) {
	t.Parallel()
	claude, mux := t.TempDir(), t.TempDir()
	wrappedChat(t, claude, mux, 3)
	other := strings.Replace(spoken("/p", january(7), "LASTWORD"), "{", `{"gitBranch":"tides",`, 1)
	synth.WriteFile(claude+"/projects/p/other.jsonl", other)
	for flags, want := range map[string]string{
		"":                "other outer",
		"--source acpmux": "outer",
		"--source claude": "inner other", // its wrapper is not searched, and so hides nothing
		"--branch tides":  "other",
		"--source codex":  "",
	} {
		for _, path := range []string{"", "recent"} {
			script := `{ acpfs grep --store "$1" --store "$2" -l LASTWORD ` + flags + " " + path + ` || true; } | cut -d/ -f2 | sort | xargs`
			equal(t, flags+" "+path, sh(t, "/", script, claude, mux), want)
		}
	}
	for _, path := range []string{"other", "other/pages", "other/latest.md"} {
		r := try(t, "/", `acpfs grep --store "$1" --branch main LASTWORD "$2"`, claude, path)
		equal(t, path, r, result{status: 1})
	}
}
