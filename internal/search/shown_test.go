package search_test

import (
	"path/filepath"
	"testing"

	"acpfs/internal/catalog"
	"acpfs/internal/log/transcript"
	"acpfs/internal/search"
	"acpfs/internal/store/claude"
	"acpfs/internal/testkit/searchtest"
	"acpfs/internal/testkit/storetest"
	"acpfs/pages"
	"acpfs/safeopen"
)

func sampleStore(t *testing.T, name string) string {
	dir, err := filepath.Abs(filepath.Join("testdata", name))
	if err != nil {
		t.Fatal(err)
	}
	return dir
}

// The log has "hook_non_blocking_error", and its page has "### Hook failed".
func TestWordsThatOnlyThePageHasAreFound(t *testing.T) {
	for _, text := range []string{"Hook failed", "Hook", "10:00:04Z"} {
		storetest.CheckQuery(t, claude.Kind, sampleStore(t, "failed-hook"), searchtest.Query{Text: text})
	}
}

// An edit's old and new texts both start with "zebra" and end in "l9". The page's diff shows only their ends.
func TestASessionIsFoundOnlyByWordsOnItsPages(t *testing.T) {
	engine := transcript.NewEngine(transcript.DefaultBudgets)
	source := catalog.NewSource(engine, claude.Kind, safeopen.Root(sampleStore(t, "unshown-context")))
	for word, want := range map[string]int{"zebra": 0, "l9": 1} {
		finder, err := search.NewFinder([]string{word}, pages.Options{Format: pages.Markdown, Bytes: 16 << 10})
		if err != nil {
			t.Fatal(err)
		}
		finder.Progress = func() {}
		sessions, err := catalog.New([]*catalog.Source{source}).Choose(catalog.Filter{})
		if err != nil {
			t.Fatal(err)
		}
		found := 0
		for verdict, err := range finder.Run(sessions) {
			if err != nil {
				t.Fatal(err)
			}
			if verdict.Matches {
				found++
			}
		}
		if found != want {
			t.Errorf("%q finds %d sessions, want %d", word, found, want)
		}
	}
}
