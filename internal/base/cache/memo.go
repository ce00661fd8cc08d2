// Package cache has the three ways in which acpfs remembers:
//
//   - A Fresh is a look at a store, trusted for a moment.
//   - A Memo is what has been worked out from a log, kept within a budget of memory.
//   - A Registry keeps one object for each thing that exists in a store.
//
// The package holds no state of its own. Every value here has an owner.
package cache

import (
	"errors"
	"math"
	"sync"

	"github.com/hashicorp/golang-lru/v2/simplelru"

	"acpfs/safeopen"
)

// Budget is memory that memos share. The least recently used values give way, but the
// newest stays even if it alone is over the budget.
type Budget struct {
	mu      sync.Mutex // guards everything below; never held during a load
	limit   int64
	used    int64
	entries *simplelru.LRU[address, entry]
	loading map[versionedAddress]*flight
}

// Memo is one owner's share of a budget. Callers keep their keys apart by giving them
// types of their own.
type Memo struct {
	budget  *Budget
	owner   any
	version uint64
}

type address struct{ owner, key any }

type versionedAddress struct {
	address
	version uint64
}

type entry struct {
	value   any
	version uint64
	cost    int64
}

// flight is a load that is under way.
type flight struct {
	done  chan struct{}
	value any
	err   error
}

// entryOverhead stands for an entry's key, list element and map slot.
const entryOverhead = 256

var errLoadPanicked = errors.New("the load that this request waited for panicked")

// NewBudget returns a budget of so many bytes.
func NewBudget(bytes int64) *Budget {
	b := &Budget{limit: bytes, loading: map[versionedAddress]*flight{}}
	b.entries, _ = simplelru.NewLRU(math.MaxInt, func(_ address, gone entry) { b.used -= gone.cost })
	return b
}

// For returns the memo of an owner, which is any comparable value.
func (b *Budget) For(owner any) Memo { return Memo{budget: b, owner: owner} }

// At returns the memo for values that hold only at one version of their owner. Another
// version's value takes the same place, so an owner that keeps changing pushes nobody out.
func (m Memo) At(version uint64) Memo {
	m.version = version
	return m
}

// Put stores a value that holds cost bytes, or corrects the cost of one that has grown.
func (m Memo) Put(key, value any, cost int) {
	b := m.budget
	b.mu.Lock()
	defer b.mu.Unlock()
	place := address{m.owner, key}
	added := entry{value, m.version, int64(cost) + entryOverhead}
	b.entries.Remove(place)
	b.entries.Add(place, added)
	b.used += added.cost
	for b.used > b.limit && b.entries.Len() > 1 {
		b.entries.RemoveOldest()
	}
}

// Forget drops the value for key, whatever its version.
func (m Memo) Forget(key any) {
	m.budget.mu.Lock()
	defer m.budget.mu.Unlock()
	m.budget.entries.Remove(address{m.owner, key})
}

// lookup needs the budget's lock.
func (m Memo) lookup(key any) (value any, found bool) {
	e, found := m.budget.entries.Get(address{m.owner, key})
	if !found || e.version != m.version {
		return nil, false
	}
	return e.value, true
}

// Peek returns the value for key if it is there.
func Peek[V any](m Memo, key any) (V, bool) {
	m.budget.mu.Lock()
	defer m.budget.mu.Unlock()
	known, found := m.lookup(key)
	value, _ := known.(V)
	return value, found
}

// Load returns the value for key. If it is not there, load makes it and says how many
// bytes it holds. Concurrent callers share one load. Errors are not remembered, nor is
// what was loaded while descriptors ran out.
func Load[V any](m Memo, key any, load func() (V, int, error)) (V, error) {
	b := m.budget
	place := versionedAddress{address{m.owner, key}, m.version}
	b.mu.Lock()
	if known, found := m.lookup(key); found {
		b.mu.Unlock()
		value, _ := known.(V)
		return value, nil
	}
	if other, found := b.loading[place]; found {
		b.mu.Unlock()
		<-other.done
		value, _ := other.value.(V)
		return value, other.err
	}
	own := &flight{done: make(chan struct{}), err: errLoadPanicked}
	b.loading[place] = own
	b.mu.Unlock()
	defer b.land(place, own)

	began := safeopen.Now()
	value, cost, err := load()
	own.value, own.err = value, err
	if err == nil && safeopen.ShortageSince(began) == nil {
		m.Put(key, value, cost)
	}
	return value, err
}

func (b *Budget) land(place versionedAddress, f *flight) {
	b.mu.Lock()
	delete(b.loading, place)
	b.mu.Unlock()
	close(f.done)
}
