package store_test

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"acpfs/internal/base/cache"
	"acpfs/internal/base/jsonv"
	"acpfs/internal/event"
	"acpfs/internal/log/transcript"
	"acpfs/internal/store"
	"acpfs/internal/synth"
	"acpfs/internal/testkit/storetest"
	"acpfs/safeopen"
)

// notes is a whole kind of store, whose sessions are text files with a prompt on each line.
var notes = store.Kind{
	Name: "notes",
	Logs: store.Logs{Sessions: []store.Pattern{{Path: "{id}", Convert: toJSON}}},
	Format: func(store.File) store.Format {
		return store.Format{IsRecord: jsonv.Value.IsObject, Decode: func(r *store.Record, _ store.Context) {
			r.Add(event.Event{Kind: event.Prompt, Text: r.Line.Get("text").Text()})
		}}
	},
}

func toJSON(w io.Writer, file *safeopen.File) error {
	text, err := file.ReadAll(store.SidecarLimit)
	for line := range strings.Lines(text) {
		fmt.Fprintf(w, `{"text":"%s"}`+"\n", jsonv.Escape(strings.TrimSpace(line)))
	}
	return err
}

func save(t *testing.T, dir, text string) {
	if err := os.WriteFile(filepath.Join(dir, "diary"), []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
}

func TestAStoreOfDocumentsHasTheWholeTree(t *testing.T) {
	dir := t.TempDir()
	save(t, dir, "Plant the beans.\nWater them.\n")
	tree := storetest.Open(t, notes, dir)
	for path, want := range map[string]string{
		"index/sessions.tsv":                   "notes\tdiary\t\tPlant the beans.\n",
		"sessions/diary/latest.md":             "## User\n\nPlant the beans.\n\n## User\n\nWater them.\n",
		"sessions/diary/events/latest.jsonl":   `"msg":{"text":"Water them."}`,
		"sessions/diary/trajectories/index.md": "none",
		"sessions/diary/processes/ps.txt":      "COMMAND\n",
	} {
		if got := tree.Read(path); !strings.Contains(got, want) {
			t.Errorf("%s lacks %q:\n%s", path, want, got)
		}
	}
}

func TestADocumentThatGainsLinesIsTheSameLog(t *testing.T) {
	dir := t.TempDir()
	save(t, dir, "one\n")
	sessions, _ := notes.Open(safeopen.Root(dir), transcript.NewEngine(transcript.DefaultBudgets)).List(func() {})
	after := func(text string) *transcript.Transcript {
		save(t, dir, text)
		time.Sleep(cache.Lifetime + time.Millisecond)
		log, err := sessions[0].Transcript()
		if err == nil {
			err = log.Check()
		}
		if err != nil {
			t.Fatal(err)
		}
		return log
	}
	first := after("one\n")
	if longer := after("one\ntwo\n"); longer.Epoch() != first.Epoch() || longer.Version() == first.Version() {
		t.Error("new lines at the end were not taken for an append")
	}
	if edited := after("won\ntwo\nthree\n"); edited.Epoch() == first.Epoch() {
		t.Error("a changed line was not taken for a rewrite")
	}
	var old string
	for block, err := range first.Blocks(first.All()) {
		if errors.Is(err, transcript.ErrStale) {
			return // as good as the old lines
		}
		if err != nil {
			t.Fatal(err)
		}
		old += strings.Clone(block.Text)
	}
	if !strings.Contains(old, "one") || strings.Contains(old, "three") {
		t.Errorf("the old transcript reads %q", old)
	}
}

// chats is a kind with a header, two generations of logs, and agents.
var chats = store.Kind{
	Name: "chats",
	Logs: store.Logs{
		Sessions: []store.Pattern{
			{Path: "projects/*/logs/{id}/log.jsonl"},
			{Path: "projects/*/logs/*_{id}.jsonl", IsOlder: true},
		},
		Agents:   "{id}/agents/*.jsonl",
		Sidecars: []string{"{id}/title.txt"},
	},
	Header: store.Header{
		Is: func(line jsonv.Value) bool { return line.Get("start").IsSet() },
		ID: "start.id", Cwd: "start.cwd", Branch: "start.branch", Time: "at",
	},
	Format: notes.Format,
	Linked: "projects/*",
}

const chatLog = `{"start":{"id":"logged","cwd":"/shop","branch":"main"},"at":"2026-01-02T03:04:05Z"}
{"text":"Hello."}
`

func storeWith(t testing.TB, names ...string) string {
	dir := t.TempDir()
	for _, name := range names {
		synth.WriteFile(filepath.Join(dir, name), chatLog)
	}
	return dir
}

func open(kind store.Kind, dir string) store.Store {
	return kind.Open(safeopen.Root(dir), transcript.NewEngine(transcript.DefaultBudgets))
}

// sources returns each session's id and SourcePaths, below dir.
func sources(t *testing.T, kind store.Kind, dir string) []string {
	sessions, err := open(kind, dir).List(func() {})
	if err != nil {
		t.Fatal(err)
	}
	var lines []string
	for _, session := range sessions {
		line := session.ID + ": " + strings.Join(session.SourcePaths(), " ")
		lines = append(lines, strings.ReplaceAll(line, dir+"/projects/", ""))
	}
	return lines
}

func TestLogsAreListedByTheirPatterns(t *testing.T) {
	dir := storeWith(t,
		"projects/p/logs/a/log.jsonl", "projects/p/logs/a/title.txt", "projects/p/logs/a/agents/x.jsonl",
		"projects/p/logs/1_a.jsonl", "projects/p/logs/2_b_c.jsonl", "projects/p/logs/no-id.jsonl",
		"projects/p/logs/gone/agents/y.jsonl", "projects/q/logs/3_a.jsonl", "elsewhere/logs/4_d.jsonl")
	if err := os.Symlink("../elsewhere", filepath.Join(dir, "projects/r")); err != nil {
		t.Fatal(err)
	}
	want := []string{
		"b_c: p/logs/2_b_c.jsonl",
		"a: p/logs/a/log.jsonl p/logs/a/title.txt p/logs/a/agents/x.jsonl",
		"a: q/logs/3_a.jsonl",
		"d: r/logs/4_d.jsonl",
	}
	if got := sources(t, chats, dir); !slices.Equal(got, want) {
		t.Errorf("got %q\nwant %q", got, want)
	}

	strict := chats
	strict.Linked = ""
	strict.Logs.KeepsOrphans = true
	want = []string{want[0], want[1], "y: p/logs/gone/agents/y.jsonl", want[2]}
	if got := sources(t, strict, dir); !slices.Equal(got, want) {
		t.Errorf("with orphans and no links, got %q\nwant %q", got, want)
	}
}

func TestADirectoryIsRecognisedByWhereItsLogsWouldLie(t *testing.T) {
	for name, want := range map[string]bool{"projects/p/logs/x": true, "projects/p/logs": false, "projects/logs/x": false} {
		if got := chats.Recognises(safeopen.Root(storeWith(t, name))); got != want {
			t.Errorf("a directory with %s: %v", name, got)
		}
	}
}

func TestTheHeaderDescribesASessionAndNamesALoneFile(t *testing.T) {
	dir := storeWith(t, "projects/p/logs/1_a.jsonl")
	file, err := store.ReadLoneFile(filepath.Join(dir, "projects/p/logs/1_a.jsonl"))
	if err != nil || !chats.RecognisesFile(file) || notes.RecognisesFile(file) {
		t.Fatalf("the file is not recognised by its own kind alone: %v", err)
	}
	alone := chats.OpenFile(file, transcript.NewEngine(transcript.DefaultBudgets))
	for id, opened := range map[string]store.Store{"a": open(chats, dir), "logged": alone} {
		found, err := opened.Find(id, func() {})
		if err != nil || len(found) != 1 {
			t.Fatalf("%s: %v, %v", id, found, err)
		}
		info, err := found[0].Info()
		if err != nil || info.Cwd != "/shop" || info.Branch != "main" || info.UpdatedAt != event.ParseTime("2026-01-02T03:04:05Z") {
			t.Errorf("%s: %+v, %v", id, info, err)
		}
	}
}

func storeOfMany(t testing.TB, count int) string {
	var names []string
	for i := range count {
		names = append(names, fmt.Sprintf("projects/p/logs/id%03d/log.jsonl", i))
	}
	return storeWith(t, names...)
}

func TestAllAreListedOnlyOnceASecondIDIsWanted(t *testing.T) {
	const count = 20
	opened := open(chats, storeOfMany(t, count))
	var reads atomic.Int64
	progress := func() { reads.Add(1) }

	first, err := opened.Find("id000", progress)
	if err != nil || len(first) != 1 || !first[0].Exists() || reads.Load() >= count {
		t.Fatalf("the first id: %v, %v, after %d reads", first, err, reads.Load())
	}
	second, err := opened.Find("ledger", progress)
	if err != nil || len(second) != 0 || reads.Load() < count {
		t.Fatalf("a second id: %v, %v, after %d reads", second, err, reads.Load())
	}
	all, err := opened.List(progress)
	if err != nil || len(all) != count || all[0] != first[0] {
		t.Errorf("the listing is %v, %v; want the session that was found", all, err)
	}
}

func TestOnlyALogThatNamesAParentHasTheOthersAsked(t *testing.T) {
	const count = 20
	dir := storeOfMany(t, count)
	parents := map[string]string{"id001": "id000", "id002": "deleted"}
	for id, want := range map[string]struct {
		sessions   int
		asksOthers bool
	}{"id000": {1, false}, "id001": {0, true}, "id002": {1, true}} {
		asksOthers := false
		kind := chats
		kind.Logs.ParentOf = func(file store.File) string {
			asksOthers = asksOthers || file.ID != id
			return parents[file.ID]
		}
		found, err := open(kind, dir).Find(id, func() {})
		if err != nil || len(found) != want.sessions || asksOthers != want.asksOthers {
			t.Errorf("%s: %d sessions, %v, others asked: %t; want %+v", id, len(found), err, asksOthers, want)
		}
	}
}

// BenchmarkFind shows why a store notes its demand. With a listing of all for the first id, "one" would
// cost as much as "each". With none for the others, "each" would read the directory 500 times.
func BenchmarkFind(b *testing.B) {
	const count = 500
	dir := storeOfMany(b, count)
	for name, wanted := range map[string]int{"one": 1, "each": count} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				opened := chats.Open(safeopen.Root(dir), nil)
				for i := range wanted {
					if found, err := opened.Find(fmt.Sprintf("id%03d", i), func() {}); len(found) != 1 {
						b.Fatal(found, err)
					}
				}
			}
		})
	}
}
