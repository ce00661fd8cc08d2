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
	mu        sync.Mutex // guards both
	checksums []Checksum // in order and apart
	// overlapping are another process's, which cut across those.
	overlapping []Checksum
}

// Checksum is the CRC-32 of the bytes between two offsets.
type Checksum struct {
	_        struct{} `cbor:",toarray"`
	From, To int64
	CRC      uint32
}

// longestChecksum is where neighbours are no longer joined, so that a check can end early or use all cores.
const longestChecksum = 16 << 20

// note adds the parts of data that are read for the first time. It sums them with no lock
// held, as all cores may be reading the segment.
func (w *witness) note(data []byte, offset int64) {
	if w == nil {
		return
	}
	end := offset + int64(len(data))
	for next := offset; next < end; {
		w.mu.Lock()
		gap := w.firstGap(next, end)
		w.mu.Unlock()
		if gap.From >= gap.To {
			return
		}
		gap.CRC = crc32.ChecksumIEEE(data[gap.From-offset : gap.To-offset])
		if w.add(gap) {
			next = gap.To
		}
	}
}

// firstEndingAfter returns an index in checksums, which may be its length. It needs the lock.
func (w *witness) firstEndingAfter(offset int64) int {
	return sort.Search(len(w.checksums), func(i int) bool { return w.checksums[i].To > offset })
}

// firstGap finds the first bytes between two offsets that have no checksum. It needs the lock.
func (w *witness) firstGap(from, to int64) Checksum {
	next := w.firstEndingAfter(from)
	for ; next < len(w.checksums) && w.checksums[next].From <= from && from < to; next++ {
		from = w.checksums[next].To
	}
	if next < len(w.checksums) {
		to = min(to, w.checksums[next].From)
	}
	return Checksum{From: from, To: to}
}

// add fills a gap, unless another read has since noted some of it.
func (w *witness) add(gap Checksum) (isAdded bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	at := w.firstEndingAfter(gap.From)
	if at < len(w.checksums) && w.checksums[at].From < gap.To {
		return false
	}
	w.checksums = slices.Insert(w.checksums, at, gap)
	w.joinWithNext(at)
	w.joinWithNext(at - 1)
	return true
}

func (w *witness) joinWithNext(i int) {
	if i < 0 || i+1 >= len(w.checksums) {
		return
	}
	first, second := w.checksums[i], w.checksums[i+1]
	if first.To != second.From || second.To-first.From > longestChecksum {
		return
	}
	joined := Checksum{From: first.From, To: second.To, CRC: joinCRCs(first.CRC, second.CRC, second.To-second.From)}
	w.checksums = slices.Replace(w.checksums, i, i+2, joined)
}

// adopt takes checksums that another process made of the same state of the segment, as if this
// one had read those bytes.
func (w *witness) adopt(checksums []Checksum) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, c := range checksums {
		if gap := w.firstGap(c.From, c.To); gap.From >= gap.To {
			continue
		}
		first := w.firstEndingAfter(c.From)
		end := w.firstEndingAfter(c.To)
		cutsFirst := first < len(w.checksums) && w.checksums[first].From < c.From
		cutsLast := end < len(w.checksums) && w.checksums[end].From < c.To
		if !cutsFirst && !cutsLast {
			w.checksums = slices.Replace(w.checksums, first, end, c)
		} else if !slices.Contains(w.overlapping, c) {
			w.overlapping = append(w.overlapping, c)
		}
	}
}

func (w *witness) all() []Checksum {
	w.mu.Lock()
	defer w.mu.Unlock()
	return slices.Concat(w.checksums, w.overlapping)
}

// isIn reports whether storage has the bytes that were read.
func (c Checksum) isIn(storage io.ReaderAt) (bool, error) {
	buffer := buffers.Get().(*readBuffer)
	defer buffers.Put(buffer)
	sum := crc32.NewIEEE()
	size, err := io.CopyBuffer(sum, io.NewSectionReader(storage, c.From, c.To-c.From), buffer[:])
	return size == c.To-c.From && sum.Sum32() == c.CRC, err
}
