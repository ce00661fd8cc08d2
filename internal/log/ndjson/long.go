package ndjson

import (
	"bytes"

	"acpfs/internal/base/cache"
)

// A line with a picture in it may have many megabytes, and the pages on both sides of it must find its
// ends. So where it lies is kept until the log is rewritten, and its abridged form while there is room.
// BenchmarkLongLine shows what they save.

// LongLine describes a line that was abridged.
type LongLine struct {
	Size int64 // with its line feed
	// Tail is its last bytes as logged. It is long if the line is no object, since a record
	// may follow a broken one.
	Tail string
	// Hollow is the abridged form without what is left of the values that were cut. Whatever
	// reads the same from both does not depend on those values.
	Hollow string
	// Strings are those that have lost their middles.
	Strings []CutString
}

// CutString gives the offset of a string's closing quote in an abridged line, and in the line as logged.
type CutString struct {
	End       int
	LoggedEnd int64
}

// abridgedLines holds the abridged forms of all logs.
var abridgedLines = cache.NewBudget(16 << 20)

func (e *epoch) rememberAbridged(line Span, read func() (Block, error)) (Block, error) {
	return cache.Load(abridgedLines.For(e.number), line, func() (Block, int, error) {
		block, err := read()
		if err != nil {
			return Block{}, 0, err
		}
		return block, len(block.Text) + len(block.Long.Hollow) + len(block.Long.Tail), nil
	})
}

// KnownLongLine returns the line that holds the byte at place, if it is long and a scan has
// met it. It reads nothing.
func (v *View) KnownLongLine(place Place) (Span, bool) { return v.epoch.longLines.At(place) }

// LongLineAt returns the line that holds the byte at place, and spares later scans its measuring.
func (v *View) LongLineAt(place Place) (Span, error) {
	if line, known := v.KnownLongLine(place); known {
		return line, nil
	}
	start, err := v.LineStart(place)
	if err != nil {
		return Span{}, err
	}
	segment := v.Segments[place.Segment]
	c, err := v.reader.open(segment)
	if err != nil {
		return Span{}, err
	}
	defer c.close()
	buffer := buffers.Get().(*readBuffer)
	defer buffers.Put(buffer)
	s := scanner{content: c, epoch: v.epoch, buffer: buffer, maxLine: MaxLine, segment: place.Segment}
	s.start = segment.Start
	s.low, s.high = max(start.Offset, segment.Start), c.end
	line, _, err := s.measureForward()
	if err != nil {
		return Span{}, segment.explain(err)
	}
	return line, nil
}

// knownLine returns the next line, if it is known to be long and lies within the scan.
func (s *scanner) knownLine() (Span, bool) {
	next := s.low
	if s.direction == Backward {
		next = s.high - 1
	}
	line, known := s.epoch.longLines.At(Place{s.segment, next})
	return line, known && s.low <= line.From.Offset && line.To.Offset <= s.high
}

// nextLong measures a line that outruns the buffer before it decides to hold it.
func (s *scanner) nextLong() (Block, error) {
	if s.direction == Backward {
		line, err := s.measureBackward()
		if err != nil {
			return Block{}, err
		}
		return s.takeLong(line)
	}
	line, abridged, err := s.measureForward()
	if err != nil {
		return Block{}, err
	}
	if abridged.Long == nil {
		return s.takeLong(line)
	}
	s.take(line.size())
	return abridged, nil
}

func (s *scanner) measureBackward() (Span, error) {
	start, err := s.lineStart(s.low, s.high-largestRead)
	if err != nil {
		return Span{}, err
	}
	line := Span{Place{s.segment, start}, Place{s.segment, s.high}}
	return line, s.noteLong(line)
}

// measureForward abridges a line while it looks for the end, so that one over the scan's
// limit is read once. For any other the block is zero.
func (s *scanner) measureForward() (line Span, abridged Block, err error) {
	var a abridger
	use := a.write
	if isSureToFit := s.high-s.low <= s.maxLine; isSureToFit {
		use = func([]byte) {}
	}
	use(s.cut)
	rest := s.low + int64(len(s.cut))
	s.cut = nil
	end, err := s.streamLine(rest, s.high, s.buffer[:], use)
	if err != nil {
		return Span{}, Block{}, err
	}
	line = Span{Place{s.segment, s.low}, Place{s.segment, end}}
	if line.size() > s.maxLine {
		abridged, err = s.epoch.rememberAbridged(line, func() (Block, error) { return a.finish(s.content, line) })
		if err != nil {
			return Span{}, Block{}, err
		}
	}
	return line, abridged, s.noteLong(line)
}

// noteLong keeps a line's extent, unless it is only the part of a line that a scan's span has.
func (s *scanner) noteLong(line Span) error {
	for _, edge := range []int64{line.From.Offset, line.To.Offset} {
		if edge == s.start {
			continue
		}
		var before [1]byte
		if err := s.fill(before[:], edge-1); err != nil {
			return err
		}
		if before[0] != '\n' {
			return nil
		}
	}
	s.epoch.longLines.Add(line)
	return nil
}

// takeLong returns a line whose extent is known, whole or abridged.
func (s *scanner) takeLong(line Span) (Block, error) {
	s.cut = nil
	s.take(line.size())
	if line.size() > s.maxLine {
		return s.epoch.rememberAbridged(line, func() (Block, error) { return abridge(s.content, line, s.buffer[:]) })
	}
	text := make([]byte, line.size())
	return Block{Text: asString(text), Place: line.From}, s.fill(text, line.From.Offset)
}

// streamLine hands over the bytes from offset to the next line feed or high, and returns their end.
func (c content) streamLine(offset, high int64, buffer []byte, use func([]byte)) (int64, error) {
	for offset < high {
		data := buffer[:min(int64(len(buffer)), high-offset)]
		if err := c.fill(data, offset); err != nil {
			return 0, err
		}
		if at := bytes.IndexByte(data, '\n'); at >= 0 {
			use(data[:at])
			return offset + int64(at) + 1, nil
		}
		use(data)
		offset += int64(len(data))
	}
	return high, nil
}
