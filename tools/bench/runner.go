package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"time"
)

const copySuffix = ".copy"

// runner times commands on one store.
type runner struct {
	binary, home, mountpoint, store string
	variables                       map[string]string
	logBytes, scale                 int64
	seed                            uint64
	// pattern is what $PATTERN stands for.
	pattern pattern
}

func newRunner(binary, store string, o options) (*runner, error) {
	r := &runner{
		binary:     binary,
		home:       filepath.Join(o.dir, "home"),
		mountpoint: filepath.Join(o.dir, "mnt"),
		store:      store,
		scale:      o.scale,
		seed:       o.seed,
	}
	var logs []string
	var log string // the last of the session with the known id, or else the largest
	var largest int64
	err := filepath.WalkDir(store, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !slices.Contains([]string{".ndjson", ".jsonl", ".db"}, filepath.Ext(path)) {
			return err
		}
		info, err := entry.Info()
		if err != nil {
			return err
		}
		logs = append(logs, path)
		r.logBytes += info.Size()
		if strings.Contains(path, id) || !strings.Contains(log, id) && info.Size() > largest {
			log = path
			largest = info.Size()
		}
		return nil
	})
	session := cmp.Or(uuid.FindString(strings.TrimPrefix(log, store)), id)
	r.variables = map[string]string{
		"S":     "sessions/" + session,
		"STORE": store,
		"COPY":  store + copySuffix,
		"LOG":   log,
		"LOGS":  strings.Join(logs, " "),
	}
	if err != nil || log == "" {
		return r, err
	}
	latest, err := r.command("acpfs ls -l $S/latest.md").Output()
	last, _ := strconv.Atoi(strings.TrimSuffix(string(latest[strings.LastIndexByte(string(latest), '-')+1:]), ".md\n"))
	r.variables["MID"] = strconv.Itoa(last / 2)
	return r, err
}

func (r *runner) command(line string) *exec.Cmd {
	line, searches := strings.CutSuffix(line, " $PATTERN")
	words := strings.Fields(os.Expand(line, func(name string) string { return r.variables[name] }))
	if searches {
		words = append(words, fmt.Sprint("--ignore-case=", r.pattern.ignoreCase), "--", r.pattern.text)
	}
	if words[0] == "acpfs" {
		words = append([]string{r.binary, "--store", r.store}, words[1:]...)
	}
	command := exec.Command(words[0], words[1:]...)
	command.Env = []string{"HOME=" + r.home, "PATH=" + os.Getenv("PATH")}
	command.Stderr = os.Stderr
	return command
}

// time runs a command with its output discarded. A search that finds nothing has not failed.
func (r *runner) time(line, dir string) (time.Duration, *os.ProcessState, error) {
	if first, second, isPiped := strings.Cut(line, " | "); isPiped {
		start := time.Now()
		state, err := r.runPiped(first, second, nil)
		return time.Since(start), state, err
	}
	command := r.command(line)
	if strings.HasPrefix(line, "grep") { // which stops at the first hit if its output is /dev/null
		command.Stdout = new(strings.Builder)
	}
	command.Dir = dir
	start := time.Now()
	err := command.Run()
	isSearch := strings.HasPrefix(line, "rg ") || strings.Contains(line, "grep ") || strings.Contains(line, "sessions ")
	var exit *exec.ExitError
	if isSearch && errors.As(err, &exit) && exit.ExitCode() == 1 {
		err = nil
	}
	return time.Since(start), command.ProcessState, err
}

// runPiped runs a search into a reader that may stop early, and waits for both as a shell does.
func (r *runner) runPiped(searchLine, readerLine string, output io.Writer) (*os.ProcessState, error) {
	search := r.command(searchLine)
	reader := r.command(readerLine)
	pipe, err := search.StdoutPipe()
	if err != nil {
		return nil, err
	}
	reader.Stdin = pipe
	reader.Stdout = output
	if err := search.Start(); err != nil {
		return nil, err
	}
	readerErr := reader.Run()
	closeErr := pipe.Close()
	err = search.Wait()
	const troubleStatus = 2 // any other is a result, or comes of the closed pipe
	if search.ProcessState.ExitCode() != troubleStatus {
		err = nil
	}
	return search.ProcessState, errors.Join(readerErr, closeErr, err)
}

