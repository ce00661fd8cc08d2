package cache

import (
	"sync"
	"sync/atomic"
	"time"
)

// Lifetime is how long a look at a store is trusted. Two such looks and the
// kernel's timeout together stay under the second within which a change must show.
const Lifetime = 200 * time.Millisecond

// doubts counts the calls of Doubt.
var doubts atomic.Uint64

// Doubt ends the life of every Fresh value. It is for a request that has found a
// log rewritten under it and is about to try again.
func Doubt() { doubts.Add(1) }

// Fresh is a value that is loaded again, on demand, once it is older than Lifetime.
// Nothing runs in between, so an idle mount does no work.
type Fresh[V any] struct {
	mu     sync.Mutex // held during the load, which concurrent callers thereby share
	value  V
	err    error
	loaded time.Time
	doubts uint64
}

// Peek returns the value if it is fresh, and never loads.
func (f *Fresh[V]) Peek() (value V, fresh bool) {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.value, f.err == nil && !f.expired()
}

func (f *Fresh[V]) expired() bool {
	return f.doubts != doubts.Load() || time.Since(f.loaded) > Lifetime
}

// Expire makes the next Get load again.
func (f *Fresh[V]) Expire() {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.loaded = time.Time{}
}

// Get returns the value. load is given the previous one, to reuse what still holds.
func (f *Fresh[V]) Get(load func(previous V) (V, error)) (V, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if now := doubts.Load(); f.expired() {
		f.value, f.err = load(f.value)
		f.loaded, f.doubts = time.Now(), now
	}
	return f.value, f.err
}
