package safeopen

import (
	"errors"
	"math"
	"slices"

	"golang.org/x/sys/unix"
)

// IsShortage reports whether a call failed because the process or the machine has run out of descriptors
// or memory. That says nothing of the file: it must not pass for absent or damaged, and the next try may work.
func IsShortage(err error) bool {
	errno, isErrno := errors.AsType[unix.Errno](err)
	return isErrno && slices.Contains([]unix.Errno{unix.EMFILE, unix.ENFILE, unix.ENOMEM}, errno)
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
