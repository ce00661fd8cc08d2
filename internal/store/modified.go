package store

import (
	"errors"
	"io/fs"
	"math"
	"slices"

	"acpfs/internal/event"
	"acpfs/safeopen"
)

// AnyTime is later than every record. It is the mtime of what stat cannot date.
const AnyTime = event.Time(math.MaxInt64 / 2)

// Modified returns the newest mtime of those of some files that are there, or AnyTime if none
// is, or one cannot be looked at.
func Modified(root safeopen.Root, names ...string) event.Time {
	times := make([]event.Time, 0, 1)
	for _, name := range names {
		modified, err := root.Modified(name)
		if errors.Is(err, fs.ErrNotExist) {
			continue
		}
		if err != nil {
			return AnyTime
		}
		times = append(times, event.Time(modified.UnixMilli()))
	}
	if len(times) == 0 {
		return AnyTime
	}
	return slices.Max(times)
}
