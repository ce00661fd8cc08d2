package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"acpfs/internal/base/diskcache"
)

// cacheState is what acpfs's cache holds when a run starts.
type cacheState string

const (
	// empty is cleared before every run, so the time includes filling it.
	empty cacheState = "empty"
	// full has been filled by an earlier run of the same work.
	full cacheState = "full"
)

// with gives cases their state of the cache.
func with(state cacheState, groups ...[]benchCase) (cases []benchCase) {
	for _, group := range groups {
		for _, c := range group {
			c.cache = state
			cases = append(cases, c)
		}
	}
	return cases
}

// settle waits after a write to a store. For 2 seconds acpfs does not trust a file's times,
// and reads the file to check what it has cached.
func settle() { time.Sleep(2100 * time.Millisecond) }

func (r *runner) cacheDir() string { return filepath.Join(r.home, ".cache", "acpfs") }

// clearHome deletes the scratch $HOME, and the cache with it.
func (r *runner) clearHome() error { return os.RemoveAll(r.home) }

// fillCache does a case's work to its end, even if the case itself stops at `| head`.
func (r *runner) fillCache(c benchCase) error {
	c.command, _, _ = strings.Cut(c.command, " | ")
	_, _, err := r.measure(c)
	return err
}

// cacheShare returns the cell that gives the cache's size as a share of the logs'.
func (r *runner) cacheShare(c benchCase) string {
	if r.logBytes == 0 { // the store has only archives
		return ""
	}
	percent := 100 * float64(diskcache.Size(r.cacheDir())) / float64(r.logBytes)
	cell := fmt.Sprintf("%.1f%%", percent)
	const mostPercent = 10 // of real logs; generated ones are nearly all text
	if c.store == realStore && percent > mostPercent {
		cell += fmt.Sprintf(", over %d%%", mostPercent)
	}
	return cell
}
