package opencode

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"acpfs/internal/store"
	"acpfs/internal/synth"
	"acpfs/internal/testkit/storetest"
	"acpfs/safeopen"
)

// recognised returns nil for a file that is not OpenCode's.
func recognised(t *testing.T, name string) *store.LoneFile {
	file, err := store.ReadLoneFile(name)
	check(t, err)
	_, file, err = store.RecogniseFile([]store.Kind{Kind}, file)
	check(t, err)
	return file
}

// openFile returns what --store makes of a file.
func openFile(t *testing.T, name string) *storetest.Tree {
	file := recognised(t, name)
	if file == nil {
		t.Fatalf("%s is not recognised", name)
	}
	open := func(_ safeopen.Root, engine *store.Engine) store.Store { return Kind.OpenFile(file, engine) }
	return storetest.Open(t, store.Kind{Name: Kind.Name, OpenStore: open}, name)
}

func copyOfSample(t *testing.T, name string) string {
	dir := t.TempDir()
	check(t, os.CopyFS(dir, os.DirFS(storetest.Sample(t, name))))
	return dir
}

func TestADatabaseOfAnyNameIsReadWithItsWALAndNothingElse(t *testing.T) {
	dir := copyOfSample(t, "opencode")
	for _, suffix := range []string{"", "-wal"} {
		check(t, os.Rename(filepath.Join(dir, "opencode.db"+suffix), filepath.Join(dir, "backup"+suffix)))
	}
	tree := openFile(t, filepath.Join(dir, "backup"))
	checkCounts(t, ofEachSession(tree, "whole/transcript.md"), map[string]int{
		"Watch the assets.":   1, // in the WAL
		"order 00001 shipped": 0, // in tool-output/
	})
	checkCounts(t, ofEachSession(tree, "info.json"), map[string]int{`"sourcePaths": [`: 0})
}

func TestADatabaseOfRelease2HasItsStoresSessionsAndAgents(t *testing.T) {
	dir := storetest.Sample(t, "opencode2")
	tree, whole := openFile(t, filepath.Join(dir, "opencode.db")), storetest.Open(t, Kind, dir)
	for _, id := range whole.List("sessions") {
		if got, want := tree.Logs(id), whole.Logs(id); !slices.Equal(got, want) {
			t.Errorf("the logs are %v, want %v", got, want)
		}
	}
}

func TestAnExportIsASession(t *testing.T) {
	data, err := os.ReadFile("testdata/cases/export.json")
	check(t, err)
	document := string(data)
	for form, text := range map[string]string{
		"as printed":     document,
		"on one line":    strings.ReplaceAll(document, "\n", "") + "\n",
		"with a preface": "Exporting session: ses_kiln\n" + document,
		"cut short":      document[:strings.LastIndexByte(document, ']')] + `, {"info": {"id`,
	} {
		t.Run(form, func(t *testing.T) {
			name := filepath.Join(t.TempDir(), "export")
			synth.WriteFile(name, text)
			tree := openFile(t, name)
			counts := map[string]int{"Title: Glazes": 1, "`/src/kiln`": 1, "\n## User": 1, "Fire the kiln.": 1, "damaged": 0}
			if form == "cut short" {
				counts["damaged"] = 1
			}
			checkCounts(t, tree.Read("sessions/ses_kiln/whole/chat.md"), counts)
		})
	}
}

func TestOtherDocumentsAndDatabasesAreNotRecognised(t *testing.T) {
	dir := copyOfSample(t, "opencode2")
	change(t, dir, `DROP TABLE part; DROP TABLE session_message`)
	synth.WriteFile(filepath.Join(dir, "api.json"), "{\n\"info\": {\"id\": \"shop\"},\n\"messages\": []\n}\n")
	for _, name := range []string{"opencode.db", "api.json"} {
		if recognised(t, filepath.Join(dir, name)) != nil {
			t.Errorf("%s is taken for OpenCode's", name)
		}
	}
}
