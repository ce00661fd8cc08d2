// Package cache holds what acpfs remembers between requests: two bounded LRUs whose
// loads are shared, and values that are trusted for a moment.
package cache

import (
	"errors"
	"math"
	"sync"

	"github.com/hashicorp/golang-lru/v2/simplelru"
)

// The caches are apart so that reading pages, which is cheap to repeat, never
// pushes out a table that took a pass over a log.
var (
	// Rendered holds bytes on their way to the kernel's cache.
	Rendered = New(16 << 20)
	// Tables holds page ranges, sizes and process tables.
	Tables = New(32 << 20)
)

// LRU is a cache bounded by the bytes that its values hold. The newest value
// stays even if it alone is over the budget.
type LRU struct {
	mu      sync.Mutex // guards everything below; never held during a load
	budget  int64
	used    int64
	entries *simplelru.LRU[any, entry]
	loading map[any]*flight
}

type entry struct {
	value any
	cost  int64
}

type flight struct {
	done  chan struct{}
	value any
	err   error
}

// entryOverhead stands for an entry's key, list element and map slot.
const entryOverhead = 256

var errLoadPanicked = errors.New("the load that this request waited for panicked")

// New returns an empty cache.
func New(budget int64) *LRU {
	c := &LRU{budget: budget, loading: map[any]*flight{}}
	c.entries, _ = simplelru.NewLRU(math.MaxInt, func(_ any, e entry) { c.used -= e.cost })
	return c
}

// SetBudget changes the bound, from the next insertion on.
func (c *LRU) SetBudget(bytes int64) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.budget = bytes
}

// Clear forgets every value.
func (c *LRU) Clear() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.entries.Purge()
}

// Peek returns the value for key if it is there.
func Peek[V any](c *LRU, key any) (value V, found bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if e, found := c.entries.Get(key); found {
		return e.value.(V), true
	}
	return value, false
}

// Put stores a value, or corrects the cost of one that has grown.
func (c *LRU) Put(key, value any, cost int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.entries.Remove(key)
	e := entry{value, int64(cost) + entryOverhead}
	c.entries.Add(key, e)
	for c.used += e.cost; c.used > c.budget && c.entries.Len() > 1; {
		c.entries.RemoveOldest()
	}
}

// Load returns the value for key, which load makes, with its cost in bytes, if it
// is not there. Concurrent callers share one load. Errors are not remembered.
// Callers keep their keys apart by giving them types of their own.
func Load[V any](c *LRU, key any, load func() (V, int, error)) (V, error) {
	c.mu.Lock()
	if e, found := c.entries.Get(key); found {
		c.mu.Unlock()
		return e.value.(V), nil
	}
	if f, found := c.loading[key]; found {
		c.mu.Unlock()
		<-f.done
		value, _ := f.value.(V)
		return value, f.err
	}
	f := &flight{done: make(chan struct{}), err: errLoadPanicked}
	c.loading[key] = f
	c.mu.Unlock()
	defer func() {
		c.mu.Lock()
		delete(c.loading, key)
		c.mu.Unlock()
		close(f.done)
	}()
	value, cost, err := load()
	if f.value, f.err = value, err; err == nil {
		c.Put(key, value, cost)
	}
	return value, err
}
