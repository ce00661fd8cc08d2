package onefile_test

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"acpfs/internal/base/cache"
	"acpfs/internal/base/jsonv"
	"acpfs/internal/event"
	"acpfs/internal/log/decode"
	"acpfs/internal/log/ndjson"
	"acpfs/internal/log/transcript"
	"acpfs/internal/store"
	"acpfs/internal/store/onefile"
	"acpfs/internal/testkit/storetest"
	"acpfs/safeopen"
)

// notes is a whole kind of store, whose sessions are text files with a prompt on each line.
var notes = store.Kind{Name: "notes", Open: layout.Open}

var layout = onefile.Layout{
	Sessions: func(root safeopen.Root, _ func()) ([]onefile.File, error) {
		entries, err := root.ReadDir(".")
		var files []onefile.File
		for _, entry := range entries {
			storage := ndjson.Converted(ndjson.File{Root: root, Name: entry.Name}, toJSON{})
			files = append(files, onefile.File{ID: entry.Name, Storage: storage})
		}
		return files, err
	},
	Format: func(safeopen.Root, onefile.File) decode.Format {
		return decode.Format{IsRecord: jsonv.Value.IsObject, Decode: func(r *decode.Record, _ decode.Context) {
			r.Add(event.Event{Kind: event.Prompt, Text: r.Line.Get("text").Text()})
		}}
	},
}

type toJSON struct{}

func (toJSON) Convert(w io.Writer, file *safeopen.File) error {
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

func TestAllAreListedOnlyOnceASecondIDIsWanted(t *testing.T) {
	dir := t.TempDir()
	save(t, dir, "Plant the beans.\n")
	listings := 0
	counted := layout
	counted.Sessions = func(root safeopen.Root, progress func()) ([]onefile.File, error) {
		listings++
		return layout.Sessions(root, progress)
	}
	counted.Matching = func(root safeopen.Root, _ string, progress func()) ([]onefile.File, error) {
		return layout.Sessions(root, progress)
	}
	opened := counted.Open(safeopen.Root(dir), nil)

	first, err := opened.Find("diary", func() {})
	if err != nil || len(first) != 1 || !first[0].Exists() || listings != 0 {
		t.Fatalf("the first id: %v, %v, after %d listings", first, err, listings)
	}
	second, err := opened.Find("ledger", func() {})
	if err != nil || len(second) != 0 || listings != 1 {
		t.Fatalf("a second id: %v, %v, after %d listings", second, err, listings)
	}
	all, err := opened.List(func() {})
	if err != nil || len(all) != 1 || all[0] != first[0] {
		t.Errorf("the listing is %v, %v; want the session that was found", all, err)
	}
}
