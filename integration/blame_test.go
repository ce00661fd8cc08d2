//go:build linux

package integration

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"
)

// editingStore is a Claude Code store in the making. Its results have no details, so each edit is known in part.
type editingStore struct {
	t     *testing.T
	root  string
	logs  map[string]string
	lines int
}

// editingLog is a log of an editingStore. The id of session 1 is 00000001-0000-4000-8000-000000000001.
type editingLog struct {
	*editingStore
	id, cwd, file string
}

func newEditingStore(t *testing.T) *editingStore {
	return &editingStore{t: t, root: t.TempDir(), logs: map[string]string{}}
}

func (s *editingStore) session(number int, cwd, prompt string) editingLog {
	id := fmt.Sprintf("%08d-0000-4000-8000-%012d", number, number)
	l := editingLog{s, id, cwd, "projects/p/" + id + ".jsonl"}
	l.say("user", map[string]any{"type": "text", "text": prompt})
	return l
}

func (l editingLog) agent() editingLog {
	l.file = "projects/p/" + l.id + "/subagents/agent-a1.jsonl"
	l.say("user", map[string]any{"type": "text", "text": "The task of an agent"})
	return l
}

func (l editingLog) say(role string, block map[string]any) {
	l.lines++
	line, err := json.Marshal(map[string]any{
		"type": role, "uuid": fmt.Sprint("u", l.lines), "cwd": l.cwd, "sessionId": l.id,
		"isSidechain": strings.Contains(l.file, "agent-"),
		"timestamp":   time.Date(2026, 5, 1, l.lines, 0, 0, 0, time.UTC),
		"message":     map[string]any{"role": role, "content": []any{block}},
	})
	check(l.t, err)
	l.logs[l.file] += string(line) + "\n"
	write(l.t, filepath.Join(l.root, l.file), l.logs[l.file])
}

func (l editingLog) call(tool string, fails bool, input map[string]any) {
	id := fmt.Sprintf("toolu_%024d", l.lines)
	l.say("assistant", map[string]any{"type": "tool_use", "id": id, "name": tool, "input": input})
	l.say("user", map[string]any{"type": "tool_result", "tool_use_id": id, "content": "done", "is_error": fails})
}

func (l editingLog) writes(path, text string) {
	l.call("Write", false, map[string]any{"file_path": path, "content": text})
}

func (l editingLog) replaces(path, before, after string) {
	l.call("Edit", false, map[string]any{"file_path": path, "old_string": before, "new_string": after})
}

// authors returns the last digit of each line's session, or a dot.
func (s *editingStore) authors(file string) string {
	return sh(s.t, "/", `acpfs blame --store "$1" --json "$2" | jq -j '(.session // ".")[-1:]'`, s.root, file)
}

const (
	firedByOne   = "package kiln\n\nfunc Fire(cone int) error {\n\treturn heatSlowly(cone)\n}\n"
	firedByThree = "package kiln\n\nfunc Fire(cone int) error {\n\tcloseTheDoor(tightly)\n\treturn heatEvenlyFromBothSides(cone, frontBurner, backBurner)\n}\n"
)

// kilnHistory has three sessions change lib/fire.go: in a clone, on Windows, and by an agent in a worktree.
func kilnHistory(t *testing.T) (store *editingStore, clone string) {
	needs(t, "jq")
	store = newEditingStore(t)
	first := store.session(1, "/home/ann/kiln", "Write the firing")
	first.writes("/home/ann/kiln/lib/fire.go", firedByOne)
	first.writes("/home/ann/kiln/.github/check.yml", "run: go test ./...\n")
	second := store.session(2, `D:\src\furnace`, "Heat it | evenly \x1b[31m")
	second.say("assistant", map[string]any{"type": "text", "text": "Two burners will do."})
	second.replaces(`D:\src\furnace\lib\fire.go`, "heatSlowly(cone)", "heatEvenlyFromBothSides(cone, frontBurner, backBurner)")
	second.writes(`D:\src\furnace\lib\burner.go`, "package kiln\n\nconst burners = 2\n")
	third := store.session(3, "/home/ann/kiln/.claude/worktrees/door", "Shut the door first")
	third.agent().replaces("lib/fire.go", "error {\n", "error {\n\tcloseTheDoor(tightly)\n")

	clone = filepath.Join(t.TempDir(), "oven")
	write(t, clone+"/.git/HEAD", "")
	write(t, clone+"/lib/burner.go", "package kiln\n\nconst burners = 2\n")
	write(t, clone+"/.github/check.yml", "run: go test ./...\n")
	write(t, clone+"/lib/fire.go", firedByThree+"// by hand, at the end\n")
	return store, clone
}

