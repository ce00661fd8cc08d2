// Package diskcache keeps values on disk between runs. It knows nothing of what they mean.
//
// As in Go's build cache, whatever goes wrong is a miss. Every byte is checked when it is read,
// and a write that fails is forgotten. Processes share the files, and none waits for another.
//
//	CACHEDIR.TAG
//	build-<id>/index    a journal of entries, with their smallest values
//	build-<id>/notes    the other values, end to end
//	build-<id>/text-*   the compressed texts of one value each
//	build-<id>/lock     held by the one process that is compacting
//	build-<id>/swept    has the mtime that the directory had when it last held no stray text
//
// A search reads a note of every log and the texts of few. So the notes share one file, which is
// opened once, and texts have files of their own, which are simple to delete.
package diskcache

import (
	"errors"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/sirupsen/logrus"

	"acpfs/internal/base/cache"
)

// Cache is a directory of entries.
type Cache struct {
	top, dir string // dir is this build's part of top
	limit    int64

	mu      sync.RWMutex // guards journal and all that it holds
	journal journal

	isLoaded            atomic.Bool
	removingOtherBuilds sync.Once
}

// New returns the cache in a directory, which holds at most limit bytes. It touches no file yet.
// build names the program, which reads only what it wrote itself.
func New(dir string, limit int64, build uint64) *Cache {
	c := &Cache{top: dir, dir: filepath.Join(dir, buildName(build)), limit: limit}
	c.journal = journal{top: c.top, dir: c.dir, seed: build}
	return c
}

// ID names an entry.
type ID uint64

// Revision names one state of an entry. It is 0 for an entry that does not exist.
type Revision uint64

// Key names a value in an entry. A value with another Version takes the place of the one in its Slot.
type Key struct{ Slot, Version uint64 }

// Value is a note, and the texts that go with it.
type Value struct {
	Key
	Note  []byte
	Texts *TextWriter // may be nil
}

// Change adds values to an entry.
type Change struct {
	ID ID
	// Base is the revision that the values add to. With 0 they replace all that the entry has,
	// whose notes may then stay in the files for long. Remove it first if they must not.
	Base Revision
	// Path is the file that the entry is about, and Modified its mtime. A full cache keeps the newest.
	Path     string
	Modified int64
	Values   []Value
}

// Dir returns the directory that the cache lies in.
func (c *Cache) Dir() string { return c.top }

// IsLoaded reports whether the index is in memory or on its way there, so that a look costs next to nothing.
func (c *Cache) IsLoaded() bool { return c.isLoaded.Load() }

// LoadSoon starts to read the index on another core.
func (c *Cache) LoadSoon() {
	if !c.isLoaded.Swap(true) {
		go c.Load()
	}
}

// Load reads what other processes have added, unless it has just done so.
func (c *Cache) Load() {
	c.mu.RLock()
	isFresh := c.isFresh()
	c.mu.RUnlock()
	if isFresh {
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if !c.isFresh() {
		c.journal.catchUp()
		c.isLoaded.Store(true)
	}
}

func (c *Cache) isFresh() bool { return time.Since(c.journal.readAt) <= cache.Lifetime }

// Revision returns an entry's revision, and counts as a use of the entry.
func (c *Cache) Revision(id ID) Revision {
	c.Load()
	now := time.Now()
	c.mu.RLock()
	e := c.journal.entries[id]
	if e == nil {
		c.mu.RUnlock()
		return 0
	}
	e.askedAt.Store(now.UnixNano())
	header := e.header
	c.mu.RUnlock()
	if today := dayOf(now); header.usedOn < today {
		c.noteUse(header, today)
	}
	return header.revision
}

// noteUse writes at most one record a day for an entry.
func (c *Cache) noteUse(h header, today day) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if e := c.journal.entries[h.id]; e != nil {
		e.usedOn = today // also where nothing can be written
	}
	h.base = h.revision
	h.usedOn = today
	if c.journal.isWritable && c.journal.bytesInUse() < c.limit {
		logFailure(c.journal.append(record{header: h}))
	}
}

