package cache

import (
	"sync"
	"time"

	"acpfs/safeopen"
)

// Lifetime is how long a look at a store is trusted. Two such looks and the
// kernel's timeout together stay under the second within which a change must show.
const Lifetime = 200 * time.Millisecond

// Fresh is a value that is loaded again, on demand, once it is older than Lifetime.
// Nothing runs in between, so an idle mount does no work.
type Fresh[V any] struct {
	loading sync.Mutex // held during a load, which concurrent callers thereby share
	mu      sync.Mutex // guards last; never held during a load
	last    look[V]
}

type look[V any] struct {
	value V
	err   error
	taken time.Time
}

func (f *Fresh[V]) lastLook() (last look[V], fresh bool) {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.last, time.Since(f.last.taken) <= Lifetime
}

// Peek returns the value if it is fresh. It never loads, and never waits for a load.
func (f *Fresh[V]) Peek() (value V, fresh bool) {
	last, fresh := f.lastLook()
	return last.value, fresh && last.err == nil
}

// Expire makes the next Get load again.
func (f *Fresh[V]) Expire() {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.last.taken = time.Time{}
}

// Set notes a look that has just been taken.
func (f *Fresh[V]) Set(value V) { f.note(value, nil) }

func (f *Fresh[V]) note(value V, err error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.last = look[V]{value, err, time.Now()}
}

// Get returns the value. load is given the previous one, to reuse what still holds.
// What is loaded while descriptors run out may lack files, so it is not kept.
func (f *Fresh[V]) Get(load func(previous V) (V, error)) (V, error) {
	f.loading.Lock()
	defer f.loading.Unlock()
	last, fresh := f.lastLook()
	if fresh {
		return last.value, last.err
	}
	began := safeopen.Now()
	value, err := load(last.value)
	if safeopen.ShortageSince(began) == nil {
		f.note(value, err)
	}
	return value, err
}

// FreshByKey is a Fresh for each of some keys. They all expire at once.
type FreshByKey[K comparable, V any] struct {
	looks Fresh[*Registry[K, *Fresh[V]]]
}

// Get returns the value for key. Concurrent callers share one load.
func (f *FreshByKey[K, V]) Get(key K, load func(K) V) V {
	looks, _ := f.looks.Get(func(*Registry[K, *Fresh[V]]) (*Registry[K, *Fresh[V]], error) {
		return new(Registry[K, *Fresh[V]]), nil
	})
	look := looks.Get(key, func() *Fresh[V] { return new(Fresh[V]) })
	value, _ := look.Get(func(V) (V, error) { return load(key), nil })
	return value
}
