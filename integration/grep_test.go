//go:build linux

package integration

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"acpfs/internal/synth"
)

// sameAsGrep compares acpfs grep with GNU grep over the mount's pages/ and records/.
func sameAsGrep(t *testing.T, mnt *mounted, flags []string, query ...string) (hits int) {
	t.Helper()
	ours := try(t, "/", `acpfs grep "$@"`, slices.Concat(flags, query)...)
	extended := "-E"
	if slices.Contains(query, "-F") {
		extended = "-F"
	}
	theirs := try(t, mnt.dir, `find sessions \( -name events -o -name whole -o -name processes \) -prune -o -type f -regex '.*/\(pages\|records\)/[^/]*' -print0 |
		xargs -0 grep -Hn "$@"`, append([]string{extended}, query...)...)
	sorted := func(text string) []string {
		rank := regexp.MustCompile(`(?m)^(sessions/[^:\n]*/pages/)\d+_`)
		return slices.Sorted(strings.Lines(rank.ReplaceAllString(text, "$1")))
	}
	equal(t, fmt.Sprint("hits of ", query), strings.Join(sorted(ours.stdout), ""),
		strings.Join(sorted(theirs.stdout), ""))
	wantStatus := 0
	if theirs.stdout == "" {
		wantStatus = 1
	}
	equal(t, "status and stderr", fmt.Sprint(ours.status, ours.stderr), fmt.Sprint(wantStatus))
	return strings.Count(ours.stdout, "\n")
}

func TestGrepHasTheHitsOfGrepOnTheSamples(t *testing.T) {
	t.Parallel()
	mnt, dir := mountSamples(t)
	flags := storeFlags([]string{dir + "/claude", dir + "/codex"})
	for _, query := range [][]string{
		{"trademark"}, {"-i", "TRADEMARK"}, {"-l", "rounding"}, {"-F", "(i.price"}, {"Warenkorb"}, {"日本語"}, {"order 02999 shipped"}, {"audit row 02000"},
		{"Failed"}, {"exit 3$"}, {"^## User"}, {"41:1[0-9]Z · mid-turn"}, {"French|Spanish"}, {"[A-Z]{4} [a-z]+s"}, {"a3e5eda947ea3e75e"}, {"wf_79772c9c"},
		{"TODO notes"}, {"migration broke"}, {"74 B"}, {"colou?r"}, {"(ab)*trademark"},
	} {
		if sameAsGrep(t, mnt, flags, query...) == 0 {
			t.Errorf("%v has no hits", query)
		}
	}
	equal(t, "injected text", sameAsGrep(t, mnt, flags, "AGENTS.md instructions"), 0)
}

func TestGrepFindsWhatTheRawBytesHide(t *testing.T) {
	t.Parallel()
	claude, c := newClaude(t)
	c.Prompt("ESCAPED")
	c.Bash("make", "colo\x1b[1muredword", 0)
	c.Bash("dump", c.Code(100_000)+"middleword\n"+c.Code(100_000), 0)
	for c.Size < 4<<20-100_000 {
		c.Turn(4000)
	}
	call := c.Call("Bash", `{"command":"lentword"}`) // its result is on a page beyond the next mark
	for c.Size < 5<<20 {
		c.Turn(4000)
	}
	c.Result(call, "late", false, "{}")
	for c.Size < 13<<20 {
		c.Turn(4000)
	}
	c.Close()
	write(t, c.Path, strings.Replace(read(t, c.Path), "ESCAPED", `esc\u0061pedword \"quoted\" a\/b`, 1))
	mux := t.TempDir()
	m := synth.New(1).Mux(mux, "mux", 20_000, "")
	m.Say("a streamedword in chunks", 3)
	m.Start("a", "make")
	m.Update("tool_call_update", output("a", "incr"))
	for _, increment := range []string{"emented", "word"} {
		m.Update("tool_call_update", `"toolCallId":"a","_meta":{"terminal_output":{"data":"`+increment+`"}}`)
	}
	for range 30 {
		m.Turn(4000)
	}
	m.Close()
	mnt := mountStores(t, claude, mux)
	for pattern, hits := range map[string]int{
		"escapedword": 1, `"quoted" a/b`: 1, "colouredword": 1, "middleword": 1, "lentword": 2, "streamedword in chunks": 1, "incrementedword": 1, "absentword": 0,
	} {
		equal(t, pattern, sameAsGrep(t, mnt, storeFlags([]string{claude, mux}), pattern), hits)
	}
}

func TestGrepAsACommand(t *testing.T) {
	t.Parallel()
	sessions := func(flags string) string {
		return sh(t, "/", `acpfs --demo grep -l `+flags+` '^## User' | cut -d/ -f2 | uniq | while read -r id; do acpfs --demo cat sessions/$id/info.json | grep title; done | cut -d'"' -f4`)
	}
	equal(t, "newest first", sessions(""), "Fix the tide table\nWatch the moon tables\nWhy does the berth service not start?\nA long session of made-up words")
	equal(t, "--project", sessions("--project almanac"), "Fix the tide table\nWatch the moon tables")
	equal(t, "--since", sessions("--since 2026-03-14"), "Fix the tide table")
	equal(t, "a hit opens", sh(t, "/", `IFS=: read -r file n text < <(acpfs --demo grep refused); test "$(acpfs --demo cat $file | sed -n ${n}p)" = "$text"; echo "$text"`), "  dial tcp 127.0.0.1:5432: connection refused")
	equal(t, "a closed pipe", try(t, "/", `acpfs --demo grep e | head -1 > /dev/null || ls -A "$TMPDIR"`), result{})
	for arguments, want := range map[string]string{"'('": "add -F", "--since soon x": "not a time", "--project none x": "acpfs ls projects", "": "usage"} {
		r := try(t, "/", "acpfs --demo grep "+arguments)
		equal(t, "status", r.status, 2)
		contains(t, r.stderr, want)
	}
	needs(t, "script")
	contains(t, sh(t, "/", `script -qec 'acpfs --demo grep refused' /dev/null < /dev/null`), "connection \x1b[1;31mrefused\x1b[m")
}
