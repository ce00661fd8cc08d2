//go:build linux

package integration

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"acpfs/internal/synth"
)

type flatRow struct {
	At, Session, Source, Project, Page string
	Text, Arrival, Command, Status     string
	ExitCode                           *int
}

func flatRows(t *testing.T, name string, stores ...string) []flatRow {
	t.Helper()
	return decodeLines[flatRow](t, sh(t, "/", `acpfs cat "$@"`, append(storeFlags(stores), "whole/"+name+".jsonl")...))
}

// whoSaid returns "session:words" for each row.
func whoSaid(rows []flatRow) string {
	var said []string
	for _, row := range rows {
		said = append(said, fmt.Sprintf("%s:%.12s", row.Session, row.Text+row.Command))
	}
	return strings.Join(said, " ")
}

// Each sample store has forks, which its client marks in its own way or not at all.
func TestFlatFilesHaveTheHeadingsOfPagesLessWhatForksCopied(t *testing.T) {
	t.Parallel()
	for kind, copied := range map[string]struct{ prompts, commands int }{
		"claude": {6, 5}, "codex": {3, 5}, "copilot": {2, 3}, "gemini": {2, 1}, "opencode": {1, 1}, "opencode2": {1, 1},
		"pi": {8, 3}, "cursor": {0, 0}, "acpmux": {0, 0}, "cases/acpmux": {2, 0}, // two prompts there ran from a queue
	} {
		store := t.TempDir()
		sh(t, ".", `cp -r "$1"/. "$2"`, filepath.Join("testdata/stores", kind), store)
		headings := func(pattern string) int {
			return len(strings.Fields(sh(t, "/", `acpfs grep --store "$1" "$2" | cut -d: -f1 | grep /pages/`, store, pattern)))
		}
		prompts, commands := flatRows(t, "prompts", store), flatRows(t, "commands", store)
		equal(t, kind+" prompts", len(prompts), headings(`^## User( ·|$)`)-copied.prompts)
		equal(t, kind+" commands", len(commands), headings(`^### (Bash|Monitor)( |$)`)-copied.commands)
		for _, rows := range [][]flatRow{prompts, commands} {
			dated := slices.DeleteFunc(slices.Clone(rows), func(r flatRow) bool { return r.At == "" })
			isSorted := slices.IsSortedFunc(dated, func(a, b flatRow) int { return strings.Compare(a.At, b.At) })
			equal(t, kind+" is oldest first", isSorted, true)
		}
	}
}

func TestFlatFilesKeepEqualWordsThatAreNoCopies(t *testing.T) {
	t.Parallel()
	claude, backup := t.TempDir(), t.TempDir()
	twice := spoken("/p", january(3), "go on") + spoken("/p", january(4), "go on")
	synth.WriteFile(claude+"/projects/p/one.jsonl", twice)
	synth.WriteFile(claude+"/projects/p/two.jsonl", spoken("/p", january(3), "go on")) // at the very same time
	synth.WriteFile(backup+"/projects/p/one.jsonl", twice)
	equal(t, "rows", whoSaid(flatRows(t, "prompts", claude, backup)), "one:go on two:go on one:go on")
}

func TestFlatFilesKnowAForkThatIsNotMarked(t *testing.T) {
	t.Parallel()
	claude := t.TempDir()
	c := synth.New(1).Claude(claude, "/p", "one")
	c.Prompt("interrupted")
	c.Prompt("build it")
	c.Bash("make", "ok", 0)
	c.Close()
	copied := strings.ReplaceAll(read(t, c.Path), `"one"`, `"two"`)
	write(t, filepath.Dir(c.Path)+"/two.jsonl", copied+spoken("/p", c.Now.Add(time.Hour), "build it"))
	equal(t, "prompts", whoSaid(flatRows(t, "prompts", claude)), "one:interrupted one:build it two:build it")
	equal(t, "commands", whoSaid(flatRows(t, "commands", claude)), "one:make")
}

func TestFlatFilesHaveAWrappedSessionOnce(t *testing.T) {
	t.Parallel()
	claude, mux := t.TempDir(), t.TempDir()
	wrappedChat(t, claude, mux, 3)
	const wrapped = "outer:tidal range  outer:tidal range  outer:LASTWORD"
	equal(t, "held whole", whoSaid(flatRows(t, "prompts", claude, mux)), wrapped)

	path := claude + "/projects/p/inner.jsonl"
	write(t, path, read(t, path)+spoken("/p", january(8), "LASTWORD"))
	equal(t, "resumed elsewhere", whoSaid(flatRows(t, "prompts", claude, mux)), wrapped+" inner:LASTWORD")
}

func TestFlatFilesOfALongLiveSession(t *testing.T) {
	t.Parallel()
	claude, c := newClaude(t)
	long := c.Code(700_000) + "\x1b[1m \"end\""
	c.Prompt(long)
	slow := c.Call("Bash", `{"command":"make world"}`)
	for c.Size < 9<<20 {
		c.Turn(4000)
	}
	c.Result(slow, "Exit code 3\nno rule", true, "{}") // two sections after its call
	agent := c.Agent("", "a1", `{"agentType":"Explore"}`)
	agent.Prompt("the task, which is not the person's")
	agent.Bash("ls docs", "", 0)
	agent.Close()
	c.Flush()
	mnt := mountStores(t, claude)

	for _, name := range []string{"whole/prompts.jsonl", "whole/commands.jsonl"} {
		for _, flags := range []string{"--no-cache", "", ""} {
			sh(t, mnt.dir, `acpfs cat --store "$1" `+flags+` "$2" | cmp - "$2"`, claude, name)
		}
	}
	prompts := read(t, mnt.path("whole/prompts.jsonl"))
	equal(t, "a long prompt", decodeLines[flatRow](t, prompts)[0].Text == long, true)
	lacks(t, prompts, "the task, which")
	commands := decodeLines[flatRow](t, read(t, mnt.path("whole/commands.jsonl")))
	first, last := commands[0], commands[len(commands)-1]
	equal(t, "a late result", fmt.Sprint(first.Command, " ", first.Status, " ", *first.ExitCode), "make world failed 3")
	contains(t, last.Page, "/trajectories/a1/pages/")
	contains(t, read(t, mnt.path(last.Page)), "### Bash `ls docs`")

	c.Prompt("one more")
	c.Close()
	within(t, 5*time.Second, "the new prompt", func() bool {
		now := read(t, mnt.path("whole/prompts.jsonl"))
		return strings.HasPrefix(now, prompts) && strings.Contains(now, `"text":"one more"`)
	})
}

func TestRecipesForAnAgentAsTheReader(t *testing.T) {
	t.Parallel()
	needs(t, "jq")
	for script, want := range map[string]string{
		`acpfs cat whole/prompts.jsonl | jq -r 'select(.project == "almanac") | .text'`:                                 "Rebuild the moon tables whenever their source changes.\nThe tide table is an hour off since the clocks changed. Fix it, then rebuild the almanac.",
		`acpfs cat whole/commands.jsonl | jq -r 'select(.status == "failed") | [.exitCode, .command] | @tsv' | tail -2`: "1\tgo run ./cmd/berths\n1\tgo test ./tide -run TestSpringForward",
		`acpfs grep --json -m1 -o '.{0,40}refused.{0,40}' | head -20 | jq -r '[.session, .text] | @tsv'`:                "019ce5a7-295b-7de8-89c8-291de3c84817\t  dial tcp 127.0.0.1:5432: connection refused",
	} {
		equal(t, script, sh(t, "/", `acpfs() { command acpfs --demo "$@"; }; `+script), want)
	}
}
