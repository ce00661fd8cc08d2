package storetest

import (
	"crypto/rand"
	"os"
	"path/filepath"
	"testing"

	"acpfs/internal/search/searchtest"
	"acpfs/internal/store"
	"acpfs/internal/synth"
)

// CheckCredentials puts made-up credentials at paths in a copy of a store, and fails if one is opened while the
// store is read whole and searched, or while more runs on the copy.
//
// A test in cmd/acpfs calls it for every kind, with doctor as more. The paths are the lines of
// internal/store/KIND/testdata/credentials.txt.
func CheckCredentials(t *testing.T, kind store.Kind, dir string, paths []string, more func(dir string)) {
	dir = isolate(t, dir)
	secret := rand.Text()
	var files []string
	for _, name := range paths {
		file := filepath.Join(dir, name)
		synth.WriteFile(file, `{"token":"`+secret+`"}`+"\n")
		files = append(files, file)
	}
	opened := watchOpens(t, files)

	tree := Open(t, kind, dir)
	readAll(tree, ".")
	for _, session := range tree.List("sessions") {
		hits := searchFor(t, searchtest.Query{Text: secret}, readSearched(tree, session).session, smallPages)
		if hits != nil {
			t.Errorf("a search finds a credential: %v", hits)
		}
	}
	more(dir)
	for _, file := range opened() {
		t.Errorf("%s was opened", file)
	}

	_, err := os.ReadFile(files[0])
	must(t, err)
	if opened() == nil {
		t.Error("the watch misses an open, and so proves nothing")
	}
}
