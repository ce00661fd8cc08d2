package changes_test

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"acpfs/internal/store"
	"acpfs/internal/store/acpmux"
	"acpfs/internal/store/claude"
	"acpfs/internal/store/codex"
	"acpfs/internal/testkit/storetest"
)

type (
	files  = map[string]string
	object = map[string]any
)

const sessionID = "01a2d523-97c3-7602-85dc-f7936c183ec6"

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func write(t *testing.T, all files) (dir string) {
	dir = t.TempDir()
	for name, text := range all {
		must(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o755))
		must(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o644))
	}
	return dir
}

func git(dir, input string, args ...string) error {
	command := exec.Command("git", args...)
	command.Dir = dir
	command.Env = []string{"GIT_CONFIG_NOSYSTEM=1", "GIT_CEILING_DIRECTORIES=" + filepath.Dir(dir)}
	command.Stdin = strings.NewReader(input)
	if out, err := command.CombinedOutput(); err != nil {
		return fmt.Errorf("%w: %.500s\n%.3000s", err, out, input)
	}
	return nil
}

// apply returns what git makes of some files with a patch.
func apply(t *testing.T, patch string, before files) (files, error) {
	dir := write(t, before)
	if err := git(dir, patch, "apply", "--allow-empty"); err != nil {
		return nil, err
	}
	after := files{}
	must(t, filepath.WalkDir(dir, func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		text, err := os.ReadFile(name)
		after[strings.TrimPrefix(name, dir+"/")] = string(text)
		return err
	}))
	return after, nil
}

// checkApplies checks that git turns before into after, with one entry for each file.
func checkApplies(t *testing.T, patch string, before, after files) {
	t.Helper()
	got, err := apply(t, patch, before)
	must(t, err)
	if !maps.Equal(got, after) {
		t.Fatalf("got %.200q\nwant %.200q\n%.3000s", got, after, patch)
	}
	seen := map[string]bool{}
	for line := range strings.Lines(patch) {
		if strings.HasPrefix(line, "diff --git ") && seen[line] {
			t.Fatalf("%q is twice in\n%.3000s", line, patch)
		}
		seen[line] = true
	}
}

// logs is a store in the making, with one clock.
type logs struct {
	files files
	lines int
}

func (l *logs) add(name string, line object) {
	l.lines++
	line["timestamp"] = time.Unix(1_800_000_000+int64(l.lines), 0).UTC().Format(time.RFC3339)
	text, _ := json.Marshal(line)
	l.files[name] += string(text) + "\n"
}

func (l *logs) patch(t *testing.T, kind store.Kind) string {
	return storetest.Open(t, kind, write(t, l.files)).Read("sessions/" + sessionID + "/whole/changes.diff")
}

const (
	claudeLog = "projects/-w/" + sessionID + ".jsonl"
	agentLog  = "projects/-w/" + sessionID + "/subagents/agent-a1.jsonl"
	codexLog  = "sessions/2027/01/15/rollout-2027-01-15T08-00-00-" + sessionID + ".jsonl"
)

// call logs a call of Claude's, and its result if there is one.
func (l *logs) call(log, tool string, input, result, details object) {
	id := fmt.Sprint("toolu_", l.lines)
	say := func(role string, block, details object) {
		l.add(log, object{
			"type": role, "uuid": fmt.Sprint("u", l.lines), "cwd": "/w", "sessionId": sessionID,
			"isSidechain": log == agentLog, "toolUseResult": details,
			"message": object{"role": role, "content": []object{block}},
		})
	}
	say("assistant", object{"type": "tool_use", "id": id, "name": tool, "input": input}, nil)
	if result != nil {
		result["type"] = "tool_result"
		result["tool_use_id"] = id
		say("user", result, details)
	}
}

func (l *logs) edit(log, path string, original any, oldText, newText string) {
	input := object{"file_path": path, "old_string": oldText, "new_string": newText}
	l.call(log, "Edit", input, object{"content": "ok"}, object{
		"filePath": path, "originalFile": original, "oldString": oldText, "newString": newText,
		"replaceAll": true, "structuredPatch": []object{},
	})
}

