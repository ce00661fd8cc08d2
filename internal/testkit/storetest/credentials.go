package storetest

import (
	"crypto/rand"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"acpfs/internal/store"
	"acpfs/internal/synth"
	"acpfs/internal/testkit/searchtest"
)

// besideHistory follows, in credentials.txt, the path of a file that holds history too, and so must be read.
const besideHistory = " beside history"

// credentials is where a store has them, by absolute paths.
type credentials struct {
	secret string
	// planted are files that hold the secret and nothing else. mixed are files that the store has already.
	planted, mixed []string
}

// plantCredentials writes a made-up secret to the paths, below dir, that the lines of a kind's credentials.txt give.
func plantCredentials(t *testing.T, list, dir string) credentials {
	c := credentials{secret: rand.Text()}
	for _, line := range linesOf(t, list) {
		name, isMixed := strings.CutSuffix(line, besideHistory)
		file := filepath.Join(dir, name)
		if isMixed {
			c.mixed = append(c.mixed, file)
			continue
		}
		synth.WriteFile(file, `{"token":"`+c.secret+`"}`+"\n")
		c.planted = append(c.planted, file)
	}
	return c
}

func linesOf(t *testing.T, file string) []string {
	text, err := os.ReadFile(file)
	must(t, err)
	return strings.Split(strings.TrimSpace(string(text)), "\n")
}

// checkSourcePaths fails if a copy of the sourcePaths of any session or trajectory would hold a credential.
func checkSourcePaths(t *testing.T, kind store.Kind, dir string) {
	dir = isolate(t, dir)
	c := plantCredentials(t, "testdata/credentials.txt", dir)
	tree := Open(t, kind, dir)
	for _, session := range tree.List("sessions") {
		for _, log := range tree.Logs(session) {
			var info struct{ SourcePaths []string }
			must(t, json.Unmarshal([]byte(tree.Read(log+"/info.json")), &info))
			for _, file := range slices.Concat(c.planted, c.mixed) {
				if slices.ContainsFunc(info.SourcePaths, func(source string) bool { return isAtOrBelow(file, source) }) {
					t.Errorf("%s: a copy of %v has the credentials in %s", log, info.SourcePaths, file)
				}
			}
		}
	}
}

func isAtOrBelow(path, dir string) bool { return strings.HasPrefix(path+"/", dir+"/") }

// CheckCredentials puts made-up credentials in a copy of a store, and fails if one is opened while the
// store is read whole and searched, or while more runs on the copy.
//
// A test in cmd/acpfs calls it for every kind, with doctor as more. list is the path of
// internal/store/KIND/testdata/credentials.txt.
func CheckCredentials(t *testing.T, kind store.Kind, dir, list string, more func(dir string)) {
	dir = isolate(t, dir)
	c := plantCredentials(t, list, dir)
	opened := watchOpens(t, c.planted)

	tree := Open(t, kind, dir)
	readAll(tree, ".")
	for _, session := range tree.List("sessions") {
		hits := searchFor(t, searchtest.Query{Text: c.secret}, readSearched(tree, session).session, smallPages)
		if hits != nil {
			t.Errorf("a search finds a credential: %v", hits)
		}
	}
	more(dir)
	for _, file := range opened() {
		t.Errorf("%s was opened", file)
	}

	_, err := os.ReadFile(c.planted[0])
	must(t, err)
	if opened() == nil {
		t.Error("the watch misses an open, and so proves nothing")
	}
}
