package ndjson

import (
	"iter"
	"strings"
	"sync"
	"unsafe"

	"acpfs/internal/base/needle"
)

// The longest lines that are read whole. Longer ones are abridged.
const (
	// MaxLine is for paging. It is the largest page, so such a line is a stub anyway.
	MaxLine = 16 << 20
	// MaxWholeLine is for the views that show every record in full.
	MaxWholeLine = 256 << 20
)

// Reads start small, since many scans want one line, and grow to a size that still
// fits the processor's cache. BenchmarkSmallReads shows what the small start saves.
const (
	firstRead   = 8 << 10
	sparingRead = 128 << 10
	largestRead = 256 << 10
)

// Sparing returns the view for a request that needs little of the log, such as one page. Its reads stop
// growing sooner. One of the largest would go far past the page, into memory that is slow to touch first.
// Benchmark: cat latest.md, on acpmux-1G.
func (v *View) Sparing() *View {
	sparing := *v
	sparing.isSparing = true
	return &sparing
}

func (v *View) usualRead() int64 {
	if v.isSparing {
		return sparingRead
	}
	return largestRead
}

// Direction is the order of a scan.
type Direction bool

// The directions.
const (
	Forward  Direction = false
	Backward Direction = true
)

// Block is one or more whole lines. Its Text is overwritten by the next block.
type Block struct {
	Text  string
	Place Place
	// Long is set for a single line over the scan's limit. Text is then an abridged form.
	Long *LongLine
}

// Span returns the block's lines.
func (b Block) Span() Span {
	size := int64(len(b.Text))
	if b.Long != nil {
		size = b.Long.Size
	}
	return Span{b.Place, Place{b.Place.Segment, b.Place.Offset + size}}
}

// Detached returns the block in memory that no read overwrites.
func (b Block) Detached() Block {
	if len(b.Text) <= largestRead { // a longer one has memory of its own
		b.Text = strings.Clone(b.Text)
	}
	return b
}

type readBuffer = [largestRead]byte

// buffers spares each scan a new readBuffer. BenchmarkSmallReads shows what that saves.
var buffers = sync.Pool{New: func() any { return new(readBuffer) }}

// asString shares b's memory, which the caller keeps unchanged while the string is in use.
func asString(b []byte) string { return unsafe.String(unsafe.SliceData(b), len(b)) }

// Blocks yields the lines of span in blocks, abridging any over maxLine bytes. A
// segment that fails yields one error, and the scan goes on with the next.
func (v *View) Blocks(span Span, direction Direction, maxLine int64) iter.Seq2[Block, error] {
	if v.stream != nil && direction == Forward {
		return v.stream.blocks(span, maxLine)
	}
	return func(yield func(Block, error) bool) {
		first, last := span.From.Segment, min(span.To.Segment, len(v.Segments)-1)
		if last == span.To.Segment && span.To.Offset == 0 {
			last--
		}
		buffer := buffers.Get().(*readBuffer)
		defer buffers.Put(buffer)
		s := scanner{
			epoch: v.epoch, buffer: buffer, size: firstRead, usualSize: v.usualRead(),
			maxLine: maxLine, direction: direction,
		}
		for n := range last - first + 1 {
			s.segment = first + n
			if direction == Backward {
				s.segment = last - n
			}
			segment := v.Segments[s.segment]
			more, err := s.scan(v.reader, segment, span, yield)
			if err != nil {
				more = yield(Block{Place: Place{Segment: s.segment}}, err)
			}
			if !more {
				return
			}
		}
	}
}

// scanner takes blocks off one end of the bytes from low to high.
type scanner struct {
	content
	epoch     *epoch
	buffer    *readBuffer
	cut       []byte // what the buffer has of the next line
	size      int64  // of the next read
	usualSize int64  // which reads grow to
	maxLine   int64
	direction Direction
	segment   int
	start     int64 // of the segment
	low, high int64
}

func (s *scanner) scan(r *reader, segment *Segment, span Span, yield func(Block, error) bool) (more bool, err error) {
	if s.content, err = r.open(segment); err != nil {
		return false, err
	}
	defer s.close()
	s.start = segment.Start
	s.cut = nil
	s.low, s.high = segment.Start, s.end
	if span.From.Segment == s.segment {
		s.low = max(s.low, span.From.Offset)
	}
	if span.To.Segment == s.segment {
		s.high = min(s.high, span.To.Offset)
	}
	for s.low < s.high {
		block, err := s.next()
		if err != nil {
			return false, segment.explain(err)
		}
		if !yield(block, nil) {
			return false, nil
		}
	}
	return true, nil
}

func (s *scanner) next() (Block, error) {
	if line, known := s.knownLine(); known {
		return s.takeLong(line)
	}
	for len(s.cut) < largestRead {
		data, start, err := s.read()
		if err != nil {
			return Block{}, err
		}
		if int64(len(data)) < s.high-s.low {
			data, start = s.wholeLines(data, start)
		}
		if len(data) > 0 {
			s.take(int64(len(data)))
			return Block{Text: asString(data), Place: Place{s.segment, start}}, nil
		}
	}
	return s.nextLong()
}

// read returns the next bytes and where they start. It does not read again what the last read has cut.
func (s *scanner) read() (data []byte, start int64, err error) {
	size := max(s.size, 2*int64(len(s.cut)))
	size = min(size, largestRead, s.high-s.low)
	s.size = min(4*s.size, s.usualSize)
	data = s.buffer[:size]
	cut := s.cut
	s.cut = nil
	if s.direction == Forward {
		kept := copy(data, cut)
		return data, s.low, s.fill(data[kept:], s.low+int64(kept))
	}
	missing := len(data) - len(cut)
	copy(data[missing:], cut)
	return data, s.high - size, s.fill(data[:missing], s.high-size)
}

// wholeLines puts aside the line that a read has cut, and returns where the rest starts.
func (s *scanner) wholeLines(data []byte, start int64) ([]byte, int64) {
	if s.direction == Forward {
		end := needle.LastLineStart(asString(data))
		s.cut = data[end:]
		return data[:end], start
	}
	end := firstLineSize(asString(data))
	s.cut = data[:end]
	return data[end:], start + int64(end)
}

func (s *scanner) take(size int64) {
	if s.direction == Forward {
		s.low += size
	} else {
		s.high -= size
	}
}
