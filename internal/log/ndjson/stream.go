package ndjson

import (
	"errors"
	"iter"
	"slices"
)

// An archive can be decoded only from its start. To read it anywhere takes a temporary copy, but a pass
// from start to end needs none: it decodes as it goes, and keeps in memory as much as a decoder may look
// back. TestListingAndSearchingArchivesNeedsNoSpool shows that it writes nothing to $TMPDIR.

const (
	// keptBehind is a look-back's reach, and room for the stretch that it ends in.
	keptBehind = 18 << 20
	// readAhead is a stretch, so that a look-back meets only whole ones.
	readAhead = 256 << 10
	// largestStep bounds the lines that are decoded for one turn of a pass.
	largestStep = 1 << 20
)

// stream is the state of one pass. It is not for concurrent use.
type stream struct {
	origin    *View // the view that is streamed
	decoded   *View // reads what has been decoded so far
	decodings map[Storage]*decoding
	chunks    []*decoding // the owner of each chunk in memory, oldest first
}

// IsArchive reports whether the segment is in a zstd stream, which is decoded from its start.
func (s Source) IsArchive() bool {
	_, _, is := asArchive(s.Storage)
	return is
}

// NeedsSpool reports whether reading the segment out of order would first decode an archive.
func (s *Segment) NeedsSpool() bool {
	if !s.IsArchive() {
		return false
	}
	stamp, err := s.Storage.stamp()
	return err != nil || !s.location.spools.has(s.Storage.(Derived).Derivation, stamp)
}

// Streamed returns a view of the same lines for one forward pass, by one goroutine, until
// done is called. A read further back than a look-back reaches is served from a spool.
func (v *View) Streamed() (streamed *View, done func()) {
	s := &stream{origin: v, decodings: map[Storage]*decoding{}}
	segments := slices.Clone(v.Segments)
	for i, segment := range segments {
		if !segment.NeedsSpool() {
			continue
		}
		if s.decodings[segment.Storage] == nil {
			s.decodings[segment.Storage] = &decoding{stream: s}
		}
		part := &streamedSegment{decoding: s.decodings[segment.Storage], segment: segment}
		part.last = part
		segments[i] = &Segment{Source: segment.Source, epoch: v.epoch, location: segment.location, streamed: part}
	}
	decoded, closeFiles := v.Open()
	s.decoded = new(*decoded)
	s.decoded.Segments = segments
	s.decoded.stream = nil
	streamed = new(*s.decoded)
	streamed.stream = s
	return streamed, func() {
		s.close()
		closeFiles()
	}
}

// unstreamed returns the view that Streamed was called on. Only its segments know where they end.
func (v *View) unstreamed() *View {
	if v.stream != nil {
		return v.stream.origin
	}
	return v
}

var errLineOutrunsMemory = errors.New("a line is too long to hold in memory")

// DecodeTo is End for a segment of a streamed view. It first decodes the lines up to an offset,
// and keeps in memory those from needed on, with all that they may look back to.
func (s *Segment) DecodeTo(needed, offset int64) (end int64, err error) {
	if streamed := s.streamed; streamed != nil {
		if err := streamed.reach(s.inStorage(needed), s.inStorage(offset), MaxLine); err != nil {
			return 0, s.explain(err)
		}
		if !streamed.isWhole && streamed.end < s.inStorage(offset) {
			return 0, errLineOutrunsMemory
		}
	}
	return s.End()
}

func (s *stream) close() {
	for _, d := range s.decodings {
		d.close()
	}
	s.trim(0)
}

// trim drops the oldest chunks, until no more than so many bytes are in memory.
func (s *stream) trim(bytes int64) {
	for int64(len(s.chunks))*largestRead > bytes {
		s.chunks[0].dropChunk()
		s.chunks = s.chunks[1:]
	}
}

// blocks is View.Blocks going forward.
func (s *stream) blocks(span Span, maxLine int64) iter.Seq2[Block, error] {
	return func(yield func(Block, error) bool) {
		for i := span.From.Segment; i < len(s.decoded.Segments); i++ {
			part := Place{Segment: i}.restOfSegment()
			if !part.From.Before(span.To) {
				return
			}
			if i == span.From.Segment {
				part.From = span.From
			}
			if i == span.To.Segment {
				part.To = span.To
			}
			if !s.yieldSegment(part, maxLine, yield) {
				return
			}
		}
	}
}

// yieldSegment yields a span within one segment, a step at a time.
func (s *stream) yieldSegment(span Span, maxLine int64, yield func(Block, error) bool) (more bool) {
	index := span.From.Segment
	segment := s.decoded.Segments[index]
	streamed := segment.streamed
	if streamed == nil {
		return s.yieldDecoded(span, maxLine, yield)
	}
	at := Place{index, max(span.From.Offset, segment.Start)}
	for step := int64(firstRead); at.Before(span.To); step = min(4*step, largestStep) {
		end, err := streamed.step(segment.inStorage(at.Offset), step, maxLine)
		end -= segment.Member.Offset
		if err != nil {
			return yield(Block{Place: Place{Segment: index}}, segment.explain(err))
		}
		if end <= at.Offset {
			return true
		}
		lines := Span{at, Place{index, end}}
		if span.To.Before(lines.To) {
			lines.To = span.To
		}
		long := streamed.long
		if long.Long != nil && long.Place.Offset == segment.inStorage(at.Offset) && lines.To.Offset-at.Offset > maxLine {
			long.Place = at
			more = yield(long, nil)
		} else {
			more = s.yieldDecoded(lines, maxLine, yield)
		}
		if !more {
			return false
		}
		at = lines.To
	}
	return true
}

func (s *stream) yieldDecoded(span Span, maxLine int64, yield func(Block, error) bool) (more bool) {
	for block, err := range s.decoded.Blocks(span, Forward, maxLine) {
		if !yield(block, err) {
			return false
		}
	}
	return true
}

// checkAsStreamed is for an archive that no pass has decoded to its end. It fails unless that is still the
// file that was decoded. Nothing is appended to an archive, nor is one rewritten in place to its old size.
func (s *Segment) checkAsStreamed(source Source) error {
	streamed := s.streamedAt.Load()
	if streamed == nil {
		return nil
	}
	now, err := source.Storage.stamp()
	switch {
	case isShortage(err):
		return err
	case err != nil, !now.File.SameFile(streamed.File), now.File.Size != streamed.File.Size:
		return ErrStale
	}
	return nil
}
