package transcript

import (
	"github.com/cespare/xxhash/v2"

	"acpfs/internal/base/diskcache"
	"acpfs/internal/log/ndjson"
)

// A description is something small that a log's ends say, such as its title. A listing wants that of
// every log, so it is kept on disk too. Unlike a digest it is never checked by checksums, which would
// cost more than reading the ends again: it is kept only while the files are settled and unchanged.

// State stands for the bytes of some files. It is 0 if stat cannot tell a change in them yet.
type State = ndjson.State

// State returns that of the log. It reads no line.
func (t *Transcript) State() State { return t.view.State() }

// Described returns what describe says of a transcript, which is asked until it succeeds. It must
// depend on nothing but that log and its Format.Setting, and be plain data with exported fields. One is kept of each type.
// It stays in memory with the transcript, outside any budget, so it must be small.
func Described[V any](t *Transcript, describe func(opened *Transcript) (V, error)) (V, error) {
	t.describing.Lock()
	defer t.describing.Unlock()
	for _, description := range t.descriptions {
		if known, found := description.(*V); found {
			return *known, nil
		}
	}
	entry := t.describedEntry()
	if entry.isCached() && t.Format.Setting != nil {
		entry.detail = t.Format.Setting()
	}
	found, err := recallOrDescribe(entry, t.descriptionSlot(nameOf[V]()), func() (titled[V], error) {
		value, err := whileOpen(t, describe)
		return titled[V]{Value: value, Best: t.title.get()}, err
	})
	if err == nil {
		t.OfferTitle(found.Best.Title, found.Best.Position)
		t.descriptions = append(t.descriptions, &found.Value)
	}
	return found.Value, err
}

// DescribedAs is Described for an answer to one of many questions, such as where a fork leaves the log.
// One is kept for each question. detail is all else that it depends on. It remembers nothing in memory.
func DescribedAs[V any](t *Transcript, question, detail string, describe func(opened *Transcript) (V, error)) (V, error) {
	entry := t.describedEntry()
	entry.detail = detail
	found, err := recallOrDescribe(entry, t.descriptionSlot(question), func() (V, error) { return whileOpen(t, describe) })
	return *found, err
}

func whileOpen[V any](t *Transcript, read func(opened *Transcript) (V, error)) (V, error) {
	opened, done := t.OpenSparing()
	defer done()
	return read(opened)
}

// titled is a description, and the best title that reading it has passed.
type titled[V any] struct {
	_     struct{} `cbor:",toarray"`
	Value V
	Best  placedTitle
}

func (t *Transcript) descriptionSlot(name string) uint64 {
	h := newHasher(t.Dir, name)
	return h.Sum64() | firstValueSlot
}

// DescribedFile is Described for what is read from a file apart from any transcript, such as its header.
// It remembers nothing in memory.
func DescribedFile[V any](e *Engine, file ndjson.File, describe func() (V, error)) (V, error) {
	return DescribedBasis(e, ndjson.Basis{Files: []ndjson.File{file}}, "", describe)
}

// DescribedBasis is DescribedFile for one of the logs that are made from some files, such as a session
// in a database. name tells it from the others.
func DescribedBasis[V any](e *Engine, basis ndjson.Basis, name string, describe func() (V, error)) (V, error) {
	if len(basis.Files) == 0 {
		return describe()
	}
	var entry describedEntry
	if path := basis.Files[0].Path(); e.disk.covers(path) && e.disk.cache.IsLoaded() {
		h := newHasher(path, name, nameOf[V]())
		state := ndjson.StateOf(basis.Files...)
		entry = describedEntry{disk: e.disk, id: diskcache.ID(h.Sum64()), path: path, state: state, basis: basis}
	}
	found, err := recallOrDescribe(entry, firstValueSlot, describe)
	return *found, err
}

// describedEntry is where the descriptions of one log are kept. It is zero if the cache is not to be asked.
type describedEntry struct {
	*disk
	id    diskcache.ID
	path  string
	state State
	// detail is what one description depends on besides the state.
	detail string
	// view is the log. It is nil if only its basis is described.
	view  *ndjson.View
	basis ndjson.Basis
}

func (e *describedEntry) isCached() bool { return e.disk != nil }

// ownProofs tell a sweep when the log has gone. There are none if a read has failed.
func (e *describedEntry) ownProofs() []ndjson.Proof {
	if e.view == nil {
		return []ndjson.Proof{e.basis.Proof()}
	}
	if e.view.HasFailed() || e.view.State() != e.state {
		return nil
	}
	proofs := []ndjson.Proof{e.view.StateProof(0)}
	if last := len(e.view.Segments) - 1; last > 0 {
		proofs = append(proofs, e.view.StateProof(last))
	}
	return proofs
}

// HasDescriptions reports whether the cache is asked for the log's descriptions now.
func (t *Transcript) HasDescriptions() bool { return t.IsCached() && t.engine.disk.cache.IsLoaded() }

func (t *Transcript) describedEntry() describedEntry {
	if !t.HasDescriptions() {
		return describedEntry{}
	}
	return describedEntry{disk: t.engine.disk, id: t.describedID(), path: t.shelf.path, state: t.State(), view: t.view}
}

// describedID is even, as entryID is odd. A store may describe a log both with and without the lines
// that it puts in for missing history, and neither must push the other out.
func (t *Transcript) describedID() diskcache.ID {
	id := t.entryID() - 1
	for _, segment := range t.view.Segments {
		if _, isLiteral := segment.Storage.(ndjson.Literal); isLiteral {
			id += 2
		}
	}
	return id
}

// recallOrDescribe never returns nil.
func recallOrDescribe[V any](entry describedEntry, slot uint64, describe func() (V, error)) (value *V, err error) {
	value = new(V)
	if !entry.isCached() {
		*value, err = describe()
		return value, err
	}
	key := diskcache.Key{Slot: slot, Version: uint64(entry.state) ^ xxhash.Sum64String(entry.detail)}
	revision := entry.cache.Revision(entry.id)
	if found, exists := entry.cache.Find(entry.id, revision, key); exists && decodeNote(found, value) {
		return value, nil
	}
	*value, err = describe()
	base := entry.base()
	if err == nil && entry.state != 0 {
		entry.add(base, diskcache.Value{Key: key, Note: encode(value)})
	}
	return value, err
}

// base returns the entry's revision if it is of the log's present state, and else 0.
func (e *describedEntry) base() diskcache.Revision {
	revision := e.cache.Revision(e.id)
	if _, isCurrent := e.cache.Find(e.id, revision, diskcache.Key{Version: uint64(e.state)}); isCurrent {
		return revision
	}
	if revision != 0 && e.isObsolete(e.id, revision, func(string) bool { return true }) {
		e.cache.Remove(e.id) // or the old title would stay in the files for a while
	}
	return 0
}

func (e *describedEntry) add(base diskcache.Revision, value diskcache.Value) {
	proofs := e.ownProofs()
	if proofs == nil {
		return
	}
	change := diskcache.Change{ID: e.id, Base: base, Path: e.path, Values: []diskcache.Value{value}}
	for _, proof := range proofs {
		change.Modified = max(change.Modified, proof.Modified())
		if base == 0 {
			key := diskcache.Key{Slot: uint64(proof.Segment), Version: uint64(e.state)}
			change.Values = append(change.Values, diskcache.Value{Key: key, Note: encode(proof)})
		}
	}
	e.cache.Add(change)
}
