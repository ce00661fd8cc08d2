// Package storetest is the suite that every kind of store runs from its own package. It needs no mount.
//
// After a change that is meant to alter the output, refresh the golden files and read their diff:
//
//	go test ./internal/store/claude -update
package storetest

import (
	"path"
	"path/filepath"
	"testing"

	"acpfs/internal/store"
)

// Run checks every session of the store in dir against its golden file, and every log for the properties of
// paging. The golden files are in testdata/golden/NAME, where NAME is the last part of the test's name, so each
// store needs a test or subtest of its own.
//
// It also needs two lists in testdata: credentials.txt (see plantCredentials) and logs.txt (see checkHardLinks).
func Run(t *testing.T, kind store.Kind, dir string) {
	goldenDir := filepath.Join("testdata", "golden", path.Base(t.Name()))
	checkCaches(t, kind, dir)
	dir = isolate(t, dir)
	sessions := Open(t, kind, dir).List("sessions")
	if len(sessions) == 0 {
		t.Fatal("the store has no sessions")
	}
	checkNoStaleGolden(t, goldenDir, sessions)
	t.Run("search", func(t *testing.T) {
		t.Parallel()
		checkSearches(t, kind, dir)
	})
	t.Run("source paths", func(t *testing.T) {
		t.Parallel()
		checkSourcePaths(t, kind, dir)
	})
	t.Run("hard links", func(t *testing.T) {
		t.Parallel()
		checkHardLinks(t, kind, dir)
	})
	for _, session := range sessions {
		t.Run(session, func(t *testing.T) {
			t.Parallel()
			tree := Open(t, kind, dir)
			checkGolden(t, goldenDir, session, archive(tree, session))
			logs := logsOf(t, kind, dir, session)
			checkConservation(t, tree, session, logs)
			for _, log := range logs {
				checkScans(t, log)
			}
			for _, log := range tree.Logs(session) {
				checkPaging(tree, log)
				checkReadOrder(tree, log)
			}
		})
	}
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