func TestClaude(t *testing.T) {
	long := strings.Repeat("a line of a long file\n", 300_000)
	before := files{"tabs": "\tx\n\ty\n\tx", "crlf": "a\r\nb\r\n", "long": long + "end\n", "over": "old\n"}
	l := logs{files: files{}}
	l.edit(claudeLog, "/w/tabs", before["tabs"], "x", "z")
	failed := object{"file_path": "/w/failed", "old_string": "y", "new_string": "no"}
	l.call(claudeLog, "Edit", failed, object{"content": "not found", "is_error": true}, nil)
	l.edit(agentLog, "/w/tabs", "\tz\n\ty\n\tz", "y", "agent")
	l.edit(claudeLog, "/w/tabs", "\tz\n\tagent\n\tz", "agent", "last")
	l.edit(claudeLog, "/w/crlf", before["crlf"], "b", "c")
	l.edit(claudeLog, "/w/long", before["long"], "end", "END")
	l.edit(claudeLog, "/work/other", "a\n", "a", "b")
	l.edit(claudeLog, "/w/.git/config", "a\n", "a", "b")
	l.edit(claudeLog, "/w/part\n--- a/tabs", nil, "a", "b")
	l.call(claudeLog, "Write", object{"file_path": "/w/over", "content": "new"}, object{"content": "ok"}, object{
		"type": "update", "filePath": "/w/over", "originalFile": "old\n", "content": "new", "structuredPatch": []object{},
	})
	created := object{"content": "File created successfully at: /w/made"}
	l.call(agentLog, "Write", object{"file_path": "/w/made", "content": "+++ b/x\n"}, created, nil)
	l.call(claudeLog, "Write", object{"file_path": "/w/unanswered", "content": "x"}, nil, nil)

	patch := l.patch(t, claude.Kind)
	checkApplies(t, patch, before, files{
		"tabs": "\tz\n\tlast\n\tz", "crlf": "a\r\nc\r\n", "long": long + "END\n", "over": "new", "made": "+++ b/x\n",
	})
	var omitted []string
	for _, comment := range strings.Split(patch, "# Left out: edit of ")[1:] {
		name, _, _ := strings.Cut(comment, " (")
		omitted = append(omitted, name)
	}
	want := []string{"/work/other", "/w/.git/config", `"part\012--- a/tabs"`, "unanswered"}
	if !slices.Equal(omitted, want) {
		t.Errorf("left out %q, want %q", omitted, want)
	}
}

// numbered returns the lines "line 1" to "line 40", after some replacements.
func numbered(oldAndNew ...string) string {
	var text strings.Builder
	for n := 1; n <= 40; n++ {
		fmt.Fprintf(&text, "line %d\n", n)
	}
	return strings.NewReplacer(oldAndNew...).Replace(text.String())
}

func TestNetChange(t *testing.T) {
	first := numbered()
	edited := numbered("line 20\n", "f(a,b)\n")
	firstEdit := loggedEdit{name: "a", before: first, after: edited}
	reformatted := numbered("line 20\n", "f(\na, b)\n")
	for name, c := range map[string]struct {
		edits         []loggedEdit
		before, after files
		comment       string
	}{
		"a move onto a deleted file's name": {
			edits: []loggedEdit{
				{name: "a2", after: "new\n", creates: true},
				{name: "a", before: "old\n", deletes: true},
				{name: "a2", before: "new\n", after: "newer\n", movedTo: "a"},
			},
			before: files{"a": "old\n"}, after: files{"a": "newer\n"},
		},
		"a swap": {
			edits: []loggedEdit{
				{name: "a", before: "1\n", after: "11\n", movedTo: "t"},
				{name: "b", before: "2\n", after: "22\n", movedTo: "a"},
				{name: "t", before: "11\n", after: "111\n", movedTo: "b"},
			},
			before: files{"a": "1\n", "b": "2\n"}, after: files{"a": "22\n", "b": "111\n"},
		},
		"an edit that is undone": {
			edits:  []loggedEdit{firstEdit, {name: "a", before: edited, after: first}},
			before: files{"a": first}, after: files{"a": first},
		},
		"a formatter's change that the next hunk shows": {
			edits:  []loggedEdit{firstEdit, {name: "a", before: reformatted, after: numbered("line 20\n", "g(\na, b)\n")}},
			before: files{"a": first}, after: files{"a": numbered("line 20\n", "g(\na, b)\n")},
			comment: "# Changed between edits: a (",
		},
		"a hunk that contradicts every known line": {
			edits:  []loggedEdit{firstEdit, {name: "a", before: strings.ToUpper(first), after: strings.ToUpper(edited)}},
			before: files{"a": first}, after: files{"a": edited},
			comment: "# Left out: edit of a (",
		},
		"a hunk that repeats a written line elsewhere": {
			edits: []loggedEdit{
				{name: "a", before: numbered() + edited, after: edited + edited},
				{name: "a", before: edited + edited, after: edited + first},
			},
			before: files{"a": first + edited}, after: files{"a": edited + first},
			comment: "# Perhaps changed between edits: a (",
		},
		"a deletion that contradicts an earlier hunk": {
			edits:  []loggedEdit{firstEdit, {name: "a", before: reformatted, deletes: true}},
			before: files{"a": first}, after: files{"a": first},
			comment: "# Left out: deletion of a (",
		},
		"a new file in place of one that is known in part": {
			edits:  []loggedEdit{firstEdit, {name: "a", after: "new\n", creates: true}},
			before: files{"a": first}, after: files{"a": first},
			comment: "# Left out: all edits of a (",
		},
		"a move onto a file that is known in part": {
			edits:  []loggedEdit{firstEdit, {name: "b", before: "1\n", after: "1\n", movedTo: "a"}},
			before: files{"a": first, "b": "1\n"}, after: files{"a": first, "b": "1\n"},
			comment: "# Left out: all edits of a (",
		},
	} {
		t.Run(name, func(t *testing.T) {
			patch := codexPatch(t, c.edits)
			checkApplies(t, patch, c.before, c.after)
			if !strings.Contains(patch, c.comment) || hasComments(patch) != (c.comment != "") {
				t.Errorf("want the comment %q in\n%s", c.comment, patch)
			}
		})
	}
}

