package opencode

import (
	"encoding/json"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"acpfs/internal/store"
	"acpfs/internal/synth"
	"acpfs/internal/testkit/generate"
	"acpfs/internal/testkit/storetest"
)

// openSaved saves some lines, and returns what --store makes of the file.
func openSaved(t *testing.T, lines string) *storetest.Tree {
	name := filepath.Join(t.TempDir(), "saved")
	synth.WriteFile(name, lines)
	return openFile(t, name)
}

type description struct{ ID, Source, Title, Cwd, Project, CreatedAt, ForkOf string }

func describe(t *testing.T, tree *storetest.Tree, dir string) description {
	var d description
	check(t, json.Unmarshal([]byte(tree.Read(dir+"/info.json")), &d))
	return d
}

func TestASavedSessionReadsAsItDoesInItsStore(t *testing.T) {
	dir := t.TempDir()
	check(t, os.CopyFS(dir, os.DirFS(storetest.Sample(t, "opencode"))))
	check(t, os.RemoveAll(filepath.Join(dir, "tool-output"))) // which a saved session lacks
	check(t, filepath.WalkDir(dir, func(name string, _ os.DirEntry, _ error) error {
		return os.Chtimes(name, time.Time{}, time.Unix(1, 0))
	}))
	tree := storetest.Open(t, Kind, dir)
	for _, id := range tree.List("sessions") {
		session := "sessions/" + id
		saved := openSaved(t, tree.Read(session+"/whole/raw.jsonl"))
		if got, want := describe(t, saved, session), describe(t, tree, session); got != want {
			t.Errorf("got %+v, want %+v", got, want)
		}
		pages := tree.List(session + "/pages")
		if got := saved.List(session + "/pages"); !slices.Equal(got, pages) {
			t.Fatalf("%s: the pages are %v, want %v", id, got, pages)
		}
		for _, page := range pages {
			name := path.Join(session, "pages", page)
			if got, want := saved.Read(name), tree.Read(name); got != want {
				t.Errorf("%s is\n%s\nwant\n%s", name, got, want)
			}
		}
	}
}

func TestASavedSubagentsTaskIsFromItsParent(t *testing.T) {
	tree := storetest.Open(t, Kind, storetest.Sample(t, "opencode"))
	agent := tree.Logs("ses_d29ce5112ffeE3TcpJXHgMToYf")[1]
	saved := openSaved(t, tree.Read(agent+"/whole/raw.jsonl"))
	text := saved.Read("sessions/" + path.Base(agent) + "/whole/transcript.md")
	if !strings.Contains(text, "\n## From `parent`") || strings.Contains(text, "\n## User") {
		t.Errorf("got\n%s", text)
	}
}

func TestAGeneratedTitleIsAppendedAndANewOneMovesNoPage(t *testing.T) {
	dir := t.TempDir()
	o := generate.NewOpenCode(synth.New(1), dir)
	defer o.Close()
	const session = "sessions/ses_1"
	setTitle := func(title string) *storetest.Tree {
		o.Exec(`UPDATE session SET title = ?`, title)
		return storetest.Open(t, Kind, dir)
	}
	o.Session("ses_1", "/srv")
	o.Prompt("Build it.")
	o.Bash("make", "built", 0)
	lines := setTitle("New session - 2026").Read(session + "/whole/raw.jsonl")
	if setTitle("Building").Read(session+"/whole/raw.jsonl") != lines {
		t.Error("a title that is generated during the first turn changes the lines")
	}

	o.Answer("Done.")
	lines = setTitle("New session - 2026").Read(session + "/whole/raw.jsonl")
	if !strings.HasPrefix(setTitle("Building").Read(session+"/whole/raw.jsonl"), lines) {
		t.Error("a title that is generated after the first turn is not appended")
	}

	o.Turn(100)
	pages := storetest.Open(t, Kind, dir).List(session + "/pages")
	longest := strings.Repeat(`"`, store.TitleSize)
	renamed := setTitle(longest)
	if got := renamed.List(session + "/pages"); !slices.Equal(got, pages) {
		t.Errorf("the pages are %v, and were %v", got, pages)
	}
	if got := describe(t, openSaved(t, renamed.Read(session+"/whole/raw.jsonl")), session).Title; got != longest {
		t.Errorf("the saved title is %q", got)
	}
}
