//go:build linux

// Package integration tests the built binary on real mounts, as its users run it.
package integration

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"acpfs/fs/mount"
)

// binary is the program under test. It has the race detector if the tests do.
var binary string

var racing = func() bool {
	info, _ := debug.ReadBuildInfo()
	return slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"})
}()

func TestMain(m *testing.M) {
	execWithoutOpenat2()
	os.Exit(buildAndRun(m))
}

func buildAndRun(m *testing.M) int {
	dir, err := os.MkdirTemp("", "acpfs-test-")
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(dir)
	binary = filepath.Join(dir, "acpfs")
	build := exec.Command("go", "build", fmt.Sprint("-race=", racing), "-o", binary, "acpfs/cmd/acpfs")
	output, err := build.CombinedOutput()
	if err = errors.Join(err, os.Chmod(dir, 0o755)); err != nil {
		fmt.Fprintf(os.Stderr, "%v\n%s", err, output)
		return 1
	}
	return m.Run()
}

// touchSources makes go test's cache depend on the packages that are only in the binary.
// It counts what a running test opens, so TestMain is too early.
var touchSources = sync.OnceFunc(func() {
	for _, dir := range []string{"../cmd", "../internal"} {
		_ = filepath.WalkDir(dir, func(string, os.DirEntry, error) error { return nil })
	}
})

// failer is a *testing.T or a *rapid.T.
type failer interface {
	Helper()
	Fatalf(format string, args ...any)
}

func check(t failer, err error) {
	t.Helper()
	if err != nil {
		t.Fatalf("%v", err)
	}
}

func equal[V comparable](t failer, what string, got, want V) {
	t.Helper()
	if got != want {
		t.Fatalf("%s:\n got %.2000v\nwant %.2000v", what, fmt.Sprint(got), fmt.Sprint(want))
	}
}

func contains(t failer, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Fatalf("%q is missing from:\n%.4000s", part, text)
		}
	}
}

func lacks(t failer, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if strings.Contains(text, part) {
			t.Fatalf("%q is in:\n%.4000s", part, text)
		}
	}
}

// unavailable skips a test that this machine cannot run, which CI must be able to.
func unavailable(t *testing.T, why any) {
	t.Helper()
	if os.Getenv("CI") != "" {
		t.Fatal(why)
	}
	t.Skip(why)
}

func needs(t *testing.T, programs ...string) {
	t.Helper()
	for _, program := range programs {
		if _, err := exec.LookPath(program); err != nil {
			unavailable(t, program+" is not installed")
		}
	}
}

func needsRoot(t *testing.T) {
	t.Helper()
	if os.Geteuid() != 0 {
		unavailable(t, "this test needs root")
	}
}

// environment is clean, with a home of its own, so that no test meets a real store.
func environment(t *testing.T) []string {
	touchSources()
	return []string{
		"HOME=" + t.TempDir(),
		"TMPDIR=" + t.TempDir(),
		"LC_ALL=C.UTF-8",
		"TZ=UTC",
		"PATH=" + filepath.Dir(binary) + ":" + os.Getenv("PATH"),
	}
}

type result struct {
	stdout, stderr string
	status         int
}

// try runs a bash script in dir, with acpfs on its PATH.
func try(t *testing.T, dir, script string, args ...string) result {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), 3*time.Minute)
	defer cancel()
	bashArgs := append([]string{"-euo", "pipefail", "-c", `cd "$0"; ` + script, dir}, args...)
	command := exec.CommandContext(ctx, "bash", bashArgs...)
	var stdout, stderr bytes.Buffer
	command.Env = environment(t)
	command.Stdout = &stdout
	command.Stderr = &stderr
	command.WaitDelay = time.Second
	if err := command.Run(); err != nil && !errors.As(err, new(*exec.ExitError)) {
		t.Fatal(err)
	}
	return result{stdout.String(), stderr.String(), command.ProcessState.ExitCode()}
}

// sh is try for a script that must succeed. It returns the output without its last line feed.
func sh(t *testing.T, dir, script string, args ...string) string {
	t.Helper()
	r := try(t, dir, script, args...)
	if r.status != 0 {
		t.Fatalf("%s\nexit status %d\n%.2000s%.4000s", script, r.status, r.stdout, r.stderr)
	}
	return strings.TrimSuffix(r.stdout, "\n")
}

// mounted is a running acpfs.
type mounted struct {
	dir     string
	process *os.Process
	log     string
	stop    func()
	dumped  bool
}

func mountStores(t *testing.T, stores ...string) *mounted {
	t.Helper()
	return start(t, nil, storeFlags(stores)...)
}

func storeFlags(stores []string) (flags []string) {
	for _, store := range stores {
		flags = append(flags, "--store", store)
	}
	return flags
}

