package mount

import (
	"errors"
	"maps"
	"slices"

	"acpfs/fs"
	"acpfs/internal/base/parallel"
)

// The kernel keeps the inodes of a deleted session until it is short of memory, or is asked for that
// name again. Each holds a node here, and a page's node holds its log's transcript. So whenever the
// inodes have doubled, those of deleted sessions are dropped, and a request for one gets ENOENT.
//
// The kernel is not told. A notification takes the lock of the directory, so it would wait for any lookup
// in a stalled store, and all other lookups would wait behind it.

// spareInodes take a few MiB, which is not worth a sweep.
const spareInodes = 8192

func (s *server) sweepIfDue() {
	if !s.inodes.beginSweep() {
		return
	}
	go func() {
		gone, _ := parallel.Guard(func() (map[uint64]bool, error) { return goneAmong(s.inodes.belowSessionDirs()), nil })
		isOpen := map[inodeKey]bool{}
		for _, opened := range s.files.all() {
			isOpen[opened.inode.key] = true
		}
		s.inodes.endSweep(gone, isOpen)
	}()
}

func (t *inodes) beginSweep() (isDue bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.isSweeping || len(t.byID) < max(2*t.fewest, spareInodes) {
		return false
	}
	t.isSweeping = true
	t.fewest = len(t.byID)
	return true
}

// heldEntries is a directory, and the inode numbers that the kernel holds of its entries, by name.
type heldEntries struct {
	dir     fs.Dir
	numbers map[string]uint64
}

// belowSessionDirs returns what is held of the directories that name sessions.
func (t *inodes) belowSessionDirs() []heldEntries {
	t.mu.Lock()
	defer t.mu.Unlock()
	byNumber := map[uint64]heldEntries{}
	for _, held := range t.byID {
		if dir, isDir := held.node.(fs.Dir); isDir && fs.NamesSessions(dir) {
			byNumber[held.key.number] = heldEntries{dir, map[string]uint64{}}
		}
	}
	for _, held := range t.byID {
		if entries, isWanted := byNumber[held.parent]; isWanted {
			entries.numbers[held.name] = held.key.number
		}
	}
	return slices.Collect(maps.Values(byNumber))
}

// goneAmong returns the inode numbers of the entries that no longer exist.
func goneAmong(dirs []heldEntries) map[uint64]bool {
	gone := map[uint64]bool{}
	for _, held := range dirs {
		if len(held.numbers) == 0 {
			continue
		}
		listed, _ := fs.List(held.dir)
		for _, entry := range listed {
			delete(held.numbers, entry.Name)
		}
		for name, number := range held.numbers { // a store that fails is not listed either
			if _, err := fs.Lookup(held.dir, name); errors.Is(err, fs.ErrNotExist) {
				gone[number] = true
			}
		}
	}
	return gone
}

// endSweep drops the inodes with some numbers, and all below them. An open file can still be read, so it stays.
func (t *inodes) endSweep(gone map[uint64]bool, isOpen map[inodeKey]bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.isSweeping = false
	for known := 0; len(gone) > known; { // each round reaches at least one level deeper
		known = len(gone)
		for id, held := range t.byID {
			if !gone[held.key.number] && !gone[held.parent] {
				continue
			}
			gone[held.key.number] = true
			if !isOpen[held.key] {
				t.remove(id)
			}
		}
	}
}
