package ndjson

import (
	"bytes"
	"strings"
	"testing"
)

// countedScanner returns a sparing scan of a log, and what counts its reads.
func countedScanner(log string, direction Direction) (*scanner, *countingReader) {
	counted := &countingReader{Reader: bytes.NewReader([]byte(log))}
	return &scanner{
		content: content{ReaderAt: counted, end: counted.Size()}, high: counted.Size(),
		epoch: new(epoch), buffer: new(readBuffer), size: firstRead, usualSize: sparingRead,
		maxLine: MaxLine, direction: direction,
	}, counted
}

func TestAScanReadsNoByteTwice(t *testing.T) {
	var log string
	for size := 100; size < largestRead; size = size * 3 / 2 {
		log += strings.Repeat("x", size) + "\n"
	}
	for _, direction := range []Direction{Forward, Backward} {
		s, counted := countedScanner(log, direction)
		for s.low < s.high {
			block, err := s.next()
			if span := block.Span(); err != nil || block.Text != log[span.From.Offset:span.To.Offset] {
				t.Fatalf("backward %t: the block at %v differs from the log: %v", direction, span, err)
			}
		}
		if counted.count != len(log) {
			t.Errorf("backward %t: read %d bytes of %d", direction, counted.count, len(log))
		}
	}
}

func TestASparingScanReadsLittleBeyondItsLastLine(t *testing.T) {
	const wanted = 180 << 10
	view := NewView([]Source{{Storage: Literal(strings.Repeat("a short line\n", 100_000))}}, nil).Sparing()
	read := 0
	for block, err := range view.Blocks(view.All(), Backward, MaxLine) {
		read += len(block.Text)
		if err != nil || read >= wanted {
			break
		}
	}
	if read < wanted || read > wanted+sparingRead {
		t.Errorf("read %d bytes for %d", read, wanted)
	}
}
