package changes_test

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"acpfs/internal/linediff"
	"acpfs/internal/store"
	"acpfs/internal/store/acpmux"
	"acpfs/internal/store/claude"
	"acpfs/internal/store/codex"
	"acpfs/internal/store/storetest"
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

// checkApplies checks that git turns before into after.
func checkApplies(t *testing.T, patch string, before, after files) {
	t.Helper()
	dir := write(t, before)
	git := exec.Command("git", "apply", "--allow-empty")
	git.Dir = dir
	git.Env = []string{"GIT_CONFIG_NOSYSTEM=1", "GIT_CEILING_DIRECTORIES=" + filepath.Dir(dir)}
	git.Stdin = strings.NewReader(patch)
	if out, err := git.CombinedOutput(); err != nil {
		t.Fatalf("%v: %.500s\n%.3000s", err, out, patch)
	}
	got := files{}
	must(t, filepath.WalkDir(dir, func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		text, err := os.ReadFile(name)
		got[strings.TrimPrefix(name, dir+"/")] = string(text)
		return err
	}))
	if !maps.Equal(got, after) {
		t.Fatalf("got %.200q\nwant %.200q\n%.3000s", got, after, patch)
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
	for _, comment := range strings.Split(patch, "\n# Left out: edit of ")[1:] {
		name, _, _ := strings.Cut(comment, " (")
		omitted = append(omitted, name)
	}
	want := []string{"/work/other", "/w/.git/config", `"part\012--- a/tabs"`, "unanswered"}
	if !slices.Equal(omitted, want) {
		t.Errorf("left out %q, want %q", omitted, want)
	}
}

func randomText(random *rand.Rand, from string) string {
	words := []string{"a\n", "\tb\n", "c\r\n", "\n", "-- a/x\n", "@@ -1 +1 @@\n", "\\ é\n", "end"}
	lines := slices.Collect(strings.Lines(from))
	for range random.IntN(4) + 30*random.IntN(2)/(len(lines)+1) {
		at := random.IntN(len(lines) + 1)
		lines = slices.Replace(lines, at, min(at+random.IntN(2), len(lines)), words[random.IntN(len(words))])
	}
	return strings.Join(lines, "")
}

// randomChange changes one of the files, and returns what Codex logs of it.
func randomChange(random *rand.Rand, all files, name, unusedName string) object {
	old, exists := all[name]
	text := randomText(random, old)
	all[name] = text
	change := object{"type": "update", "unified_diff": linediff.Hunks(old, text)}
	switch choice := random.IntN(6); {
	case !exists:
		return object{"type": "add", "content": text}
	case choice == 0:
		delete(all, name)
		return object{"type": "delete", "content": old}
	case choice == 1:
		delete(all, name)
		all[unusedName] = text
		change["move_path"] = "/w/" + unusedName
	}
	return change
}

func TestRandomEditsApply(t *testing.T) {
	for seed := range uint64(150) {
		random := rand.New(rand.NewPCG(seed, 0))
		names := []string{"plain", "dir/with space", `q"uo\te`, "new\nline\t", "naïve"}
		before := files{}
		for _, name := range names[seed%3:][:3] {
			before[name] = randomText(random, "")
		}
		now := maps.Clone(before)
		l := logs{files: files{}}
		l.add(codexLog, object{"type": "session_meta", "payload": object{"id": sessionID, "cwd": "/w"}})
		for i := range 15 {
			name := names[random.IntN(len(names))]
			next := maps.Clone(now)
			unusedName := fmt.Sprint("moved ", i)
			change := randomChange(random, next, name, unusedName)
			if change["move_path"] != nil {
				names = append(names, unusedName)
			}
			succeeds := random.IntN(5) > 0
			if succeeds {
				now = next
			}
			l.add(codexLog, object{"type": "event_msg", "payload": object{
				"type": "patch_apply_end", "call_id": fmt.Sprint("call_", i), "success": succeeds,
				"changes": object{"/w/" + name: change},
			}})
		}
		checkApplies(t, l.patch(t, codex.Kind), before, now)
	}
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
		tree := storetest.Open(t, sample.kind, "../../integration/testdata/stores/"+sample.kind.Name)
		checkApplies(t, tree.Read("sessions/"+sample.id+"/whole/changes.diff"), before, after)
	}
}
