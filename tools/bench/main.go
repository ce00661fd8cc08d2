// Command bench times every feature of acpfs on each kind of store, through real mounts and through
// its subcommands, and prints each median beside a baseline from the same run.
//
//	go run ./tools/bench [-only REGEXP] [-list] [-runs N] [-scale N,N] [-store DIR]... [-megabytes N] [-dir DIR]
package main

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

type bench struct {
	dir, only, binary string
	originals         []string
	scales            []scale
	runs              int
	megabytes         int64
	seed              uint64
	lists             bool

	// scratch has the mount and home, which is acpfs's $HOME.
	scratch, home string
	report        report
}

func main() {
	b := bench{scales: []scale{1}}
	flag.StringVar(&b.dir, "dir", filepath.Join(os.TempDir(), "acpfs-bench"),
		"where the stores are generated, and kept for the next run (7 GB times the scale)")
	flag.IntVar(&b.runs, "runs", 9, "runs for each median; 0 only generates the stores")
	flag.Func("scale", "multiplies the stores' sizes; `0.1,1` times each case at both (default 1)", b.setScales)
	flag.StringVar(&b.only, "only", "", "run only the cases whose lines in -list match, such as 'search.*real'")
	flag.BoolVar(&b.lists, "list", false, "print each case's group, work, store and cache, and run none")
	flag.Func("store", "add a store named real, made of copies of the sessions in `DIR`; if repeated, real-DIR", b.addOriginal)
	flag.Int64Var(&b.megabytes, "megabytes", 300, "the size of each store that -store adds; 0 reads the original in place")
	flag.Uint64Var(&b.seed, "seed", 1, "draws the patterns that are searched for")
	flag.StringVar(&b.binary, "binary", "", "time this acpfs, and build none")
	flag.Parse()
	if err := b.main(); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func (b *bench) setScales(list string) error {
	b.scales = nil
	for text := range strings.SplitSeq(list, ",") {
		factor, err := strconv.ParseFloat(text, 64)
		if err != nil || factor <= 0 {
			return fmt.Errorf("%q is not a number above 0", text)
		}
		b.scales = append(b.scales, scale(factor))
	}
	slices.Sort(b.scales)
	return nil
}

func (b *bench) addOriginal(dir string) error {
	dir, err := filepath.Abs(dir)
	b.originals = append(b.originals, dir)
	return err
}

func (b *bench) main() error {
	wanted, err := regexp.Compile(b.only)
	if err != nil {
		return err
	}
	cases := slices.DeleteFunc(allCases(b.originals), func(c benchCase) bool { return !wanted.MatchString(c.line()) })
	if len(cases) == 0 {
		return fmt.Errorf("no case matches %q; -list shows them, and those on real need -store", b.only)
	}
	if b.lists {
		for _, c := range cases {
			fmt.Println(c.line())
		}
		return nil
	}
	if err := b.makeScratch(); err != nil {
		return err
	}
	defer os.RemoveAll(b.scratch)
	if err := b.build(); err != nil {
		return err
	}
	var failures error
	for len(cases) > 0 {
		end := slices.IndexFunc(cases, func(c benchCase) bool { return c.store.name != cases[0].store.name })
		if end < 0 {
			end = len(cases)
		}
		for _, by := range b.scales {
			failures = errors.Join(failures, b.timeStore(cases[:end], by))
		}
		cases = cases[end:]
	}
	b.report.summarise()
	return failures
}

func (b *bench) makeScratch() (err error) {
	if b.dir, err = filepath.Abs(b.dir); err != nil {
		return err
	}
	if err := os.MkdirAll(b.dir, 0o700); err != nil {
		return err
	}
	b.scratch, err = os.MkdirTemp(b.dir, "run-")
	b.home = filepath.Join(b.scratch, "home")
	return err
}

func (b *bench) build() (err error) {
	if b.binary != "" {
		b.binary, err = filepath.Abs(b.binary)
		return err
	}
	b.binary = filepath.Join(b.scratch, "acpfs")
	build := exec.Command("go", "build", "-o", b.binary, "acpfs/cmd/acpfs")
	build.Env = append(os.Environ(), "CGO_ENABLED=0") // as the packages are built
	if output, err := build.CombinedOutput(); err != nil {
		return fmt.Errorf("building: %w: %s", err, output)
	}
	return nil
}

// timeStore times the cases of one store. One that fails has no row, and the others go on.
func (b *bench) timeStore(cases []benchCase, by scale) (failures error) {
	s := cases[0].store
	s.scale = by
	dir, err := b.prepare(s)
	if err != nil || b.runs == 0 {
		return err
	}
	r := b.newRunner(s, dir)
	if err := errors.Join(os.RemoveAll(b.home), r.warm()); err != nil {
		return err
	}
	for _, c := range cases {
		c.store = s
		timings, err := r.timePatterns(c)
		if err != nil {
			failures = errors.Join(failures, fmt.Errorf("%s, x%v: %w", c.line(), by, err))
			continue
		}
		b.report.add(newRow(c, timings, r))
	}
	return failures
}
