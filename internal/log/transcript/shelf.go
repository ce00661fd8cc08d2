package transcript

import (
	"sync"

	"github.com/cespare/xxhash/v2"

	"acpfs/internal/base/diskcache"
	"acpfs/internal/event"
	"acpfs/internal/log/decode"
	"acpfs/internal/log/ndjson"
)

// shelf is a log's entry in the cache on disk. The entry has the log's digests, and proofs of the bytes
// that they were made from. Another process may change it at any time, so each of its revisions is
// checked against the log before a digest is taken from it or added to it.
type shelf struct {
	// heading is that of the log itself, where agents' lines are among its own.
	heading string

	naming sync.Once
	id     diskcache.ID // 0 if the log is not to be cached
	path   string

	mu       sync.Mutex // guards the rest
	revision diskcache.Revision
	// saved has a hash of each proof, and of the title, that the entry is known to have, by slot.
	saved map[uint64]uint64
}

// titleSlot holds the best title that a pass has found, which a recalled pass does not find again.
const titleSlot = firstValueSlot

// placedTitle is a title, and the line that gives it.
type placedTitle struct {
	_        struct{} `cbor:",toarray"`
	Title    decode.Title
	Position event.Position
}

// entryID names the log by its first file, since later segments come and go. It is 0 if the log is not to be cached.
func (t *Transcript) entryID() diskcache.ID {
	s := t.shelf
	s.naming.Do(func() {
		for _, segment := range t.view.Segments {
			if s.path = segment.Storage.Path(); s.path == "" {
				continue
			}
			if t.engine.disk.covers(s.path) {
				h := newHasher(s.heading, s.path)
				h.add(segment.Start, segment.Limit)
				s.id = diskcache.ID(h.Sum64() | 1)
			}
			return
		}
	})
	return s.id
}

// IsCached reports whether the log's digests are kept on disk.
func (t *Transcript) IsCached() bool { return t.engine.disk != nil && t.entryID() != 0 }

// HasDigests reports whether the cache has any that still hold.
func (t *Transcript) HasDigests() bool { return t.heldRevision() != 0 }

// heldRevision returns the revision of the log's entry, if that holds, and else 0. It costs a stat of
// each file, and a read of those that have changed.
func (t *Transcript) heldRevision() diskcache.Revision {
	if !t.IsCached() {
		return 0
	}
	t.shelf.mu.Lock()
	defer t.shelf.mu.Unlock()
	revision, _ := t.checkEntry()
	return revision
}

// checkEntry needs the shelf's lock. It reports false if the entry can be neither trusted nor replaced.
func (t *Transcript) checkEntry() (held diskcache.Revision, isDecided bool) {
	s, d := t.shelf, t.engine.disk
	latest := d.cache.Revision(s.id)
	if latest == s.revision {
		return latest, true
	}
	s.revision = 0
	s.saved = nil
	if latest == 0 {
		return 0, true
	}
	verdict := ndjson.Rewritten
	if proofs, isSound := d.proofs(s.id, latest); isSound {
		var err error
		if verdict, err = t.view.Adopt(proofs); err != nil && !IsUnreadable(err) {
			return 0, false
		}
	} else if d.cache.Revision(s.id) != latest {
		return 0, false
	}
	if verdict == ndjson.Rewritten {
		d.cache.Remove(s.id)
		return 0, true
	}
	s.revision = latest
	var best placedTitle
	if found, exists := d.cache.Find(s.id, latest, diskcache.Key{Slot: titleSlot}); exists && decodeNote(found, &best) {
		t.OfferTitle(best.Title, best.Position)
	}
	if verdict == ndjson.Reread && t.view.State() != 0 {
		t.addToEntry(nil)
	}
	return s.revision, true
}

// save adds values to the log's entry, or makes one of them.
func (t *Transcript) save(values []diskcache.Value) {
	t.shelf.mu.Lock()
	defer t.shelf.mu.Unlock()
	const attempts = 2 // the first may find that another process has just added something
	for range attempts {
		if _, isDecided := t.checkEntry(); !isDecided || t.addToEntry(values) {
			return
		}
		if t.engine.disk.cache.Revision(t.shelf.id) == t.shelf.revision {
			return
		}
	}
}

// addToEntry brings the entry's proofs up to date with all that has been read. It needs the shelf's lock.
func (t *Transcript) addToEntry(values []diskcache.Value) (isAdded bool) {
	s := t.shelf
	proofs, isComplete := t.view.Proofs()
	if !isComplete {
		return false
	}
	change := diskcache.Change{ID: s.id, Base: s.revision, Path: s.path, Modified: t.view.Modified()}
	notes := map[uint64][]byte{}
	for _, proof := range proofs {
		notes[uint64(proof.Segment)] = encode(proof)
	}
	if best := t.title.get(); best.Title.Text != "" {
		notes[titleSlot] = encode(best)
	}
	hashes := map[uint64]uint64{}
	for slot, note := range notes {
		hashes[slot] = xxhash.Sum64(note)
		if s.saved[slot] != hashes[slot] {
			change.Values = append(change.Values, diskcache.Value{Key: diskcache.Key{Slot: slot}, Note: note})
		}
	}
	change.Values = append(change.Values, values...)
	revision := t.engine.disk.cache.Add(change)
	if revision == 0 {
		return false
	}
	s.revision = revision
	s.saved = hashes
	return true
}
