package main

import (
	"os"
	"runtime"
	"runtime/debug"
	"unsafe"
)

const (
	ballastBytes  = 12 << 20
	hugePageBytes = 2 << 20
)

// ballast is never touched, so it takes no memory. It keeps the collector from running
// every few megabytes while the heap is small.
var ballast [][]byte

func tuneRuntime() {
	postponeFirstCollection()
	// The heap grows 4 MiB at a time, so the odd 8 KiB leave room after the ballast.
	next := addBallast(ballastBytes + 8<<10)
	next = addBallast(hugePageBytes - int(next%hugePageBytes))
	// What is allocated from now on most likely lies there. Touching it page by page would be a
	// fifth of a short command's time.
	adviseHugePages(next, 3*hugePageBytes)
}

// postponeFirstCollection keeps the ballast itself from starting one, which a short command does not need.
func postponeFirstCollection() {
	const percent = 600 // of the runtime's 4 MiB, which is twice the ballast
	usual := debug.SetGCPercent(percent)
	garbage := new(*byte)
	runtime.AddCleanup(garbage, func(usual int) { debug.SetGCPercent(usual) }, usual)
}

// addBallast returns the address after it.
func addBallast(size int) uintptr {
	memory := make([]byte, size)
	ballast = append(ballast, memory)
	return addressOf(memory) + uintptr(size)
}

func addressOf(memory []byte) uintptr { return uintptr(unsafe.Pointer(unsafe.SliceData(memory))) }

// addThreads is for a mount. With a few more threads than cores, the system's scheduler lets
// a short request in at once, where Go's would leave it queued behind a whole pass.
func addThreads() { runtime.GOMAXPROCS(runtime.GOMAXPROCS(0) + 2) }

// warmUp has the system hand over the memory that the first request will use, which
// would otherwise spend more time on page faults than on its page.
func warmUp() {
	memory := make([]byte, 6<<20)
	adviseHugePages(addressOf(memory), len(memory))
	for i := 0; i < len(memory); i += os.Getpagesize() {
		memory[i] = 1
	}
	runtime.GC()
}
