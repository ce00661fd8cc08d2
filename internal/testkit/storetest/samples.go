package storetest

import (
	"bytes"
	"io/fs"
	"os"
	"path/filepath"
	"testing"
	"time"
)

// Sample returns the absolute path of a store in integration/testdata/stores, for a test in a kind's package.
func Sample(t testing.TB, name string) string {
	t.Helper()
	dir, err := filepath.Abs(filepath.Join("../../../integration/testdata/stores", name))
	must(t, err)
	return dir
}

// Logs name their tasks' output files in a directory that exists wherever Claude Code has run. The stand-in
// exists nowhere, and is as long, so that no position moves.
const (
	tasksDir       = "/tmp/claude-1000"
	absentTasksDir = "/nonexistent/tmp"
)

var fileTime = time.Date(2020, time.January, 1, 0, 0, 0, 0, time.UTC)

// isolate returns a copy of a store that reads the same on every machine.
func isolate(t testing.TB, dir string) string {
	copied := t.TempDir()
	must(t, os.CopyFS(copied, os.DirFS(dir)))
	must(t, filepath.WalkDir(copied, func(name string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		if entry.Type().IsRegular() {
			data, err := os.ReadFile(name)
			must(t, err)
			data = bytes.ReplaceAll(data, []byte(tasksDir), []byte(absentTasksDir))
			must(t, os.WriteFile(name, data, 0o600))
		}
		return os.Chtimes(name, fileTime, fileTime)
	}))
	return copied
}
