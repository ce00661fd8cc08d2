// Command bench times acpfs on generated stores, through real mounts and through its
// subcommands, and prints each median beside a baseline from the same run.
//
//	go run ./bench [-runs N] [-scale N] [-only REGEXP] [-dir DIR]
package main

import (
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"time"

	"github.com/dustin/go-humanize"
)

func main() {
	dir := flag.String("dir", filepath.Join(os.TempDir(), "acpfs-bench"),
		"where the stores are generated, and kept for the next run (4 GB times the scale)")
	runs := flag.Int("runs", 9, "runs for each median")
	scale := flag.Int64("scale", 1, "multiplies the sizes of the large stores")
	only := flag.String("only", "", "run only the cases whose name, a space and store match")
	flag.Parse()
	if err := bench(*dir, *runs, *scale, *only); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func bench(dir string, runs int, scale int64, only string) error {
	wanted, err := regexp.Compile(only)
	if err != nil {
		return err
	}
	if dir, err = filepath.Abs(dir); err != nil {
		return err
	}
	binary := filepath.Join(dir, "acpfs")
	if output, err := exec.Command("go", "build", "-o", binary, "acpfs/cmd/acpfs").CombinedOutput(); err != nil {
		return fmt.Errorf("building: %w: %s", err, output)
	}
	fmt.Println("| Work | Store | ms | Baseline ms | Ratio | Target | Peak memory |\n|---|---|--:|--:|--:|--:|--:|")
	for _, c := range slices.Concat(cases...) {
		if !wanted.MatchString(c.name + " " + c.store) {
			continue
		}
		store, err := generate(dir, c.store, scale)
		if err != nil {
			return err
		}
		r, err := newRunner(binary, dir, store)
		if err == nil {
			err = report(r, c, runs)
		}
		if err != nil {
			return fmt.Errorf("%s on %s: %w", c.name, c.store, err)
		}
	}
	return nil
}

func report(r *runner, c benchCase, runs int) error {
	var times, baselines []time.Duration
	var peak uint64
	for i := range runs + 1 {
		took, memory, err := r.measure(c)
		if err != nil {
			return err
		}
		baseline, err := r.baseline(c)
		if err != nil {
			return err
		}
		if i > 0 { // the first run brings the store into the page cache
			times = append(times, took)
			baselines = append(baselines, baseline)
			peak = max(peak, memory)
		}
	}
	took := median(times)
	baseline := median(baselines)
	target := ""
	if c.target > 0 {
		target = fmt.Sprint(c.target)
		if took/baseline > c.target {
			target += " missed"
		}
	}
	fmt.Printf("| `%s` | %s | %.1f | %.1f | %.1f | %s | %s |\n", c.name,
		c.store, took, baseline, took/baseline, target, humanize.IBytes(peak))
	return nil
}

// median returns milliseconds.
func median(times []time.Duration) float64 {
	slices.Sort(times)
	return times[len(times)/2].Seconds() * 1000
}
