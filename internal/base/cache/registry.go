package cache

import (
	"maps"
	"sync"
)

// Registry keeps one value for each thing that exists in a store, so that what is
// known of it carries over from one listing to the next.
type Registry[K comparable, V any] struct {
	mu      sync.Mutex // guards both
	entries map[K]registered[V]
	round   int
}

type registered[V any] struct {
	value V
	round int
}

// Get returns the value for key, which create makes the first time.
func (r *Registry[K, V]) Get(key K, create func() V) V {
	r.mu.Lock()
	defer r.mu.Unlock()
	entry, found := r.entries[key]
	if !found {
		entry.value = create()
	}
	if r.entries == nil {
		r.entries = map[K]registered[V]{}
	}
	entry.round = r.round
	r.entries[key] = entry
	return entry.value
}

// Sweep forgets the values that nothing has asked for since the sweep before last.
// A full listing calls it, having just asked for all that exist.
func (r *Registry[K, V]) Sweep() {
	r.mu.Lock()
	defer r.mu.Unlock()
	maps.DeleteFunc(r.entries, func(_ K, entry registered[V]) bool { return entry.round < r.round-1 })
	r.round++
}
