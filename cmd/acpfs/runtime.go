package main

import (
	"os"
	"runtime"
)

// ballast is never touched, so it takes no memory. It keeps the collector from running
// every few megabytes while the heap is small.
var ballast []byte //nolint:unused // being there is its use

// tuneRuntime adds the ballast after the first collection. Making it starts one, and a short
// command needs none.
func tuneRuntime() {
	garbage := new(*byte)
	runtime.AddCleanup(garbage, func(size int) { ballast = make([]byte, size) }, 12<<20)
}

// addThreads is for a mount. With a few more threads than cores, the system's scheduler lets
// a short request in at once, where Go's would leave it queued behind a whole pass.
func addThreads() { runtime.GOMAXPROCS(runtime.GOMAXPROCS(0) + 2) }

// warmUp has the system hand over the memory that the first request will use, which
// would otherwise spend more time on page faults than on its page.
func warmUp() {
	memory := make([]byte, 6<<20)
	for i := 0; i < len(memory); i += os.Getpagesize() {
		memory[i] = 1
	}
	runtime.GC()
}
