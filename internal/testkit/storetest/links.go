package storetest

import (
	"fmt"
	iofs "io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"acpfs/fs"
	"acpfs/internal/store"
	"acpfs/safeopen"
)

// checkHardLinks gives every file of a store a second hard link, as "cp -al" does. Any file may
// then be a credential under another name, so only the sessions' own logs may be read, and they must be.
//
// The lines of testdata/logs.txt are patterns, for path.Match, of the files that can be such a log.
func checkHardLinks(t *testing.T, kind store.Kind, dir string) {
	plain := Open(t, kind, dir)
	linked := Open(t, kind, isolate(t, dir))
	readFiles := watchReads(t, linkEveryFile(t, linked.dir))

	sessions := linked.List("sessions")
	if want := plain.List("sessions"); !slices.Equal(sessions, want) {
		t.Fatalf("the sessions are %v, want %v", sessions, want)
	}
	for _, session := range sessions {
		// A fork's start may be lost with the sidecar that says where it is.
		raw := "sessions/" + session + "/whole/raw.jsonl"
		if got, want := lastLine(linked.Read(raw)), lastLine(plain.Read(raw)); got != want {
			t.Errorf("%s ends in %.200q, want %.200q", raw, got, want)
		}
		linked.Read("sessions/" + session + "/whole/transcript.md")
		checkAgentsAreRefused(t, kind, linked.dir, session)
	}

	tryToReadAll(linked.root, ".")
	files := readFiles()
	if files == nil {
		t.Error("the watch misses the reads, and so proves nothing")
	}
	logs := linesOf(t, "testdata/logs.txt")
	for _, file := range files {
		if name := strings.TrimPrefix(file, linked.dir+"/"); !matchesAny(t, logs, name) {
			t.Errorf("%s has a second hard link and is no session's log, but was read", name)
		}
	}
}

// linkEveryFile returns the paths of the files below dir. Their new names are outside it.
func linkEveryFile(t *testing.T, dir string) []string {
	outside := t.TempDir()
	var files []string
	must(t, filepath.WalkDir(dir, func(file string, entry iofs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		files = append(files, file)
		return os.Link(file, filepath.Join(outside, strconv.Itoa(len(files))))
	}))
	return files
}

func lastLine(text string) string {
	text = strings.TrimSuffix(text, "\n")
	return text[strings.LastIndex(text, "\n")+1:]
}

func matchesAny(t *testing.T, patterns []string, name string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		matches, err := path.Match(pattern, name)
		must(t, err)
		return matches
	})
}

// checkAgentsAreRefused is for the kinds whose agents' files are named like sessions', which no pattern tells apart.
func checkAgentsAreRefused(t *testing.T, kind store.Kind, dir, id string) {
	sessions, err := kind.Open(safeopen.Root(dir), newEngine()).Find(id, func() {})
	must(t, err)
	for _, session := range sessions {
		agents, err := session.ListedByDir()
		must(t, err)
		for name, agent := range agents {
			paths := agent.SourcePaths()
			hasOwnFile := paths != nil && isAtOrBelow(paths[0], dir) && paths[0] != session.Location()
			if err := readLog(&agent.Log); hasOwnFile && !strings.Contains(fmt.Sprint(err), "more than one hard link") {
				t.Errorf("%s/%s has a second hard link: got %v, want a refusal", id, name, err)
			}
		}
	}
}

func readLog(log *store.Log) error {
	whole, err := log.Transcript()
	if err == nil {
		_, err = whole.Logged()
	}
	return err
}

// tryToReadAll reads every file at or below a path, and passes over those that fail.
func tryToReadAll(root *fs.Tree, name string) {
	node, _ := root.Walk(name, false)
	switch node := node.(type) {
	case fs.Dir:
		entries, _ := node.List()
		for _, entry := range entries {
			tryToReadAll(root, path.Join(name, entry.Name))
		}
	case fs.File:
		if handle, err := node.Open(); err == nil {
			_, _ = handle.Read(0, defaultCap)
			handle.Close()
		}
	}
}
