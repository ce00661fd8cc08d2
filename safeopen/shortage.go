package safeopen

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"sync/atomic"

	"golang.org/x/sys/unix"
)

// IsShortage reports whether a call failed because the process or the machine has run out of descriptors
// or memory. That says nothing of the file: it must not pass for absent or damaged, and the next try may work.
func IsShortage(err error) bool {
	errno, isErrno := errors.AsType[unix.Errno](err)
	return isErrno && slices.Contains([]unix.Errno{unix.EMFILE, unix.ENFILE, unix.ENOMEM}, errno)
}

// Many callers take any failure for absence: HasDir says no, and an optional file reads as empty. So
// shortages are also noted for the whole process, and an answer that was made during one is not believed.
var lastShortage atomic.Pointer[error]

func noteShortage(err error) {
	if err != nil && IsShortage(err) {
		lastShortage.Store(new(fmt.Errorf("cannot open the stores' files: %w; see `ulimit -n`", err)))
	}
}

// Moment is a point in time, from which to ask for shortages.
type Moment struct{ lastShortage *error }

// Now returns the present moment.
func Now() Moment { return Moment{lastShortage.Load()} }

// ShortageSince returns the latest shortage that any call has met since a moment, or nil.
func ShortageSince(then Moment) error {
	if last := lastShortage.Load(); last != then.lastShortage {
		return *last
	}
	return nil
}

// The descriptors that stay open between requests get fixed shares of "ulimit -n". A quarter is left for reading.

// DescriptorsForOpenFiles is the share of the logs behind the files that are open on a mount.
func DescriptorsForOpenFiles() int { return descriptorLimit() / 2 }

// DescriptorsForSpools is the share of the temporary files that no request is reading.
func DescriptorsForSpools() int { return descriptorLimit() / 8 }

func descriptorsForRoots() int { return descriptorLimit() / 8 }

func descriptorLimit() int {
	var limit unix.Rlimit
	_ = unix.Getrlimit(unix.RLIMIT_NOFILE, &limit) // it fails only for an unknown resource
	return int(min(limit.Cur, math.MaxInt32))
}
