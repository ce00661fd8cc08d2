package claude

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"acpfs/internal/log/transcript"
	"acpfs/internal/synth"
	"acpfs/safeopen"
)

func TestAWalkTriesOnlyTheProjectsThatListASessionAndMissesNone(t *testing.T) {
	root := t.TempDir()
	logAt := func(project int, id string) string {
		return filepath.Join(root, "projects", fmt.Sprint("p", project), id+logSuffix)
	}
	for i := range manyTries {
		synth.WriteFile(logAt(i, fmt.Sprint("s", i)), "{}\n")
	}
	synth.WriteFile(logAt(2, "s1"), "{}\n")
	s := Kind.Open(safeopen.Root(root), transcript.NewEngine(transcript.DefaultBudgets)).(*claudeStore)
	findsAt := func(id string, want ...string) {
		t.Helper()
		s.isBeingWalked(manyTries)
		sessions, err := s.Find(id, func() {})
		var got []string
		for _, session := range sessions {
			got = append(got, session.Location())
		}
		slices.Sort(got)
		if err != nil || !slices.Equal(got, want) {
			t.Errorf("%s is at %q, %v; want %q", id, got, err, want)
		}
	}
	findsAt("s1", logAt(1, "s1"), logAt(2, "s1"))
	findsAt("absent")

	projects, _ := s.listProjects()
	if tried := projectsListing(projects, "s1", func() {}); len(tried) != 2 {
		t.Errorf("a walk tries %d projects, want 2", len(tried))
	}

	synth.WriteFile(logAt(3, "new"), "{}\n")
	findsAt("new", logAt(3, "new"))
	if err := os.Rename(logAt(4, "s4"), logAt(5, "s4")); err != nil {
		t.Fatal(err)
	}
	findsAt("s4", logAt(5, "s4"))
}
