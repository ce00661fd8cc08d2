//go:build linux

package integration

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"acpfs/internal/synth"
)

// account is a home that lasts for many commands, so that they share its cache.
type account struct {
	t    *testing.T
	home string
	env  []string
}

// newAccount names some stores in config.toml.
func newAccount(t *testing.T, stores ...string) *account {
	a := &account{t: t, home: t.TempDir()}
	a.env = append(environment(t), "HOME="+a.home)
	var quoted []string
	for _, store := range stores {
		quoted = append(quoted, synth.Quote(store))
	}
	write(t, a.configFile(), "stores = ["+strings.Join(quoted, ", ")+"]\n")
	return a
}

func (a *account) configFile() string { return filepath.Join(a.home, ".config/acpfs/config.toml") }
func (a *account) cacheDir() string   { return filepath.Join(a.home, ".cache/acpfs") }

// set adds a line to config.toml.
func (a *account) set(setting string) {
	write(a.t, a.configFile(), read(a.t, a.configFile())+setting+"\n")
}

func (a *account) command(args ...string) *exec.Cmd {
	command := exec.CommandContext(a.t.Context(), binary, args...)
	command.Env = a.env
	return command
}

func (a *account) run(args ...string) result {
	a.t.Helper()
	var stdout, stderr bytes.Buffer
	command := a.command(args...)
	command.Stdout = &stdout
	command.Stderr = &stderr
	if err := command.Run(); err != nil && !errors.As(err, new(*exec.ExitError)) {
		a.t.Fatal(err)
	}
	return result{stdout.String(), stderr.String(), command.ProcessState.ExitCode()}
}

func (a *account) runWithNoCache(args ...string) result {
	a.t.Helper()
	return a.run(append([]string{"--no-cache"}, args...)...)
}

// compare runs a command with the cache and without, and returns its output.
func (a *account) compare(args ...string) string {
	a.t.Helper()
	got := a.run(args...)
	sameResult(a.t, strings.Join(args, " "), got, a.runWithNoCache(args...))
	return got.stdout
}

func sameResult(t *testing.T, what string, got, want result) {
	t.Helper()
	lacks(t, got.stderr, "panic", "DATA RACE")
	sameText(t, what, got.stdout, want.stdout)
	equal(t, what+": status", got.status, want.status)
	equal(t, what+": lines of errors", strings.Count(got.stderr, "\n"), strings.Count(want.stderr, "\n"))
}

// sameText shows two long texts from the first line in which they differ.
func sameText(t *testing.T, what, got, want string) {
	t.Helper()
	if got == want {
		return
	}
	same := 0
	for same < min(len(got), len(want)) && got[same] == want[same] {
		same++
	}
	line := strings.LastIndexByte(got[:same], '\n') + 1
	t.Fatalf("%s differs at byte %d:\n got %.600q\nwant %.600q", what, same, got[line:], want[line:])
}

func (a *account) mount(flags ...string) *mounted {
	return start(a.t, []string{"env", "HOME=" + a.home}, flags...)
}

// measure runs a command of the shell, and counts the bytes that it reads and writes.
func (a *account) measure(arguments string) traffic {
	a.t.Helper()
	counters := filepath.Join(a.t.TempDir(), "io")
	const script = `status=0; HOME=$1 acpfs %s || status=$?; cat /proc/$$/io > "$2"; exit $status`
	used := traffic{result: try(a.t, "/", fmt.Sprintf(script, arguments), a.home, counters)}
	_, err := fmt.Sscanf(read(a.t, counters), "rchar: %d\nwchar: %d", &used.read, &used.written)
	check(a.t, err)
	used.written -= int64(len(used.stdout))
	return used
}

// cacheFiles returns the paths of the cache's files whose names have a prefix.
func (a *account) cacheFiles(prefix string) (paths []string) {
	_ = filepath.WalkDir(a.cacheDir(), func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && strings.HasPrefix(entry.Name(), prefix) {
			paths = append(paths, path)
		}
		return nil
	})
	return paths
}

// secretWord has nothing that repeats, so it stays whole in compressed text.
const secretWord = "Zq7Xv2Kw9Jp4Hb"

// cacheHoldsSecret reports whether secretWord is in any file of the cache.
func (a *account) cacheHoldsSecret() bool {
	return slices.ContainsFunc(a.cacheFiles(""), func(path string) bool {
		data, _ := os.ReadFile(path)
		return bytes.Contains(data, []byte(secretWord))
	})
}

// waitUntilTrusted waits until acpfs trusts the stat of the files that exist now. Until then it goes by checksums.
func waitUntilTrusted() { time.Sleep(2100 * time.Millisecond) }

// atOnce runs subtests that mostly wait. With t.Parallel, only as many would run as there are cores.
func atOnce(t *testing.T, tests map[string]func(*testing.T)) {
	var running sync.WaitGroup
	for name, test := range tests {
		running.Go(func() { t.Run(name, test) })
	}
	running.Wait()
}

// bothAges runs a test on files that have just been written, and on files whose stat is trusted.
// The test calls age after it has written them.
func bothAges(tests map[string]func(*testing.T), name string, test func(t *testing.T, age func())) {
	tests[name+", new files"] = func(t *testing.T) { test(t, func() {}) }
	tests[name+", old files"] = func(t *testing.T) { test(t, waitUntilTrusted) }
}

// overwrite replaces the first copy of some text in a file with as many other bytes, and restores its mtime.
func overwrite(t *testing.T, path, old, replacement string) {
	t.Helper()
	at := strings.Index(read(t, path), old)
	equal(t, "the text to overwrite is there", at >= 0 && len(old) == len(replacement), true)
	keepingMtime(t, path, func() { writeAt(t, path, at, replacement) })
}

func writeAt(t *testing.T, path string, at int, text string) {
	check(t, os.MkdirAll(filepath.Dir(path), 0o755))
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE, 0o644)
	check(t, err)
	_, err = file.WriteAt([]byte(text), int64(at))
	check(t, errors.Join(err, file.Close()))
}

func keepingMtime(t *testing.T, path string, change func()) {
	info, err := os.Stat(path)
	check(t, err)
	change()
	check(t, os.Chtimes(path, time.Time{}, info.ModTime()))
}

// claudeHistory returns a store with some sessions of about a size each, and their bytes in all.
func claudeHistory(t *testing.T, sessions int, each int64) (root string, size int64) {
	root = t.TempDir()
	s := synth.New(1)
	for range sessions {
		c := s.Claude(root, "/srv/almanac", s.UUID())
		for c.Size < each {
			c.Turn(4000)
		}
		c.Close()
		size += c.Size
	}
	return root, size
}

// everyView is commands that between them use each part of a digest.
var everyView = [][]string{
	{"grep", "-i", "ZQ[0-9]|go test -run 7"},
	{"grep", "-c", "e"},
	{"grep", "--chat", "-c", "a"},
	{"grep", "-F", "ZQ"},
	{"sessions", "ZQ"},
	{"sessions", "--best", "ZQ", "go", "test"},
	{"cat", "index/sessions.jsonl", "whole/usage.tsv"},
	{"cat", "sessions/*/whole/outline.md", "sessions/*/whole/usage.json"},
	{"cat", "sessions/*/whole/changes.diff", "sessions/*/processes/first.jsonl"},
	{"cat", "sessions/*/whole/chat.md"},
	{"cat", "sessions/*/whole/transcript.md"},
	{"cat", "sessions/*/pages/[0-9]*"},
	{"ls", "sessions/*/pages", "sessions/*/events", "sessions/*/records"},
}
