package main

import (
	"os"
	"path/filepath"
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

// settle waits after a write to a store. For 2 seconds acpfs does not trust a file's times,
// and reads the file to check what it has cached.
func settle() { time.Sleep(2100 * time.Millisecond) }

func (r *runner) cacheDir() string { return filepath.Join(r.home, ".cache", "acpfs") }

func (r *runner) clearCache() error {
	r.rehearsed = ""
	return os.RemoveAll(r.cacheDir())
}

// cacheShare returns the cache's size as a percentage of the store's.
func (r *runner) cacheShare() float64 {
	return 100 * float64(diskcache.Size(r.cacheDir())) / float64(r.storeBytes)
}