// Find returns a value of an entry, if that is still at a revision.
func (c *Cache) Find(id ID, at Revision, key Key) (found Found, exists bool) {
	c.mu.RLock()
	defer c.mu.RUnlock()
	e := c.journal.entries[id]
	if e == nil || e.revision != at {
		return Found{}, false
	}
	i, hasSlot := e.indexOf(key.Slot)
	if !hasSlot || e.refs[i].Version != key.Version {
		return Found{}, false
	}
	return c.journal.found(id, e.refs[i]), true
}

// FindBelow is Find for all the values whose slots are below a limit, in their order.
func (c *Cache) FindBelow(id ID, at Revision, limit uint64) (found []Found, exists bool) {
	c.mu.RLock()
	defer c.mu.RUnlock()
	e := c.journal.entries[id]
	if e == nil || e.revision != at {
		return nil, false
	}
	count, _ := e.indexOf(limit)
	found = make([]Found, count)
	for i := range found {
		found[i] = c.journal.found(id, e.refs[i])
	}
	return found, true
}

var (
	errFull     = errors.New("it is full of newer entries")
	errOutdated = errors.New("another process has changed the entry")
	errTooLarge = errors.New("a note is too large")
)

// Add makes a change, and returns the entry's new revision. It returns 0 if nothing was changed,
// as when another process has changed the entry since its Base.
func (c *Cache) Add(change Change) Revision {
	revision, err := c.reserve(change)
	if err != nil {
		logFailure(err)
		return 0
	}
	// The index counts these bytes already, and names the files for whoever deletes them.
	for _, value := range change.Values {
		if value.Texts != nil {
			logFailure(value.Texts.writeTo(c.dir, change.ID))
		}
	}
	return revision
}

// reserve writes all of a change but its texts.
func (c *Cache) reserve(change Change) (Revision, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	j := &c.journal
	if slices.ContainsFunc(change.Values, func(v Value) bool { return len(v.Note) > largestValue }) {
		return 0, errTooLarge
	}
	if err := j.prepareToWrite(); err != nil {
		return 0, err
	}
	if change.Base != 0 && change.Base != j.revisionOf(change.ID) {
		return 0, errOutdated
	}
	if err := c.makeRoom(change); err != nil {
		return 0, err
	}
	r := record{header: header{
		id: change.ID, base: change.Base, revision: Revision(rand.Uint64() | 1),
		usedOn: dayOf(time.Now()), modified: change.Modified, path: change.Path,
	}}
	for _, value := range change.Values {
		stored, err := j.store(value)
		if err != nil {
			return 0, err
		}
		r.refs = append(r.refs, stored)
	}
	if err := j.append(r); err != nil {
		return 0, err
	}
	if j.revisionOf(change.ID) != r.revision {
		return 0, errOutdated
	}
	if j.bytesInUse() > c.limit { // another process has just taken the same room
		return 0, errors.Join(errFull, j.remove(change.ID))
	}
	j.entries[change.ID].askedAt.Store(time.Now().UnixNano())
	return r.revision, nil
}

// Remove deletes an entry. Its texts go at once, and its notes at the next Sweep.
func (c *Cache) Remove(id ID) {
	c.Load()
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.journal.entries[id] != nil && c.journal.prepareToWrite() == nil {
		logFailure(c.journal.remove(id))
	}
}

// Close releases the cache's files.
func (c *Cache) Close() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.journal.close()
}

// logFailure is all that becomes of an error, since the cache changes only how long an answer takes.
func logFailure(err error) {
	if err != nil {
		logrus.WithError(err).Debug("the cache was not written")
	}
}

// day counts the days since 1970.
type day uint64

func dayOf(moment time.Time) day { return day(moment.Unix() / (24 * 60 * 60)) }
