package main

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// Go collects once the heap has doubled, which for a small heap is every 4 MiB. A higher GOGC
// mends that, but lets a large heap grow fivefold, and a fixed memory limit would keep a mount that
// needs more collecting without rest. So GOGC starts high and falls to Go's own as the heap grows,
// and the limit rises once the heap comes near it.
// Benchmark: acpfs grep with an empty cache, on real.
const (
	usualGCPercent   = 100
	highestGCPercent = 400
	// extraGarbageBytes may pile up between two collections, beyond what Go would allow.
	extraGarbageBytes = 16 << 20
	// usualLimitBytes keeps the process, with its code, under 128 MiB.
	usualLimitBytes = 100 << 20
)

// tuneCollector leaves the collector alone if the user has set it.
func tuneCollector() {
	if os.Getenv("GOGC") == "" && os.Getenv("GOMEMLIMIT") == "" {
		paceCollector(0)
	}
}

// paceCollector sets GOGC and the limit for a heap of some size, and again after each collection.
func paceCollector(liveBytes uint64) {
	debug.SetGCPercent(gcPercentFor(liveBytes))
	debug.SetMemoryLimit(max(usualLimitBytes, int64(liveBytes+liveBytes/2)))
	garbage := new(*byte) // the next collection frees it, and so runs its cleanup
	runtime.AddCleanup(garbage, func(struct{}) { paceCollector(liveHeapBytes()) }, struct{}{})
}

func gcPercentFor(liveBytes uint64) int {
	extraPercent := 100 * extraGarbageBytes / max(liveBytes, 1)
	return int(min(usualGCPercent+extraPercent, highestGCPercent))
}

func liveHeapBytes() uint64 {
	samples := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(samples)
	return samples[0].Value.Uint64()
}

// addThreads is for a mount. With a few more threads than cores, the system's scheduler lets
// a short request in at once, where Go's would leave it queued behind a whole pass.
func addThreads() { runtime.GOMAXPROCS(runtime.GOMAXPROCS(0) + 2) }