func TestBlameCountsEveryCloneAndAgent(t *testing.T) {
	store, clone := kilnHistory(t)
	failed := map[string]any{"file_path": "/home/ann/kiln/lib/fire.go", "new_string": "// by hand, at the end"}
	store.session(4, "/home/ann/kiln", "This fails").call("Edit", true, failed)
	equal(t, "authors", store.authors(clone+"/lib/fire.go"), "111321.")

	check(t, os.RemoveAll(clone+"/.git"))
	equal(t, "authors with no repository", store.authors(clone+"/lib/fire.go"), "111321.")

	check(t, os.Mkdir(filepath.Dir(clone)+"/.git", 0o755))
	equal(t, "authors below an empty .git", store.authors(clone+"/lib/fire.go"), "111321.")
}

func TestBlameGivesACopiedEditToTheOriginal(t *testing.T) {
	store, clone := kilnHistory(t)
	const source, fork = "00000001-0000-4000-8000-000000000001", "00000000-0000-4000-8000-000000000000"
	copied := editingLog{store, fork, "/home/ann/kiln", "projects/p/" + fork + ".jsonl"}
	store.logs[copied.file] = strings.ReplaceAll(store.logs["projects/p/"+source+".jsonl"], source, fork)
	copied.say("user", map[string]any{"type": "text", "text": "Go on from here"})
	equal(t, "authors", store.authors(clone+"/lib/fire.go"), "111321.")
	equal(t, "edits", sh(t, clone, `acpfs log --store "$1" --json lib/fire.go | wc -l`, store.root), "3")
}

func TestBlameGivesAWrappedEditToTheWrapperOnce(t *testing.T) {
	store, clone := kilnHistory(t)
	const wrapper = `{"schema":"acpmux.session.v1","id":"outer9","family":"claude","cwd":"/home/ann/kiln",` +
		`"agentSessionId":"00000001-0000-4000-8000-000000000001"}`
	const call = `{"seq":1,"at":%d,"dir":"in","kind":"tool_call","msg":{"method":"session/update","params":{"update":` +
		`{"sessionUpdate":"tool_call","toolCallId":"toolu_%024d","kind":"edit","status":"completed",` +
		`"content":[{"type":"diff","path":"/home/ann/kiln/lib/fire.go","newText":%q}]}}}}` + "\n"
	mux := t.TempDir()
	write(t, mux+"/sessions/outer9/session.json", wrapper)
	at := time.Date(2026, 5, 1, 2, 0, 0, 0, time.UTC).UnixMilli()
	write(t, mux+"/sessions/outer9/events/000001.ndjson", fmt.Sprintf(call, at, 1, firedByOne))
	const log = `acpfs log --store "$1" --store "$2" --json lib/fire.go | jq -j '.session[-1:]'`
	equal(t, "sessions", sh(t, clone, log, store.root, mux), "329")
}

func TestBlameFollowsAMove(t *testing.T) {
	needs(t, "jq")
	const id = "01a2d523-97c3-7602-85dc-f7936c183ec6"
	root, clone := t.TempDir(), t.TempDir()
	const line = `{"timestamp":"2026-05-01T08:00:0%dZ","type":%q,"payload":%s}` + "\n"
	log := fmt.Sprintf(line, 0, "session_meta", `{"id":"`+id+`","cwd":"/w"}`)
	for i, change := range []string{
		`{"type":"add","content":"the first line of the file\n"}`,
		`{"type":"update","move_path":"/w/new.txt","unified_diff":"@@ -1 +1,2 @@\n the first line of the file\n+more\n"}`,
	} {
		const end = `{"type":"patch_apply_end","call_id":"c%d","success":true,"changes":{"/w/old.txt":%s}}`
		log += fmt.Sprintf(line, i+1, "event_msg", fmt.Sprintf(end, i, change))
	}
	write(t, root+"/sessions/2026/05/01/rollout-2026-05-01T08-00-00-"+id+".jsonl", log)
	write(t, clone+"/new.txt", "the first line of the file\nmore\n")
	equal(t, "seconds", sh(t, clone, `acpfs blame --store "$1" --json new.txt | jq -j '.at[18:19]'`, root), "12")
}

func TestBlameLeavesOutAnUnrelatedProject(t *testing.T) {
	store, clone := kilnHistory(t)
	alike := store.session(5, "/home/bob/bakery", "The same file, among others")
	alike.writes("/home/bob/bakery/lib/fire.go", firedByThree)
	alike.writes("/home/bob/bakery/lib/bread.go", "package bakery\n")
	namesake := store.session(6, "/home/bob/oven", "The same name, and a line in common")
	namesake.writes("/home/bob/oven/lib/fire.go", "package kiln\n\nfunc Roast(chicken Bird) Dinner { return chicken }\n")
	store.session(8, "/home/bob/shop", "One common line").replaces("/home/bob/shop/lib/fire.go", "package x", "package kiln")
	store.session(7, "/home/ann/kiln", "A copy further down").writes("/home/ann/kiln/old/lib/fire.go", firedByThree)
	write(t, clone+"/old/lib/fire.go", firedByThree)
	equal(t, "authors", store.authors(clone+"/lib/fire.go"), "111321.")
}

