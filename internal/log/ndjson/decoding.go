package ndjson

import (
	"bytes"
	"errors"
	"io"
	"math"

	"github.com/cespare/xxhash/v2"
)

// decoding is one archive while a pass decodes it. Only its newest bytes are in memory.
type decoding struct {
	stream  *stream
	archive *archiveReader
	stamp   Stamp
	last    *streamedSegment // of this log's segments in the archive

	chunks     []*readBuffer // the bytes from start to size
	start      int64
	size       int64
	afterLines int64         // the offset after the last line feed
	hash       xxhash.Digest // of all size bytes
	err        error         // what ended the decoding, which may be io.EOF
}

// decodeChunk reads on by one chunk. needed is the first byte that the pass has yet to read.
func (d *decoding) decodeChunk(storage Storage, needed int64) {
	if d.archive == nil && d.err == nil {
		d.open(storage)
	}
	if d.err != nil {
		return
	}
	d.stream.trim(keptBehind + max(d.size-needed, 0))
	chunk := buffers.Get().(*readBuffer)
	filled := 0
	for filled < len(chunk) && d.err == nil {
		var n int
		n, d.err = d.archive.Read(chunk[filled:])
		filled += n
	}
	if last := bytes.LastIndexByte(chunk[:filled], '\n'); last >= 0 {
		d.afterLines = d.size + int64(last) + 1
	}
	d.size += int64(filled)
	_, _ = d.hash.Write(chunk[:filled])
	d.chunks = append(d.chunks, chunk)
	d.stream.chunks = append(d.stream.chunks, d)
	if d.err != nil {
		d.close()
	}
}

func (d *decoding) open(storage Storage) {
	file, header, _ := asArchive(storage)
	d.hash.Reset()
	d.archive, d.err = openArchive(file, header)
	if d.err == nil {
		d.stamp = Stamp{File: d.archive.file.Stamp}
	}
}

func (d *decoding) close() {
	if d.archive != nil {
		d.archive.Close()
		d.archive = nil
	}
}

func (d *decoding) dropChunk() {
	buffers.Put(d.chunks[0])
	d.chunks[0] = nil
	d.chunks = d.chunks[1:]
	d.start += largestRead
}

// from returns the bytes from an offset to the end of its chunk.
func (d *decoding) from(offset int64) []byte {
	rest := d.chunks[(offset-d.start)/largestRead][offset%largestRead:]
	return rest[:min(int64(len(rest)), d.size-offset)]
}

// streamedSegment is a segment in an archive that is being decoded. It looks like a log that grows as the
// decoding goes on. Its offsets count from the start of the archive.
type streamedSegment struct {
	*decoding
	segment *Segment // the same lines, in a spool

	end     int64 // after the last whole line so far
	isWhole bool
	// long is the last line that was too long to hold.
	long Block
}

var errShortArchive = errors.New("the archive ends before this member does")

// content is Segment.open for the lines that have been decoded so far.
func (s *streamedSegment) content() (content, error) {
	start := s.segment.inStorage(s.segment.Start)
	if err := s.reach(start, start+1, MaxLine); err != nil && s.end <= start {
		return content{}, s.segment.explain(err)
	}
	offset := s.segment.Member.Offset
	lines := io.NewSectionReader(s, offset, math.MaxInt64-offset)
	end := s.segment.clip(s.end - offset)
	return content{ReaderAt: lines, end: end, close: func() {}, read: &s.segment.location.read}, nil
}

// ReadAt implements io.ReaderAt.
func (s *streamedSegment) ReadAt(p []byte, offset int64) (n int, err error) {
	if offset < s.start {
		return s.readSpooled(p, offset)
	}
	for n < len(p) {
		at := offset + int64(n)
		if at >= s.size {
			return n, io.EOF
		}
		n += copy(p[n:], s.from(at))
	}
	return n, nil
}

func (s *streamedSegment) readSpooled(p []byte, offset int64) (int, error) {
	derived := s.segment.Storage.(Derived)
	spool, err := derived.spool(s.segment.location.spools, s.stamp)
	if err != nil {
		return 0, err
	}
	defer spool.release()
	if spool.stamp != s.stamp {
		return 0, ErrStale
	}
	n, err := spool.ReadAt(p, offset)
	if n < len(p) && spool.err != nil {
		err = spool.err
	}
	return n, err
}

