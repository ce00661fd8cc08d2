package diskcache

import (
	"cmp"
	"os"
	"slices"
	"sync/atomic"

	"github.com/cespare/xxhash/v2"
)

// entry is what the records of one id add up to.
type entry struct {
	header
	refs []ref // by slot
	// askedAt is when this process last used it, in Unix nanoseconds.
	askedAt atomic.Int64
}

func (e *entry) indexOf(slot uint64) (index int, found bool) {
	return slices.BinarySearchFunc(e.refs, slot, func(v ref, slot uint64) int { return cmp.Compare(v.Slot, slot) })
}

// put returns the weight of the value that has had to make room, if any.
func (e *entry) put(v ref) (replaced weight) {
	i, found := e.indexOf(v.Slot)
	if !found {
		e.refs = slices.Insert(e.refs, i, v)
		return weight{}
	}
	replaced = e.refs[i].weight()
	e.refs[i] = v
	return replaced
}

// textFiles returns the names of the files that hold the entry's texts. A nil entry has none.
func (e *entry) textFiles() (names []string) {
	if e == nil {
		return nil
	}
	for i := range e.refs {
		if texts := e.refs[i].texts; texts.size > 0 {
			names = append(names, texts.fileName(e.id))
		}
	}
	return names
}

// weight is bytes on the disk.
type weight struct {
	shared int64 // in the index and the notes
	texts  int64
}

func (w *weight) add(more weight) {
	w.shared += more.shared
	w.texts += more.texts
}

func (w *weight) subtract(less weight) { w.add(weight{-less.shared, -less.texts}) }

// total counts the shared files twice, since they are written anew before the old ones go.
func (w weight) total() int64 { return 2*w.shared + w.texts }

// These are the most that the numbers of a header and of a ref take. With less, a full cache would be
// compacted again and again for room that is not there.
const headerBytes, refBytes = 64, 56

func (h *header) weight() weight { return weight{shared: headerBytes + int64(len(h.path))} }

func (v *ref) weight() weight {
	return weight{shared: refBytes + int64(len(v.inline)) + v.note.size, texts: inBlocks(v.texts.size)}
}

func (e *entry) weight() weight {
	w := e.header.weight()
	for i := range e.refs {
		w.add(e.refs[i].weight())
	}
	return w
}

// blockBytes is the least that a file takes on most filesystems.
const blockBytes = 4 << 10

func inBlocks(size int64) int64 { return (size + blockBytes - 1) / blockBytes * blockBytes }

// Found is a value that the index knows of. It may yet prove to be unreadable.
type Found struct {
	ref
	id    ID
	dir   string
	notes *os.File
}

// Note returns the value's note, in buffer if that is large enough. The caller must not change it.
func (f Found) Note(buffer *[]byte) (note []byte, isSound bool) {
	if f.note.size == 0 {
		return f.inline, true
	}
	note = sized(buffer, f.note.size)
	_, err := f.notes.ReadAt(note, f.note.offset)
	return note, err == nil && xxhash.Sum64(note) == f.note.sum
}

// sized returns so many bytes of a buffer, which it replaces if that is too small.
func sized(buffer *[]byte, size int64) []byte {
	if int64(cap(*buffer)) < size {
		*buffer = make([]byte, size)
	}
	return (*buffer)[:size]
}
