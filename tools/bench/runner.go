package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"time"
)

// Two commands are not run as they are written.
const (
	// mounting is the wait until a new mount answers.
	mounting = "mount"
	// idle, in a baseline, is the case itself with nothing beside it.
	idle = "idle"
)

// runner times commands on one store.
type runner struct {
	*bench
	store      store
	storeBytes int64
	variables  map[string]string
	// pattern is what $PATTERN stands for.
	pattern pattern
	// workDir is the mount while there is one.
	workDir string
	// rehearsed is the work that the cache has been filled for.
	rehearsed string
}

func (b *bench) newRunner(s store, dir string) *runner {
	return &runner{bench: b, store: s, variables: map[string]string{"STORE": dir}, workDir: "/"}
}

// timing is the medians of a case's runs, and the most memory that one took.
type timing struct {
	cost
	baseline time.Duration
	pattern  pattern
}

func (t timing) ratio() float64 { return float64(t.wall) / float64(t.baseline) }

// timePatterns times a case with each of its patterns, or once if it has none.
func (r *runner) timePatterns(c benchCase) ([]timing, error) {
	if err := r.define(fmt.Sprint(c.command, c.baseline)); err != nil {
		return nil, err
	}
	patterns := []pattern{{}}
	if c.patterns != nil {
		var err error
		if patterns, err = c.patterns(r); err != nil {
			return nil, err
		}
	}
	var timings []timing
	for _, r.pattern = range patterns {
		t, err := r.timeRuns(c)
		if err != nil {
			return nil, err
		}
		timings = append(timings, t)
	}
	return timings, nil
}

func (r *runner) timeRuns(c benchCase) (timing, error) {
	if c.cache == full {
		if err := r.rehearse(c); err != nil {
			return timing{}, err
		}
	}
	var walls, cpus, baselines []time.Duration
	var peak uint64
	for range r.runs {
		took, err := r.measure(c, nil)
		if err != nil {
			return timing{}, err
		}
		baseline, err := r.baseline(c)
		if err != nil {
			return timing{}, err
		}
		walls = append(walls, took.wall)
		cpus = append(cpus, took.cpu)
		baselines = append(baselines, baseline)
		peak = max(peak, took.peak)
	}
	return timing{cost{median(walls), median(cpus), peak}, median(baselines), r.pattern}, r.rehearse(c)
}

func median(times []time.Duration) time.Duration {
	slices.Sort(times)
	return times[len(times)/2]
}

// byteCount counts what is written to it.
type byteCount int64

func (n *byteCount) Write(bytes []byte) (int, error) {
	*n += byteCount(len(bytes))
	return len(bytes), nil
}

// rehearse does a case's work untimed, and to its end even if the case stops at `| head`. That fills
// the cache. It also checks that there is output, which timed runs discard.
func (r *runner) rehearse(c benchCase) error {
	c.command, _, _ = strings.Cut(c.command, " | ")
	work := fmt.Sprint(c.command, r.pattern)
	if r.rehearsed == work || c.command == mounting {
		return nil
	}
	c.cache = full
	var output byteCount
	if _, err := r.measure(c, &output); err != nil {
		return err
	}
	lacksWord := r.store.isReal() && strings.Contains(c.command, rare)
	if output == 0 && !c.mayFindNothing && !lacksWord {
		return fmt.Errorf("%s: no output", c.command)
	}
	r.rehearsed = work
	return nil
}

func (r *runner) baseline(c benchCase) (time.Duration, error) {
	var total time.Duration
	for _, t := range c.baseline {
		var took cost
		var err error
		if t.command == idle {
			c.during = idle
			took, err = r.measure(c, nil)
		} else {
			took, err = r.run(t.command, nil)
		}
		if err != nil {
			return 0, err
		}
		total += time.Duration(t.weight * float64(took.wall))
	}
	return total, nil
}

// measure runs a case once, on a fresh mount unless it needs none. The CPU time and the memory are acpfs's.
func (r *runner) measure(c benchCase, output io.Writer) (cost, error) {
	if c.cache == empty {
		if err := r.clearCache(); err != nil {
			return cost{}, err
		}
	}
	if err := resetOwnPeak(); err != nil {
		return cost{}, err
	}
	if !c.needsMount() {
		return r.run(c.command, output)
	}
	mountpoint := filepath.Join(r.scratch, "mnt")
	start := time.Now()
	server := r.command("acpfs mount " + mountpoint)
	if err := server.Start(); err != nil {
		return cost{}, err
	}
	err := awaitMount(mountpoint, start.Add(10*time.Second))
	wall := time.Since(start)
	if err == nil && c.command != mounting {
		time.Sleep(20 * time.Millisecond) // for the server to finish starting
		r.workDir = mountpoint
		wall, err = r.timeMounted(c, output)
		r.workDir = "/"
	}
	if err := errors.Join(err, server.Process.Signal(syscall.SIGTERM), server.Wait()); err != nil {
		return cost{}, err
	}
	return costOf(server.ProcessState, wall), nil
}

func awaitMount(mountpoint string, deadline time.Time) error {
	for {
		_, err := os.Stat(mountpoint + "/README.md")
		if err == nil {
			return nil
		}
		if time.Now().After(deadline) {
			return fmt.Errorf("no mount: %w", err)
		}
		time.Sleep(200 * time.Microsecond)
	}
}

func (r *runner) timeMounted(c benchCase, output io.Writer) (time.Duration, error) {
	if c.before != "" {
		if _, err := r.run(c.before, nil); err != nil {
			return 0, err
		}
	}
	if c.appends != nil {
		log := r.variables["LOG"]
		before, err := os.Stat(log)
		if err != nil {
			return 0, err
		}
		defer settle()
		//nolint:errcheck // a newer mtime does the next run no harm
		defer os.Chtimes(log, time.Time{}, before.ModTime())
		//nolint:errcheck // a longer store does the next run no harm
		defer os.Truncate(log, before.Size())
		if err := c.appends(r.variables["STORE"], log); err != nil {
			return 0, err
		}
	}
	if c.before != "" {
		time.Sleep(time.Second) // until nothing is trusted any more
	}
	if c.during != "" {
		return r.timeBeside(c, output)
	}
	took, err := r.run(c.command, output)
	return took.wall, err
}

// timeBeside returns the median of a command that is repeated while another runs.
func (r *runner) timeBeside(c benchCase, output io.Writer) (time.Duration, error) {
	var stop atomic.Bool
	var beside sync.WaitGroup
	defer beside.Wait()
	defer stop.Store(true)
	beside.Go(func() {
		for c.during != idle && !stop.Load() {
			_, _ = r.run(c.during, nil)
		}
	})
	var times []time.Duration
	for range 15 {
		time.Sleep(50 * time.Millisecond)
		took, err := r.run(c.command, output)
		if err != nil {
			return 0, err
		}
		times = append(times, took.wall)
	}
	return median(times), nil
}

// resetOwnPeak makes the benchmark's peak memory less than any command's. Linux starts a child's
// peak at its parent's.
func resetOwnPeak() error {
	const resetPeak = "5"
	debug.FreeOSMemory()
	return os.WriteFile("/proc/self/clear_refs", []byte(resetPeak), 0)
}