func hasComments(patch string) bool { return strings.HasPrefix(patch, "# ") }

func TestEditsThatAnAgentInheritsCountOnce(t *testing.T) {
	l := logs{files: files{}}
	l.edit(claudeLog, "/w/a", "one\n", "one", "two")
	l.edit(claudeLog, "/w/a", "two\n", "two", "three")
	for _, inherited := range strings.SplitN(l.files[claudeLog], "\n", 3)[:2] {
		var line object
		must(t, json.Unmarshal([]byte(inherited), &line))
		line["isSidechain"] = true
		l.add(agentLog, line) // with a later time
	}
	l.edit(agentLog, "/w/b", "x\n", "x", "y")
	patch := l.patch(t, claude.Kind)
	checkApplies(t, patch, files{"a": "one\n", "b": "x\n"}, files{"a": "three\n", "b": "y\n"})
}

func TestThreeWayMerge(t *testing.T) {
	l := logs{files: files{}}
	l.edit(claudeLog, "/w/a", numbered(), "line 20", "agent")
	patch := l.patch(t, claude.Kind)
	dir := write(t, files{"a": numbered()})
	must(t, git(dir, "", "init"))
	must(t, git(dir, "", "add", "a"))
	must(t, os.WriteFile(filepath.Join(dir, "a"), []byte(numbered("line 22", "person")), 0o644))
	must(t, git(dir, "", "add", "a"))
	if git(dir, patch, "apply", "--check") == nil {
		t.Fatal("the patch applies with no merge")
	}
	must(t, git(dir, patch, "apply", "--3way"))
	got, err := os.ReadFile(filepath.Join(dir, "a"))
	must(t, err)
	if string(got) != numbered("line 20", "agent", "line 22", "person") {
		t.Errorf("got %s", got)
	}
}

func TestAPatchTooLongToHold(t *testing.T) {
	long := strings.Repeat(strings.Repeat("long ", 200)+"\n", 5000)
	patch := codexPatch(t, []loggedEdit{
		{name: "a", after: long, creates: true},
		{name: "a", before: long, after: long + "end\n"},
	})
	checkApplies(t, patch, files{}, files{"a": long + "end\n"})
}

func TestRealClients(t *testing.T) {
	const cart = "def total(items):\n    return sum(i.price for i in items)"
	var prices strings.Builder
	for n := 1; n <= 300; n++ {
		rate := "'net'"
		if n == 12 || n == 288 {
			rate = "OLD_VAT"
		}
		fmt.Fprintf(&prices, "PRICE_%03d = cents(%d, %s)\n", n, 100+7*n, rate)
	}
	before := files{"cart.py": cart + "\n", "prices.py": prices.String()}
	newPrices := strings.ReplaceAll(prices.String(), "OLD_VAT", "NEW_VAT")
	mux := acpmux.Kind(acpmux.Claude{})
	for _, sample := range []struct {
		kind  store.Kind
		id    string
		after files
	}{
		{claude.Kind, "c1a0de00-0000-4000-8000-000000000001", files{
			"cart.py": cart + " * 1.2\n", "test_cart.py": "from cart import total\nassert total([]) == 0\n",
		}},
		{codex.Kind, sessionID, files{"cart.py": cart + " * 1.2\n", "test_cart.py": "from cart import total\n"}},
		{mux, "019b0000-0000-7000-8000-000000000002", files{
			"prices.py": newPrices, "NOTES.md": "# Notes\n\nThe rate is 21 % from May.\n",
		}},
		{mux, "019b0000-0000-7000-8000-000000000003", files{"prices.py": newPrices}}, // its Write failed
	} {
		after := maps.Clone(before)
		maps.Copy(after, sample.after)
		tree := storetest.Open(t, sample.kind, "../../../integration/testdata/stores/"+sample.kind.Name)
		checkApplies(t, tree.Read("sessions/"+sample.id+"/whole/changes.diff"), before, after)
	}
}
