package storetest

import (
	"flag"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

var update = flag.Bool("update", false, "write the golden files anew, and remove stale ones")

const (
	goldenSuffix = ".txtar"
	updateAdvice = "if that is intended, run this test with -update and read the diff"
)

func checkGolden(t testing.TB, dir, session, got string) {
	name := filepath.Join(dir, session+goldenSuffix)
	if *update {
		must(t, os.MkdirAll(dir, 0o755))
		must(t, os.WriteFile(name, []byte(got), 0o644))
		return
	}
	want, err := os.ReadFile(name)
	if err != nil {
		t.Errorf("%v; %s", err, updateAdvice)
	} else if got != string(want) {
		t.Errorf("%s differs at %s\n%s", name, firstDifference(got, string(want)), updateAdvice)
	}
}

// checkNoStaleGolden is what notices a session that is no longer listed.
func checkNoStaleGolden(t testing.TB, dir string, sessions []string) {
	names, err := filepath.Glob(filepath.Join(dir, "*"+goldenSuffix))
	must(t, err)
	for _, name := range names {
		session := strings.TrimSuffix(filepath.Base(name), goldenSuffix)
		if slices.Contains(sessions, session) {
			continue
		}
		if *update {
			must(t, os.Remove(name))
		} else {
			t.Errorf("%s has no session; %s", name, updateAdvice)
		}
	}
}
