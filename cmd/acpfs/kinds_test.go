package main

import (
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"acpfs/internal/config"
	"acpfs/internal/store"
	"acpfs/internal/testkit/storetest"
	"acpfs/safeopen"
)

const (
	samplesDir  = "../../integration/testdata/stores"
	packagesDir = "../../internal/store"
)

// oddSamples has the sample stores that are not named after their kind.
var oddSamples = map[string][]string{
	"acpmux":   {"cases/increments"},
	"claude":   {"cases/acpmux-claude"},
	"opencode": {"opencode2"},
}

// samplesOf returns a kind's sample stores, the main one first.
func samplesOf(t *testing.T, kind store.Kind) []string {
	patterns := []string{
		filepath.Join(samplesDir, kind.Name),
		filepath.Join(samplesDir, "features", kind.Name),
		filepath.Join(samplesDir, "cases", kind.Name),
		filepath.Join(packagesDir, kind.Name, "testdata/made"),
	}
	for _, name := range oddSamples[kind.Name] {
		patterns = append(patterns, filepath.Join(samplesDir, name))
	}
	var dirs []string
	for _, pattern := range patterns {
		absolute, err := filepath.Abs(pattern)
		check(t, err)
		matches, err := filepath.Glob(absolute)
		check(t, err)
		dirs = append(dirs, matches...)
	}
	if dirs == nil {
		t.Fatalf("%s has no sample store", kind.Name)
	}
	return dirs
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestStoresAreOfOneKind(t *testing.T) {
	known := kinds("")
	for _, own := range known {
		for _, dir := range samplesOf(t, own) {
			for _, kind := range known {
				recognised := kind.Recognises(safeopen.Root(dir))
				if recognised != (kind.Name == own.Name) {
					t.Errorf("%s recognises %s: %v", kind.Name, dir, recognised)
				}
			}
		}
	}
}

func TestTranscriptsAreOfOneKind(t *testing.T) {
	for _, own := range kinds("") {
		for _, dir := range samplesOf(t, own) {
			logs := promptedLogs(own, dir)
			check(t, filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
				if err == nil && entry.Type().IsRegular() {
					checkKindOfFile(t, path, own, slices.Contains(logs, path))
				}
				return err
			}))
		}
	}
}

// promptedLogs returns the files of JSON Lines that hold a session with a prompt.
func promptedLogs(kind store.Kind, dir string) []string {
	var logs []string
	for _, session := range sessionsIn(kind, dir) {
		info, _ := session.Info()
		if info.HasPrompt && strings.Contains(filepath.Base(session.Location()), ".jsonl") {
			logs = append(logs, session.Location())
		}
	}
	return logs
}

func checkKindOfFile(t *testing.T, path string, own store.Kind, isLog bool) {
	file, err := store.ReadLoneFile(path)
	check(t, err)
	for _, kind := range kinds("") {
		recognised := kind.RecognisesFile(file)
		switch {
		case kind.Name != own.Name && recognised:
			t.Errorf("%s takes %s for its own", kind.Name, path)
		case kind.Name == own.Name && isLog && !recognised:
			t.Errorf("%s does not recognise %s", kind.Name, path)
		}
	}
}

func TestCredentialsAreNeverOpened(t *testing.T) {
	emptyStore := t.TempDir()
	for _, kind := range kinds(emptyStore) {
		t.Run(kind.Name, func(t *testing.T) {
			list := filepath.Join(packagesDir, kind.Name, "testdata/credentials.txt")
			storetest.CheckCredentials(t, kind, samplesOf(t, kind)[0], list, func(dir string) {
				examine(t, dir, emptyStore)
			})
		})
	}
}

// examine does what acpfs doctor --store does.
func examine(t *testing.T, dir, claudeDir string) {
	settings := config.Config{ClaudeDir: claudeDir}
	sessions, err := findStores(newEngine(settings), settings, []string{dir})
	check(t, err)
	check(t, new(doctor).examine(&app{catalog: sessions}, nil))
}
