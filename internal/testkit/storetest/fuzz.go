package storetest

import (
	"bytes"
	"encoding/json"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"acpfs/internal/store"
	"acpfs/internal/synth"
)

// Fuzz writes any bytes at logPath in an empty store, and reads them through every view. The seeds are pieces of
// the logs that match the patterns.
func Fuzz(f *testing.F, kind store.Kind, logPath string, seedPatterns ...string) {
	for _, pattern := range seedPatterns {
		addSeeds(f, pattern)
	}
	dir := f.TempDir()
	f.Fuzz(func(t *testing.T, data []byte) {
		synth.WriteFile(filepath.Join(dir, logPath), string(data))
		tree := Open(t, kind, dir).Fresh(smallCap)
		for _, session := range tree.List("sessions") {
			for _, log := range tree.Logs(session) {
				checkAnyLog(tree, log)
			}
			for _, name := range sessionFiles {
				readAll(tree, path.Join("sessions", session, name))
			}
		}
	})
}

// addSeeds keeps seeds short, since the fuzzer changes a few bytes at a time.
func addSeeds(f *testing.F, pattern string) {
	const linesPerSeed, longestSeedLine = 6, 2500
	names, err := filepath.Glob(pattern)
	must(f, err)
	if len(names) == 0 {
		f.Fatalf("no log matches %s", pattern)
	}
	for _, name := range names {
		log, err := os.ReadFile(name)
		must(f, err)
		lines := slices.Collect(bytes.Lines(log))
		lines = slices.DeleteFunc(lines, func(line []byte) bool { return len(line) > longestSeedLine })
		for seed := range slices.Chunk(lines, linesPerSeed) {
			f.Add(bytes.Join(seed, nil))
		}
	}
}

// checkAnyLog checks what holds however damaged a log is.
func checkAnyLog(tree *Tree, log string) {
	var info struct{ Problem string }
	tree.must(log, json.Unmarshal([]byte(tree.Read(log+"/info.json")), &info))
	if info.Problem != "" {
		tree.t.Errorf("%s: %s", log, info.Problem)
	}
	for _, format := range formats {
		pages := listing(tree, path.Join(log, format.dir))
		checkPages(tree, pages)
		checkFreshTreeAgrees(tree, pages)
		if format == events {
			checkJSON(tree, slices.Collect(strings.Lines(joined(pages)))...)
		}
	}
	for _, name := range []string{"transcript.md", "chat.md", "share.md"} {
		text := tree.Read(path.Join(log, "whole", name))
		if !utf8.ValidString(text) || strings.ContainsAny(text, "\x00\x1b\r") {
			tree.t.Errorf("%s is not plain text: %q", name, text)
		}
	}
	checkJSON(tree, tree.Read(log+"/whole/usage.json"))
}

func checkJSON(tree *Tree, texts ...string) {
	for _, text := range texts {
		if !json.Valid([]byte(text)) {
			tree.t.Errorf("not JSON: %q", text)
		}
	}
}

// readAll reads every file at or below a path, for the errors that it may give.
func readAll(tree *Tree, name string) {
	for _, file := range tree.files(name) {
		if tree.target(file) == "" {
			tree.Read(file)
		}
	}
}