// reach decodes until the whole lines reach an offset, the segment ends, or the next line is
// known to be over maxLine bytes. needed is the first byte that the pass has yet to read.
func (s *streamedSegment) reach(needed, offset, maxLine int64) error {
	for !s.isWhole {
		limit := s.segment.storageLimit()
		switch {
		case limit > 0 && s.size >= limit:
			return s.finish(limit)
		case limit == 0 && errors.Is(s.err, io.EOF):
			return s.finish(s.size)
		}
		s.end = max(s.afterLines, s.segment.inStorage(s.segment.Start))
		switch {
		case s.end >= offset, s.size-s.end > maxLine && s.size > needed:
			return nil
		case errors.Is(s.err, io.EOF):
			return errShortArchive
		case s.err != nil:
			return s.err
		}
		s.decodeChunk(s.segment.Storage, needed)
		if s.size > 0 {
			s.segment.streamedAt.CompareAndSwap(nil, new(s.stamp))
		}
	}
	return nil
}

func (s *streamedSegment) finish(size int64) error {
	if s == s.last {
		s.close() // a fork needs no more of its base
		s.err = io.EOF
	}
	if size-s.afterLines > MaxLine { // held back, as in any log
		s.endAt(s.afterLines)
		return nil
	}
	end, err := content{ReaderAt: s, end: size}.lastLineEnd()
	if err == nil {
		s.endAt(end)
	}
	return err
}

// endAt notes where the segment ends, so that to ask for that later decodes nothing.
func (s *streamedSegment) endAt(end int64) {
	s.end, s.isWhole = end, true
	end = max(end-s.segment.Member.Offset, 0)
	s.segment.takeExtent(&extent{stamp: s.stamp, end: end, fingerprint: s.hash.Sum64(), hashedTo: s.size})
}

// step returns the end of the next lines from an offset: some size bytes of them, or one
// long line. At the segment's end it returns no more than the offset.
func (s *streamedSegment) step(from, size, maxLine int64) (int64, error) {
	err := s.reach(from, from+size, maxLine)
	for s.end <= from && err == nil && !s.isWhole {
		err = s.passLongLine()
		if err == nil {
			err = s.reach(from, from+1, maxLine)
		}
	}
	if s.end <= from {
		return from, err
	}
	limit := s.end
	if long := s.long; long.Long != nil && long.Place.Offset >= from {
		if long.Place.Offset == from {
			return from + long.Long.Size, nil
		}
		limit = long.Place.Offset
	}
	end, err := content{ReaderAt: s}.lineEnd(min(from+size, limit), limit)
	if err == nil {
		_ = s.reach(from, end+readAhead, maxLine) // a later step meets the error
	}
	return end, err
}

// passLongLine abridges the line after the whole ones while it is decoded.
func (s *streamedSegment) passLongLine() error {
	var a abridger
	start := s.end
	at := start
	for ended := false; !ended; {
		if at == s.size && s.err == nil {
			s.decodeChunk(s.segment.Storage, at)
		}
		limit := s.segment.storageLimit()
		isCut := at == s.size || limit > 0 && at >= limit
		if isCut {
			return s.reach(at, at+1, MaxLine)
		}
		data := s.from(at)
		if feed := bytes.IndexByte(data, '\n'); feed >= 0 {
			data, ended = data[:feed+1], true
		}
		s.segment.location.read.note(data, at-s.segment.Member.Offset)
		if len(a.out) <= 2*abridgedBudget {
			a.write(data)
		}
		at += int64(len(data))
	}
	tail, err := content{ReaderAt: s}.tail(make([]byte, min(keptTail, at-start)), at)
	if err != nil {
		return err
	}
	long := &LongLine{Size: at - start, Tail: asString(tail)}
	s.long = Block{Text: asString(a.out), Place: Place{Offset: start}, Long: long}
	return s.reach(at, at, MaxLine)
}
