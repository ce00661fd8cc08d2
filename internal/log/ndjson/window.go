package ndjson

import (
	"bytes"
	"errors"
	"io"
	"math"

	"github.com/cespare/xxhash/v2"
)

// window is the part of an archive that a pass has in memory.
type window struct {
	stream  *stream
	archive *archiveReader
	stamp   Stamp
	last    *member // of the archive's members in this log

	chunks     []*readBuffer // the bytes from start to size
	start      int64
	size       int64
	afterLines int64         // the offset after the last line feed
	hash       xxhash.Digest // of all size bytes
	err        error         // what ended the decoding, which may be io.EOF
}

// decodeChunk reads on by one chunk. needed is the first byte that the pass has yet to read.
func (w *window) decodeChunk(storage Storage, needed int64) {
	if w.archive == nil && w.err == nil {
		w.open(storage)
	}
	if w.err != nil {
		return
	}
	w.stream.trim(keptBehind + max(w.size-needed, 0))
	chunk := buffers.Get().(*readBuffer)
	filled := 0
	for filled < len(chunk) && w.err == nil {
		var n int
		n, w.err = w.archive.Read(chunk[filled:])
		filled += n
	}
	if last := bytes.LastIndexByte(chunk[:filled], '\n'); last >= 0 {
		w.afterLines = w.size + int64(last) + 1
	}
	w.size += int64(filled)
	_, _ = w.hash.Write(chunk[:filled])
	w.chunks = append(w.chunks, chunk)
	w.stream.chunks = append(w.stream.chunks, w)
	if w.err != nil {
		w.close()
	}
}

func (w *window) open(storage Storage) {
	file, _ := archiveFile(storage)
	w.hash.Reset()
	w.archive, w.err = openArchive(file)
	if w.err == nil {
		w.stamp = Stamp{File: w.archive.file.Stamp}
	}
}

func (w *window) close() {
	if w.archive != nil {
		w.archive.Close()
		w.archive = nil
	}
}

func (w *window) dropChunk() {
	buffers.Put(w.chunks[0])
	w.chunks[0] = nil
	w.chunks = w.chunks[1:]
	w.start += largestRead
}

// from returns the bytes from an offset to the end of its chunk.
func (w *window) from(offset int64) []byte {
	rest := w.chunks[(offset-w.start)/largestRead][offset%largestRead:]
	return rest[:min(int64(len(rest)), w.size-offset)]
}

// member is a segment as a pass sees it: as long as what has been decoded of it.
// Its offsets count from the start of the archive.
type member struct {
	*window
	segment *Segment // the same lines, in a spool

	end     int64 // after the last whole line so far
	isWhole bool
	// long is the last line that was too long to hold.
	long Block
}

var errShortArchive = errors.New("the archive ends before this member does")

// content is Segment.open for a member.
func (m *member) content() (content, error) {
	start := m.segment.inStorage(m.segment.Start)
	if err := m.reach(start, start+1, MaxLine); err != nil && m.end <= start {
		return content{}, m.segment.explain(err)
	}
	offset := m.segment.Member.Offset
	lines := io.NewSectionReader(m, offset, math.MaxInt64-offset)
	end := m.segment.clip(m.end - offset)
	return content{ReaderAt: lines, end: end, close: func() {}, witness: &m.segment.backing.read}, nil
}

// ReadAt implements io.ReaderAt.
func (m *member) ReadAt(p []byte, offset int64) (n int, err error) {
	if offset < m.start {
		return m.readSpooled(p, offset)
	}
	for n < len(p) {
		at := offset + int64(n)
		if at >= m.size {
			return n, io.EOF
		}
		n += copy(p[n:], m.from(at))
	}
	return n, nil
}

func (m *member) readSpooled(p []byte, offset int64) (int, error) {
	derived := m.segment.Storage.(Derived)
	spool, err := derived.spool(m.segment.backing.spools, m.stamp)
	if err != nil {
		return 0, err
	}
	defer spool.release()
	if spool.stamp != m.stamp {
		return 0, ErrStale
	}
	n, err := spool.ReadAt(p, offset)
	if n < len(p) && spool.err != nil {
		err = spool.err
	}
	return n, err
}