func TestBlameTellsWhy(t *testing.T) {
	store, clone := kilnHistory(t)
	why := sh(t, clone, `acpfs blame --store "$1" lib/fire.go:5`, store.root)
	contains(t, why, "00000002 2026-05-01 5) \treturn heatEvenly", "Person:  Heat it | evenly", "Agent:   Two burners will do.")
	lacks(t, why, "\x1b")
	page := regexp.MustCompile(`Page: +(.*)`).FindStringSubmatch(why)[1]
	contains(t, sh(t, "/", `acpfs cat --store "$1" "$2"`, store.root, page), "+heatEvenlyFromBothSides(cone, frontBurner, backBurner)")
	contains(t, sh(t, clone, `acpfs blame --store "$1" lib/fire.go:4`, store.root), "Shut the door first", "trajectories/a1/")
	contains(t, sh(t, clone, `acpfs blame --store "$1" lib/fire.go:7-9`, store.root), "No logged edit")

	long := store.session(8, "/home/ann/kiln", strings.Repeat("窯 ", 5000))
	long.say("assistant", map[string]any{"type": "text", "text": strings.Repeat("so ", 5000)})
	long.replaces("/home/ann/kiln/lib/fire.go", "", "// by hand, at the end")
	why = sh(t, clone, `acpfs blame --store "$1" lib/fire.go:7`, store.root)
	contains(t, why, "00000008")
	equal(t, "it fits in 2 KB", len(why) <= 2000, true)
}

func TestBlameAndLogNameWhatIsWrong(t *testing.T) {
	store, clone := kilnHistory(t)
	for arguments, want := range map[string]string{
		"blame gone.go:3":               "gone.go: no such file or directory",
		"log gone.go":                   "gone.go: no such file or directory",
		"blame lib":                     "lib: not a regular file",
		"blame lib/fire.go:8":           "lib/fire.go has no line 8; it has 7",
		"blame lib/fire.go:3-2":         "end before they start",
		"log --since never lib/fire.go": "is not a time",
	} {
		r := try(t, clone, `acpfs --store "$1" `+arguments, store.root)
		contains(t, r.stderr, want)
		equal(t, arguments, fmt.Sprint(r.status, strings.Count(r.stderr, "\n"), len(r.stdout)), "1 1 0")
	}
}

func TestLogAndFilesListEdits(t *testing.T) {
	store, clone := kilnHistory(t)
	log := func(flags string) string {
		const row = ` | jq -j '"\(.session[-1:]) +\(.added) -\(.removed), "'`
		return sh(t, clone, `acpfs log --store "$1" --json lib/fire.go `+flags+row, store.root)
	}
	equal(t, "all", log(""), "3 +1 -0, 2 +1 -1, 1 +5 -0, ")
	equal(t, "one project", log("--project kiln"), "3 +1 -0, 1 +5 -0, ")
	equal(t, "since", log("--since '2026-05-01 06:00'"), "3 +1 -0, 2 +1 -1, ")

	store.session(4, "", "A session with no directory takes no files")
	mnt := mountStores(t, store.root)
	equal(t, "files", sh(t, mnt.dir, `find files -type f | sort | xargs`),
		"files/furnace/lib/burner.go.md files/furnace/lib/fire.go.md files/kiln/.github/check.yml.md files/kiln/lib/fire.go.md")
	contains(t, read(t, mnt.path("files/furnace/lib/fire.go.md")), `| 00000002 | Heat it \| evenly`)
	equal(t, "log", sh(t, clone, `acpfs log --store "$1" --project kiln lib/fire.go`, store.root)+"\n",
		read(t, mnt.path("files/kiln/lib/fire.go.md")))
	contains(t, read(t, mnt.path(".ignore")), "files/\n")

	store.session(9, "/home/ann/kiln", "One more").writes("/home/ann/kiln/new.go", "package kiln\n")
	within(t, 2*time.Second, "a new file shows", func() bool { return exists(mnt.path("files/kiln/new.go.md")) })
}

func TestFilesLeadToDiffsInEveryKindOfStore(t *testing.T) {
	row := regexp.MustCompile("\\| \\+[1-9]\\d* -\\d+ \\| `(.*)` \\|")
	for _, kind := range []string{"acpmux", "claude", "codex", "copilot", "cursor", "gemini", "opencode", "opencode2", "pi"} {
		t.Run(kind, func(t *testing.T) {
			mnt := mountStores(t, "testdata/stores/"+kind)
			rows := 0
			check(t, filepath.WalkDir(mnt.path("files"), func(name string, entry fs.DirEntry, err error) error {
				if err != nil || entry.IsDir() {
					return err
				}
				for _, match := range row.FindAllStringSubmatch(read(t, name), -1) {
					contains(t, read(t, mnt.path(match[1])), "```")
					rows++
				}
				return nil
			}))
			equal(t, "some edit has added lines", rows > 0, true)
		})
	}
}
