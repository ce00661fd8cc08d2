package ndjson

import (
	"hash/crc32"
	"io"
	"slices"
	"sort"
	"sync"
)

// checksumSet covers every byte that was read from a segment. A file may be copied, touched or compressed,
// and stat cannot tell that from an edit. If it still has these bytes, all that acpfs has shown still holds.
type checksumSet struct {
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
func (set *checksumSet) note(data []byte, offset int64) {
	if set == nil {
		return
	}
	end := offset + int64(len(data))
	for next := offset; next < end; {
		set.mu.Lock()
		gap := set.firstGap(next, end)
		set.mu.Unlock()
		if gap.From >= gap.To {
			return
		}
		gap.CRC = crc32.ChecksumIEEE(data[gap.From-offset : gap.To-offset])
		if set.add(gap) {
			next = gap.To
		}
	}
}

// firstEndingAfter returns an index in checksums, which may be its length. It needs the lock.
func (set *checksumSet) firstEndingAfter(offset int64) int {
	return sort.Search(len(set.checksums), func(i int) bool { return set.checksums[i].To > offset })
}

// firstGap finds the first bytes between two offsets that have no checksum. It needs the lock.
func (set *checksumSet) firstGap(from, to int64) Checksum {
	next := set.firstEndingAfter(from)
	for ; next < len(set.checksums) && set.checksums[next].From <= from && from < to; next++ {
		from = set.checksums[next].To
	}
	if next < len(set.checksums) {
		to = min(to, set.checksums[next].From)
	}
	return Checksum{From: from, To: to}
}

// add fills a gap, unless another read has since noted some of it.
func (set *checksumSet) add(gap Checksum) (isAdded bool) {
	set.mu.Lock()
	defer set.mu.Unlock()
	at := set.firstEndingAfter(gap.From)
	if at < len(set.checksums) && set.checksums[at].From < gap.To {
		return false
	}
	set.checksums = slices.Insert(set.checksums, at, gap)
	set.joinWithNext(at)
	set.joinWithNext(at - 1)
	return true
}

func (set *checksumSet) joinWithNext(i int) {
	if i < 0 || i+1 >= len(set.checksums) {
		return
	}
	first, second := set.checksums[i], set.checksums[i+1]
	if first.To != second.From || second.To-first.From > longestChecksum {
		return
	}
	joined := Checksum{From: first.From, To: second.To, CRC: joinCRCs(first.CRC, second.CRC, second.To-second.From)}
	set.checksums = slices.Replace(set.checksums, i, i+2, joined)
}

// adopt takes checksums that another process made of the same state of the segment, as if this
// one had read those bytes.
func (set *checksumSet) adopt(checksums []Checksum) {
	set.mu.Lock()
	defer set.mu.Unlock()
	for _, c := range checksums {
		if gap := set.firstGap(c.From, c.To); gap.From >= gap.To {
			continue
		}
		first := set.firstEndingAfter(c.From)
		end := set.firstEndingAfter(c.To)
		cutsFirst := first < len(set.checksums) && set.checksums[first].From < c.From
		cutsLast := end < len(set.checksums) && set.checksums[end].From < c.To
		if !cutsFirst && !cutsLast {
			set.checksums = slices.Replace(set.checksums, first, end, c)
		} else if !slices.Contains(set.overlapping, c) {
			set.overlapping = append(set.overlapping, c)
		}
	}
}

func (set *checksumSet) all() []Checksum {
	set.mu.Lock()
	defer set.mu.Unlock()
	return slices.Concat(set.checksums, set.overlapping)
}

// isIn reports whether storage has the bytes that were read.
func (c Checksum) isIn(storage io.ReaderAt) (bool, error) {
	buffer := buffers.Get().(*readBuffer)
	defer buffers.Put(buffer)
	sum := crc32.NewIEEE()
	size, err := io.CopyBuffer(sum, io.NewSectionReader(storage, c.From, c.To-c.From), buffer[:])
	return size == c.To-c.From && sum.Sum32() == c.CRC, err
}