func (r *runner) baseline(c benchCase) (time.Duration, error) {
	var total time.Duration
	for _, t := range c.baseline {
		var took time.Duration
		var err error
		if t.command == "idle" {
			idle := c
			idle.during = "true"
			took, _, err = r.measure(idle)
		} else {
			took, _, err = r.time(t.command, "/")
		}
		if err != nil {
			return 0, err
		}
		total += time.Duration(t.weight * float64(took))
	}
	return total, nil
}

// measure times a case once, on a fresh mount unless it needs none, and returns acpfs's
// peak memory too.
func (r *runner) measure(c benchCase) (took time.Duration, peak uint64, err error) {
	if c.cache == empty {
		if err := r.clearHome(); err != nil {
			return 0, 0, err
		}
	}
	if strings.HasPrefix(c.command, "acpfs ") {
		if err := resetOwnPeak(); err != nil {
			return 0, 0, err
		}
		took, state, err := r.time(c.command, "/")
		return took, peakOf(state), err
	}
	start := time.Now()
	server := r.command("acpfs mount " + r.mountpoint)
	if err := server.Start(); err != nil {
		return 0, 0, err
	}
	defer func() {
		status, statusErr := os.ReadFile(fmt.Sprintf("/proc/%d/status", server.Process.Pid))
		_, line, _ := strings.Cut(string(status), "VmHWM:")
		_, scanErr := fmt.Sscan(line, &peak)
		peak <<= 10 // from KiB
		signalErr := server.Process.Signal(syscall.SIGTERM)
		waitErr := server.Wait()
		err = errors.Join(err, statusErr, scanErr, signalErr, waitErr)
	}()
	if err := r.awaitMount(start.Add(10 * time.Second)); err != nil {
		return 0, 0, err
	}
	if c.command == "mount" {
		return time.Since(start), 0, nil
	}
	time.Sleep(20 * time.Millisecond) // for the server to finish starting
	took, err = r.timeMounted(c)
	return took, 0, err
}

func (r *runner) awaitMount(deadline time.Time) error {
	for {
		_, err := os.Stat(r.mountpoint + "/README.md")
		if err == nil {
			return nil
		}
		if time.Now().After(deadline) {
			return fmt.Errorf("no mount: %w", err)
		}
		time.Sleep(200 * time.Microsecond)
	}
}

func (r *runner) timeMounted(c benchCase) (time.Duration, error) {
	if c.before != "" {
		if _, _, err := r.time(c.before, r.mountpoint); err != nil {
			return 0, err
		}
	}
	if c.appends != nil {
		before, err := os.Stat(r.variables["LOG"])
		if err != nil {
			return 0, err
		}
		defer settle()
		//nolint:errcheck // a newer mtime does the next run no harm
		defer os.Chtimes(r.variables["LOG"], time.Time{}, before.ModTime())
		//nolint:errcheck // a longer store does the next run no harm
		defer os.Truncate(r.variables["LOG"], before.Size())
		if err := c.appends(r.store, r.variables["LOG"]); err != nil {
			return 0, err
		}
	}
	if c.appends != nil || c.before != "" {
		time.Sleep(time.Second) // until nothing is trusted any more
	}
	if c.during != "" {
		return r.timeBeside(c)
	}
	took, _, err := r.time(c.command, r.mountpoint)
	return took, err
}

// timeBeside returns the median of a command that is repeated while another runs.
func (r *runner) timeBeside(c benchCase) (time.Duration, error) {
	var stop atomic.Bool
	var beside sync.WaitGroup
	defer beside.Wait()
	defer stop.Store(true)
	beside.Go(func() {
		for c.during != "true" && !stop.Load() {
			_, _, _ = r.time(c.during, r.mountpoint)
		}
	})
	var times []time.Duration
	for range 15 {
		time.Sleep(50 * time.Millisecond)
		took, _, err := r.time(c.command, r.mountpoint)
		if err != nil {
			return 0, err
		}
		times = append(times, took)
	}
	return time.Duration(median(times) * float64(time.Millisecond)), nil
}

// resetOwnPeak makes the benchmark's peak memory less than any command's. Linux starts a child's
// peak at its parent's.
func resetOwnPeak() error {
	const resetPeak = "5"
	debug.FreeOSMemory()
	return os.WriteFile("/proc/self/clear_refs", []byte(resetPeak), 0)
}

// peakOf returns a process's peak resident memory, which Linux counts in KiB.
func peakOf(state *os.ProcessState) uint64 {
	if state == nil {
		return 0
	}
	return uint64(state.SysUsage().(*syscall.Rusage).Maxrss) << 10
}