// reach decodes until the whole lines reach an offset, the member ends, or the next line is
// known to be over maxLine bytes. needed is the first byte that the pass has yet to read.
func (m *member) reach(needed, offset, maxLine int64) error {
	for !m.isWhole {
		limit := m.segment.storageLimit()
		switch {
		case limit > 0 && m.size >= limit:
			return m.finish(limit)
		case limit == 0 && errors.Is(m.err, io.EOF):
			return m.finish(m.size)
		}
		m.end = max(m.afterLines, m.segment.inStorage(m.segment.Start))
		switch {
		case m.end >= offset, m.size-m.end > maxLine && m.size > needed:
			return nil
		case errors.Is(m.err, io.EOF):
			return errShortArchive
		case m.err != nil:
			return m.err
		}
		m.decodeChunk(m.segment.Storage, needed)
		if m.size > 0 {
			m.segment.streamedAt.CompareAndSwap(nil, new(m.stamp))
		}
	}
	return nil
}

func (m *member) finish(size int64) error {
	if m == m.last {
		m.close() // a fork needs no more of its base
		m.err = io.EOF
	}
	if size-m.afterLines > MaxLine { // held back, as in any log
		m.endAt(m.afterLines)
		return nil
	}
	end, err := content{ReaderAt: m, end: size}.lastLineEnd()
	if err == nil {
		m.endAt(end)
	}
	return err
}

// endAt gives the segment the extent that a spool would, so that none is needed to tell where it ends.
func (m *member) endAt(end int64) {
	m.end, m.isWhole = end, true
	end = max(end-m.segment.Member.Offset, 0)
	m.segment.takeExtent(&snapshot{stamp: m.stamp, end: end, fingerprint: m.hash.Sum64(), hashedTo: m.size})
}

// step returns the end of the next lines from an offset: some size bytes of them, or one
// long line. At the member's end it returns no more than the offset.
func (m *member) step(from, size, maxLine int64) (int64, error) {
	err := m.reach(from, from+size, maxLine)
	for m.end <= from && err == nil && !m.isWhole {
		err = m.passLongLine()
		if err == nil {
			err = m.reach(from, from+1, maxLine)
		}
	}
	if m.end <= from {
		return from, err
	}
	limit := m.end
	if long := m.long; long.Long != nil && long.Place.Offset >= from {
		if long.Place.Offset == from {
			return from + long.Long.Size, nil
		}
		limit = long.Place.Offset
	}
	end, err := content{ReaderAt: m}.lineEnd(min(from+size, limit), limit)
	if err == nil {
		_ = m.reach(from, end+readAhead, maxLine) // a later step meets the error
	}
	return end, err
}

// passLongLine abridges the line after the whole ones while it is decoded.
func (m *member) passLongLine() error {
	var a abridger
	start := m.end
	at := start
	for ended := false; !ended; {
		if at == m.size && m.err == nil {
			m.decodeChunk(m.segment.Storage, at)
		}
		limit := m.segment.storageLimit()
		isCut := at == m.size || limit > 0 && at >= limit
		if isCut {
			return m.reach(at, at+1, MaxLine)
		}
		data := m.from(at)
		if feed := bytes.IndexByte(data, '\n'); feed >= 0 {
			data, ended = data[:feed+1], true
		}
		m.segment.backing.read.note(data, at-m.segment.Member.Offset)
		if len(a.out) <= 2*abridgedBudget {
			a.write(data)
		}
		at += int64(len(data))
	}
	tail, err := content{ReaderAt: m}.tail(make([]byte, min(keptTail, at-start)), at)
	if err != nil {
		return err
	}
	long := &LongLine{Size: at - start, Tail: asString(tail)}
	m.long = Block{Text: asString(a.out), Place: Place{Offset: start}, Long: long}
	return m.reach(at, at, MaxLine)
}
