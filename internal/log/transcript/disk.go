package transcript

import (
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"acpfs/internal/base/cache"
	"acpfs/internal/base/diskcache"
	"acpfs/internal/log/ndjson"
	"acpfs/safeopen"
)

// Scope says which stores' logs may be cached on disk.
type Scope uint8

// The scopes.
const (
	EveryStore Scope = iota
	// NearbyStores are directories on the cache's own filesystem. So a look at someone else's
	// history, or at an encrypted disk, leaves nothing behind.
	NearbyStores
)

// disk is an engine's part in the cache on disk.
type disk struct {
	cache *diskcache.Cache
	scope Scope

	mu     sync.Mutex // guards the rest
	nearby []string   // the roots that NearbyStores covers
	// isInStore is set if the cache's directory lies in a store, where nothing may be written.
	isInStore bool
	listed    *listing // nil unless a sweep is due
	sweeping  sync.Mutex
}

// listing is what the stores had when they were last listed.
type listing struct {
	began    time.Time
	roots    []string
	sessions func(id string) bool
}

// UseCache has the engine keep its digests on disk. It must be called before any log is read.
func (e *Engine) UseCache(c *diskcache.Cache, scope Scope) { e.disk = &disk{cache: c, scope: scope} }

// AddStore tells the engine of a store that is a directory.
func (e *Engine) AddStore(root safeopen.Root, identity safeopen.Identity) {
	d := e.disk
	if d == nil {
		return
	}
	isNearby := d.scope == NearbyStores && identity.IsOnFilesystemOf(d.cache.Dir())
	d.mu.Lock()
	defer d.mu.Unlock()
	d.isInStore = d.isInStore || isBelow(d.cache.Dir(), string(root))
	if isNearby {
		d.nearby = append(d.nearby, string(root))
	}
}

func isBelow(path, dir string) bool {
	rest, hasPrefix := strings.CutPrefix(path, strings.TrimSuffix(dir, "/"))
	return hasPrefix && (rest == "" || rest[0] == filepath.Separator)
}

func isBelowAny(path string, dirs []string) bool {
	return slices.ContainsFunc(dirs, func(dir string) bool { return isBelow(path, dir) })
}

// covers reports whether what is worked out from a file may be kept.
func (d *disk) covers(path string) bool {
	if d == nil {
		return false
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	return !d.isInStore && (d.scope == EveryStore || isBelowAny(path, d.nearby))
}

// isInUse reports whether any store may be cached. It needs the lock.
func (d *disk) isInUse() bool { return !d.isInStore && (d.scope == EveryStore || d.nearby != nil) }

// BeginListing is for whoever is about to list all sessions, and so to want all descriptions. One session
// is described sooner from its log than from the cache's index, so only a listing or a pass loads that.
//
// The caller calls end with the stores that it has listed in full. The cache is then swept of their
// deleted and rewritten logs. That waits a moment, as a log that is read meanwhile needs no second look.
func (e *Engine) BeginListing() (end func(roots []string, hasSession func(id string) bool)) {
	d := e.disk
	if d == nil {
		return func([]string, func(string) bool) {}
	}
	began := time.Now()
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.isInUse() {
		d.cache.LoadSoon()
	}
	return func(roots []string, hasSession func(string) bool) {
		d.mu.Lock()
		defer d.mu.Unlock()
		if d.listed == nil && d.isInUse() {
			time.AfterFunc(cache.Lifetime, d.sweep)
		}
		if d.isInUse() {
			d.listed = &listing{began, roots, hasSession}
		}
	}
}

func (d *disk) sweep() {
	d.sweeping.Lock()
	defer d.sweeping.Unlock()
	d.mu.Lock()
	listed := d.listed
	d.listed = nil
	d.mu.Unlock()
	if listed == nil {
		return
	}
	d.cache.Sweep(listed.began, func(entry diskcache.Suspect) bool {
		return isBelowAny(entry.Path, listed.roots) && d.isObsolete(entry.ID, entry.Revision, listed.sessions)
	})
}

// isObsolete reports whether an entry's log has been deleted or rewritten.
func (d *disk) isObsolete(id diskcache.ID, at diskcache.Revision, hasSession func(string) bool) bool {
	proofs, isSound := d.proofs(id, at)
	return !isSound || slices.ContainsFunc(proofs, func(p ndjson.Proof) bool { return p.IsObsolete(hasSession) })
}

// An entry has the proof of each segment in the slot of that number, and its values above those.
const firstValueSlot = 1 << 63

// proofs also reports false if the entry has changed.
func (d *disk) proofs(id diskcache.ID, at diskcache.Revision) (proofs []ndjson.Proof, isSound bool) {
	found, exists := d.cache.FindBelow(id, at, firstValueSlot)
	proofs = make([]ndjson.Proof, len(found))
	for i := range found {
		if !decodeNote(found[i], &proofs[i]) {
			return nil, false
		}
	}
	return proofs, exists
}

// Close finishes a sweep that is due, unless a store has stopped answering, and releases the cache.
func (e *Engine) Close() {
	if e.disk == nil {
		return
	}
	swept := make(chan struct{})
	go func() {
		defer close(swept)
		e.disk.sweep()
		e.disk.cache.Close()
	}()
	for ticks := time.Tick(safeopen.Patience / 4); !safeopen.Root("/").IsStalled(); {
		select {
		case <-swept:
			return
		case <-ticks:
		}
	}
}
