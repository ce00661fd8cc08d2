package ndjson

import (
	"hash/crc32"
	"io"
	"slices"
	"sort"
	"sync"
)

// witness has a checksum of every byte that was read from a segment. All that acpfs has
// shown or remembered follows from those bytes, so a storage that has them is the same log.
type witness struct {
	mu      sync.Mutex // guards extents
	extents []extent   // in order and apart
}

type extent struct {
	from, to int64
	sum      uint32
}

// longestExtent is where an extent stops growing, so that a check can end early.
const longestExtent = 4 << 20

// note adds the parts of data that are read for the first time.
func (w *witness) note(data []byte, offset int64) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for len(data) > 0 {
		next := sort.Search(len(w.extents), func(i int) bool { return w.extents[i].to > offset })
		size := int64(len(data))
		switch {
		case next == len(w.extents):
			w.add(next, data, offset)
		case w.extents[next].from > offset:
			size = min(size, w.extents[next].from-offset)
			w.add(next, data[:size], offset)
		default:
			size = min(size, w.extents[next].to-offset)
		}
		data = data[size:]
		offset += size
	}
}

// add puts new bytes before the extent at next.
func (w *witness) add(next int, data []byte, offset int64) {
	continues := next > 0 && w.extents[next-1].to == offset && offset-w.extents[next-1].from < longestExtent
	if !continues {
		w.extents = slices.Insert(w.extents, next, extent{from: offset, to: offset})
		next++
	}
	e := &w.extents[next-1]
	e.sum = crc32.Update(e.sum, crc32.IEEETable, data)
	e.to += int64(len(data))
}

func (w *witness) all() []extent {
	w.mu.Lock()
	defer w.mu.Unlock()
	return slices.Clone(w.extents)
}

// isIn reports whether storage has the bytes that were read.
func (e extent) isIn(storage io.ReaderAt) (bool, error) {
	buffer := buffers.Get().(*readBuffer)
	defer buffers.Put(buffer)
	sum := crc32.NewIEEE()
	size, err := io.CopyBuffer(sum, io.NewSectionReader(storage, e.from, e.to-e.from), buffer[:])
	return size == e.to-e.from && sum.Sum32() == e.sum, err
}

// witnessed is a storage whose reads are noted.
type witnessed struct {
	storage io.ReaderAt
	witness *witness
}

func (w witnessed) ReadAt(p []byte, offset int64) (int, error) {
	n, err := w.storage.ReadAt(p, offset)
	w.witness.note(p[:n], offset)
	return n, err
}
