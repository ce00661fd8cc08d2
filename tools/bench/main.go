// Command bench times acpfs on generated stores, through real mounts and through its
// subcommands, and prints each median beside a baseline from the same run.
//
//	go run ./tools/bench [-runs N] [-scale N] [-only REGEXP] [-list] [-dir DIR] [-seed N] [-store DIR [-megabytes N]]
package main

import (
	"cmp"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
)

type options struct {
	dir, only, store string
	runs             int
	scale, megabytes int64
	seed             uint64
	lists            bool
}

func main() {
	var o options
	flag.StringVar(&o.dir, "dir", filepath.Join(os.TempDir(), "acpfs-bench"),
		"where the stores are generated, and kept for the next run (7 GB times the scale)")
	flag.IntVar(&o.runs, "runs", 9, "runs for each median")
	flag.Int64Var(&o.scale, "scale", 1, "multiplies the sizes of the large stores")
	flag.StringVar(&o.only, "only", "", "run only the cases whose lines in -list match, such as 'headline.*real'")
	flag.BoolVar(&o.lists, "list", false, "print each case's group, work, store and cache, and run none")
	flag.StringVar(&o.store, "store", "", "add a store named real, made of copies of this one's sessions")
	flag.Int64Var(&o.megabytes, "megabytes", 300, "the size of the store that -store adds; 0 reads that one in place")
	flag.Uint64Var(&o.seed, "seed", 1, "draws the patterns that are searched for")
	flag.Parse()
	if err := bench(o); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func bench(o options) error {
	wanted, err := regexp.Compile(o.only)
	if err != nil {
		return err
	}
	var chosen []benchCase
	for _, g := range groups(o.scale) {
		for _, c := range g.cases {
			line := fmt.Sprintf("%s: %s, %s, %s", g.name, c.name, c.store, c.cache)
			if !wanted.MatchString(line) || c.store == realStore && o.store == "" {
				continue
			}
			chosen = append(chosen, c)
			if o.lists {
				fmt.Println(line)
			}
		}
	}
	if chosen == nil {
		return fmt.Errorf("no case matches %q; -list shows them, and those on %s need -store", o.only, realStore)
	}
	if o.lists {
		return nil
	}
	return runCases(chosen, o)
}

func runCases(cases []benchCase, o options) (err error) {
	o.dir, err = filepath.Abs(o.dir)
	if err != nil {
		return err
	}
	binary := filepath.Join(o.dir, "acpfs")
	build := exec.Command("go", "build", "-o", binary, "acpfs/cmd/acpfs")
	build.Env = append(os.Environ(), "CGO_ENABLED=0") // as the packages are built
	if output, err := build.CombinedOutput(); err != nil {
		return fmt.Errorf("building: %w: %s", err, output)
	}
	fmt.Println("| Work | Store | Cache | ms | Baseline ms | Ratio | Target | Peak memory | Cache's size |")
	fmt.Println("|---|---|---|--:|--:|--:|--:|--:|--:|")
	for _, c := range cases {
		store, err := writeStore(c.store, o)
		if err != nil {
			return err
		}
		if strings.Contains(c.command, "$COPY") {
			// As a user's timer would, so that the mtimes are kept.
			if err := exec.Command("rsync", "-a", "--delete", store+"/", store+copySuffix).Run(); err != nil {
				return fmt.Errorf("copying %s: %w", c.store, err)
			}
			settle()
		}
		r, err := newRunner(binary, store, o)
		if err == nil {
			err = report(r, c, o.runs)
		}
		if err != nil {
			return fmt.Errorf("%s on %s: %w", c.name, c.store, err)
		}
	}
	return nil
}

// timing is the medians of a case's runs, in milliseconds, and the most memory that one took.
type timing struct {
	pattern        pattern
	took, baseline float64
	peak           uint64
}

func (t timing) ratio() float64 { return t.took / t.baseline }

func report(r *runner, c benchCase, runs int) error {
	if err := r.clearHome(); err != nil {
		return err
	}
	timings, err := timePatterns(r, c, runs)
	if err != nil {
		return err
	}
	slices.SortFunc(timings, func(a, b timing) int { return cmp.Compare(b.ratio(), a.ratio()) })
	worst := timings[0]
	work := "`" + c.name + "`"
	if c.patterns != nil {
		work += fmt.Sprintf(": `%v`", worst.pattern)
	}
	if len(timings) > 1 {
		work += fmt.Sprintf(", the worst of %d (median ratio %.2f)", len(timings), timings[len(timings)/2].ratio())
	}
	target := ""
	if c.target > 0 {
		target = fmt.Sprint(c.target)
		if worst.ratio() > c.target {
			target += " missed"
		}
	}
	fmt.Printf("| %s | %s | %s | %.1f | %.1f | %.2f | %s | %s | %s |\n", work, c.store, c.cache,
		worst.took, worst.baseline, worst.ratio(), target, humanize.IBytes(worst.peak), r.cacheShare(c))
	return nil
}

// timePatterns times a case with each of its patterns, or once if it has none.
func timePatterns(r *runner, c benchCase, runs int) ([]timing, error) {
	if c.patterns == nil {
		only, err := timeRuns(r, c, runs)
		return []timing{only}, err
	}
	patterns, err := c.patterns(r)
	if err != nil {
		return nil, err
	}
	var timings []timing
	for _, p := range patterns {
		r.pattern = p
		t, err := timeRuns(r, c, runs)
		if err != nil {
			return nil, err
		}
		fmt.Fprintf(os.Stderr, "%6.2f %v\n", t.ratio(), p)
		timings = append(timings, t)
	}
	return timings, nil
}

func timeRuns(r *runner, c benchCase, runs int) (timing, error) {
	if c.cache == full {
		if err := r.fillCache(c); err != nil {
			return timing{}, err
		}
	}
	var times, baselines []time.Duration
	var peak uint64
	for i := range runs + 1 {
		took, memory, err := r.measure(c)
		if err != nil {
			return timing{}, err
		}
		baseline, err := r.baseline(c)
		if err != nil {
			return timing{}, err
		}
		if i > 0 { // the first run brings the store into the page cache
			times = append(times, took)
			baselines = append(baselines, baseline)
			peak = max(peak, memory)
		}
	}
	return timing{pattern: r.pattern, took: median(times), baseline: median(baselines), peak: peak}, nil
}

// median returns milliseconds.
func median(times []time.Duration) float64 {
	slices.Sort(times)
	return times[len(times)/2].Seconds() * 1000
}
