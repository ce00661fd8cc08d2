package whole

import (
	"os"
	"path/filepath"
	"testing"
)

func keyNamed(name string) spoolKey { return spoolKey{section: section{file: fileKey{name: name}}} }

func TestASpoolKeepsWhatFitsUntilItIsTaken(t *testing.T) {
	dir := t.TempDir()
	t.Setenv("TMPDIR", dir)
	s := spool{limit: 10}
	for _, text := range []string{"first", "too long", "last"} {
		s.put(keyNamed(text), []byte(text))
	}
	if left, err := os.ReadDir(dir); err != nil || len(left) > 0 {
		t.Errorf("the spool has a name: %v, %v", left, err)
	}
	if _, found := s.take(keyNamed("too long")); found {
		t.Error("the spool went over its limit")
	}
	for _, want := range []string{"last", "first"} {
		if got, _ := s.take(keyNamed(want)); string(got) != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
	if s.file != nil {
		t.Error("an empty spool keeps its file")
	}
}

func TestASpoolThatCannotBeWrittenHoldsNothing(t *testing.T) {
	t.Setenv("TMPDIR", filepath.Join(t.TempDir(), "missing"))
	s := spool{limit: 10}
	s.put(keyNamed("text"), []byte("text"))
	if _, found := s.take(keyNamed("text")); found {
		t.Error("found a section that was never written")
	}
}