// start mounts with flags, through a wrapper that execs its arguments if one is given.
func start(t *testing.T, wrapper []string, flags ...string) *mounted {
	t.Helper()
	if err := mount.Check(); err != nil {
		unavailable(t, err)
	}
	scratch := t.TempDir()
	m := &mounted{dir: filepath.Join(scratch, "mnt"), log: filepath.Join(scratch, "log")}
	log, err := os.Create(m.log)
	check(t, err)
	defer log.Close()
	words := slices.Concat(wrapper, []string{binary, "mount", m.dir}, flags)
	command := exec.Command(words[0], words[1:]...)
	command.Env = environment(t)
	command.Stderr = log
	check(t, command.Start())
	m.process = command.Process
	ended := make(chan error, 1)
	go func() { ended <- command.Wait() }()
	m.stop = sync.OnceFunc(func() {
		_ = m.process.Signal(syscall.SIGTERM)
		err := <-ended
		logged := read(t, m.log)
		crashed := !m.dumped && (err != nil || strings.Contains(logged, "panic"))
		if crashed || strings.Contains(logged, "DATA RACE") {
			t.Errorf("acpfs ended with %v:\n%.8000s", err, logged)
		}
	})
	t.Cleanup(m.stop)
	within(t, 20*time.Second, "the mount is ready", func() bool {
		return exists(m.path("README.md")) || len(ended) > 0
	})
	return m
}

// quit ends acpfs with Go's dump of its goroutines, and returns how many there were.
func (m *mounted) quit(t *testing.T) int {
	m.dumped = true
	check(t, m.process.Signal(syscall.SIGQUIT))
	within(t, 10*time.Second, "the dump is written", func() bool {
		return errors.Is(syscall.Statfs(m.dir, new(syscall.Statfs_t)), syscall.ENOTCONN)
	})
	check(t, mount.Unmount(m.dir))
	return strings.Count(read(t, m.log), "\ngoroutine ")
}

func (m *mounted) path(parts ...string) string {
	return filepath.Join(append([]string{m.dir}, parts...)...)
}

func (m *mounted) session(id string, parts ...string) string {
	return m.path(append([]string{"sessions", id}, parts...)...)
}

func (m *mounted) counter(t *testing.T, file, name string) (n int64) {
	t.Helper()
	_, rest, _ := strings.Cut(read(t, fmt.Sprintf("/proc/%d/%s", m.process.Pid, file)), name+":")
	_, err := fmt.Sscan(rest, &n)
	check(t, err)
	return n
}

// readsAtMost fails if acpfs reads more than limit bytes while work runs.
func (m *mounted) readsAtMost(t *testing.T, limit int64, what string, work func()) {
	t.Helper()
	before := m.counter(t, "io", "rchar")
	work()
	if got := m.counter(t, "io", "rchar") - before; got > limit {
		t.Errorf("%s read %d bytes, over %d", what, got, limit)
	}
}

func (m *mounted) staysUnder(t *testing.T, mebibytes int64) {
	t.Helper()
	if peak := m.counter(t, "status", "VmHWM") >> 10; peak > mebibytes && !racing {
		t.Errorf("peak memory is %d MiB, over %d", peak, mebibytes)
	}
}

func within(t failer, limit time.Duration, what string, done func() bool) {
	t.Helper()
	for deadline := time.Now().Add(limit); !done(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("not so after %v: %s", limit, what)
		}
	}
}

// settle waits the second within which a change in a store must show.
func settle() { time.Sleep(time.Second) }

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

func read(t failer, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	check(t, err)
	return string(data)
}

func write(t failer, path, text string) {
	t.Helper()
	check(t, os.MkdirAll(filepath.Dir(path), 0o755))
	check(t, os.WriteFile(path, []byte(text), 0o644))
}

func failsWith(t failer, path string, want error) {
	t.Helper()
	if _, err := os.ReadFile(path); !errors.Is(err, want) {
		t.Fatalf("reading %s: got %v, want %v", path, err, want)
	}
}

func names(t failer, dir string) (names []string) {
	t.Helper()
	entries, err := os.ReadDir(dir)
	check(t, err)
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	return names
}

func decode[V any](t failer, text string) (value V) {
	t.Helper()
	if err := json.Unmarshal([]byte(text), &value); err != nil {
		t.Fatalf("%v in %.500s", err, text)
	}
	return value
}

func decodeLines[V any](t failer, text string) (values []V) {
	t.Helper()
	for line := range strings.Lines(text) {
		values = append(values, decode[V](t, line))
	}
	return values
}

// field returns a member of a JSON file as text.
func field(t failer, path, key string) string {
	t.Helper()
	return string(bytes.Trim(decode[map[string]json.RawMessage](t, read(t, path))[key], `"`))
}
