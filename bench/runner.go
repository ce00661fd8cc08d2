package main

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"acpfs/internal/synth"
)

// runner times commands on one store.
type runner struct {
	binary, home, mountpoint, store string
	variables                       map[string]string
}

func newRunner(binary, dir, store string) (*runner, error) {
	r := &runner{binary: binary, home: filepath.Join(dir, "home"), mountpoint: filepath.Join(dir, "mnt"), store: store}
	var logs []string
	err := filepath.WalkDir(store, func(path string, _ fs.DirEntry, err error) error {
		if strings.HasSuffix(path, "json") && !strings.HasSuffix(path, ".json") || strings.HasSuffix(path, ".jsonl") {
			logs = append(logs, path)
		}
		return err
	})
	session := id
	log := ""
	for _, path := range logs {
		if strings.Contains(path, id) || !strings.Contains(log, id) {
			log = path
		}
	}
	if strings.Contains(log, "rollout-") {
		stem := strings.TrimSuffix(log, ".jsonl")
		session = stem[len(stem)-len(id):]
	}
	r.variables = map[string]string{
		"S":     "sessions/" + session,
		"STORE": store,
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
	words := strings.Fields(os.Expand(line, func(name string) string { return r.variables[name] }))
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
	command := r.command(line)
	if strings.HasPrefix(line, "grep") { // which stops at the first hit if its output is /dev/null
		command.Stdout = new(strings.Builder)
	}
	command.Dir = dir
	start := time.Now()
	err := command.Run()
	isSearch := strings.HasPrefix(line, "rg ") || strings.Contains(line, "grep ")
	var exit *exec.ExitError
	if isSearch && errors.As(err, &exit) && exit.ExitCode() == 1 {
		err = nil
	}
	return time.Since(start), command.ProcessState, err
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
	if strings.HasPrefix(c.command, "acpfs ") {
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
	if c.appends {
		before, err := os.Stat(r.variables["LOG"])
		if err != nil {
			return 0, err
		}
		//nolint:errcheck // a longer store does the next run no harm
		defer os.Truncate(r.variables["LOG"], before.Size())
		s := synth.New(2)
		s.Now = s.Now.AddDate(5, 0, 0)
		log := s.Claude(r.store, "/srv/almanac", id)
		log.Parent = `"elsewhere"`
		log.Bash("make", log.Code(4000), 0)
		log.Close()
	}
	if c.appends || c.before != "" {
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

// peakOf returns a process's peak resident memory, which Linux counts in KiB.
func peakOf(state *os.ProcessState) uint64 {
	if state == nil {
		return 0
	}
	return uint64(state.SysUsage().(*syscall.Rusage).Maxrss) << 10
}
