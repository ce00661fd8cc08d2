package ndjson

import (
	"errors"
	"io/fs"
	"maps"
	"sync"

	"acpfs/internal/base/spool"
	"acpfs/safeopen"
)

// If one segment of a log cannot be read, pages are cut from the others. What is worked out that way
// is wrong once the segment can be read again, say after a chmod. So nothing goes to the cache on disk
// while a failure lasts, and what is in memory is forgotten when it has passed.

// isShortage reports whether descriptors, memory or $TMPDIR have run out. That is no fault of a
// segment, so the request fails instead of stepping over it.
func isShortage(err error) bool { return safeopen.IsShortage(err) || spool.IsError(err) }

// failures is the storages of one log that could not be read.
type failures struct {
	mu      sync.Mutex // guards both
	lasting map[Storage]failure
	// recoveries counts the times that some have passed.
	recoveries uint64
}

// failure is why a storage could not be read.
type failure struct {
	// isDamage is set if its bytes are at fault, as in a broken archive. stamp is then their state.
	isDamage bool
	stamp    Stamp
}

func (all *failures) add(storage Storage, err error) {
	var f failure
	if _, isSystems := errors.AsType[*fs.PathError](err); !isSystems && !isShortage(err) {
		var stampErr error
		f.stamp, stampErr = storage.stamp()
		f.isDamage = stampErr == nil
	}
	all.mu.Lock()
	defer all.mu.Unlock()
	if all.lasting == nil {
		all.lasting = map[Storage]failure{}
	}
	all.lasting[storage] = f
}

// hasPassed reports whether another try may succeed, or the storage has gone.
func (f failure) hasPassed(storage Storage) bool {
	now, err := storage.stamp()
	if err != nil {
		return safeopen.IsMissing(err)
	}
	return !f.isDamage || now != f.stamp
}

// forgetPassed looks at each storage again, and returns the count of recoveries.
func (all *failures) forgetPassed() (recoveries uint64) {
	all.mu.Lock()
	lasting := maps.Clone(all.lasting)
	all.mu.Unlock()
	var passed []Storage
	for storage, f := range lasting {
		if f.hasPassed(storage) {
			passed = append(passed, storage)
		}
	}
	all.mu.Lock()
	defer all.mu.Unlock()
	for _, storage := range passed {
		delete(all.lasting, storage)
	}
	if passed != nil {
		all.recoveries++
	}
	return all.recoveries
}

// HasFailed reports whether what was worked out from the view may lack something that could not be read.
func (v *View) HasFailed() bool {
	all := &v.epoch.failures
	all.mu.Lock()
	defer all.mu.Unlock()
	return len(all.lasting) > 0 || all.recoveries != v.Recoveries
}
