package ndjson

import (
	"hash/crc32"
	"io"
	"slices"
	"sort"
	"sync"
	"sync/atomic"
)

// witness has a checksum of every byte that was read from a segment. All that acpfs has
// shown or remembered follows from those bytes, so a storage that has them is the same log.
type witness struct {
	// isBlind is set once bytes go unnoted. No other storage can then be shown to have them.
	isBlind atomic.Bool

	mu      sync.Mutex // guards extents
	extents []extent   // in order and apart
}

type extent struct {
	from, to int64
	sum      uint32
}

// longestExtent is where an extent stops growing, so that a check can end early.
const longestExtent = 4 << 20

// note adds the parts of data that are read for the first time. It sums them with no lock
// held, as all cores may be reading the segment.
func (w *witness) note(data []byte, offset int64) {
	if w == nil || w.isBlind.Load() {
		return
	}
	end := offset + int64(len(data))
	for next := offset; next < end; {
		e, gapEnd := w.firstGap(next, end)
		if e.to >= gapEnd {
			return
		}
		gapStart := e.to
		e.sum = crc32.Update(e.sum, crc32.IEEETable, data[gapStart-offset:gapEnd-offset])
		e.to = gapEnd
		if w.add(e, gapStart) {
			next = gapEnd
		}
	}
}

// firstEndingAfter returns an index in extents, which may be its length. It needs the lock.
func (w *witness) firstEndingAfter(offset int64) int {
	return sort.Search(len(w.extents), func(i int) bool { return w.extents[i].to > offset })
}

// firstGap finds the first bytes between two offsets that have no sum. It returns the extent
// that they continue, which may be empty, and where they end.
func (w *witness) firstGap(from, to int64) (before extent, gapEnd int64) {
	w.mu.Lock()
	defer w.mu.Unlock()
	next := w.firstEndingAfter(from)
	for ; next < len(w.extents) && w.extents[next].from <= from && from < to; next++ {
		from = w.extents[next].to
	}
	if next < len(w.extents) {
		to = min(to, w.extents[next].from)
	}
	if next > 0 && w.extents[next-1].to == from && from-w.extents[next-1].from < longestExtent {
		return w.extents[next-1], to
	}
	return extent{from: from, to: from}, to
}

// add keeps an extent that has grown over a gap, unless another read has since noted some of that.
func (w *witness) add(e extent, gapStart int64) (isAdded bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	next := w.firstEndingAfter(gapStart)
	switch {
	case next < len(w.extents) && w.extents[next].from < e.to:
		return false
	case e.from < gapStart:
		w.extents[next-1] = e
	default:
		w.extents = slices.Insert(w.extents, next, e)
	}
	return true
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
