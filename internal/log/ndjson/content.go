package ndjson

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/dustin/go-humanize"

	"acpfs/internal/base/jsonv"
	"acpfs/internal/base/needle"
)

// content is the bytes of an open segment.
type content struct {
	io.ReaderAt
	end   int64
	close func()
	// read, if it is set, gets a checksum of all that is read.
	read *checksumSet
}

// ReadAt implements io.ReaderAt.
func (c content) ReadAt(p []byte, offset int64) (int, error) {
	n, err := c.ReaderAt.ReadAt(p, offset)
	c.read.note(p[:n], offset)
	return n, err
}

// fill reads exactly len(p) bytes, which the view says are there.
func (c content) fill(p []byte, offset int64) error {
	n, err := c.ReadAt(p, offset)
	switch {
	case n == len(p):
		return nil
	case errors.Is(err, io.EOF):
		return ErrStale
	}
	return err
}

// tail reads as many of the bytes before end as buffer holds.
func (c content) tail(buffer []byte, end int64) ([]byte, error) {
	buffer = buffer[:min(int64(len(buffer)), end)]
	return buffer, c.fill(buffer, end-int64(len(buffer)))
}

// lastLineEnd holds back a line that is still being written. One without a line feed
// counts once it is a whole object, or if it ends in a NUL: a crash left that, not a writer.
func (c content) lastLineEnd() (int64, error) {
	last, err := c.tail(make([]byte, 1), c.end)
	if err != nil || string(last) == "\x00" {
		return c.end, err
	}
	start, err := c.lineStart(0, c.end)
	if err != nil || start == c.end || c.end-start > MaxLine {
		return start, err
	}
	rest := make([]byte, c.end-start)
	if err := c.fill(rest, start); err != nil {
		return 0, err
	}
	if _, whole := jsonv.Object(asString(rest)); whole {
		return c.end, nil
	}
	return start, nil
}

// lineEnd returns the offset after the first line feed from offset on, or high.
func (c content) lineEnd(offset, high int64) (int64, error) {
	buffer := buffers.Get().(*readBuffer)
	defer buffers.Put(buffer)
	for size := int64(firstRead); offset < high; size = min(4*size, largestRead) {
		data := buffer[:min(size, high-offset)]
		if err := c.fill(data, offset); err != nil {
			return 0, err
		}
		if at := bytes.IndexByte(data, '\n'); at >= 0 {
			return offset + int64(at) + 1, nil
		}
		offset += int64(len(data))
	}
	return high, nil
}

// lineStart returns the offset after the last line feed before offset, or low.
func (c content) lineStart(low, offset int64) (int64, error) {
	buffer := buffers.Get().(*readBuffer)
	defer buffers.Put(buffer)
	for size := int64(firstRead); offset > low; size = min(4*size, largestRead) {
		data := buffer[:min(size, offset-low)]
		offset -= int64(len(data))
		if err := c.fill(data, offset); err != nil {
			return 0, err
		}
		if start := needle.LastLineStart(asString(data)); start > 0 {
			return offset + int64(start), nil
		}
	}
	return low, nil
}

// firstLine lends use the first line of a stream, and reads little more than that.
func firstLine(path string, stream io.Reader, limit int, use func(line string)) error {
	const usualLine = 32 << 10 // a header may hold a system prompt
	buffer := buffers.Get().(*readBuffer)
	defer buffers.Put(buffer)
	read := buffer[:0]
	var err error
	for err == nil && len(read) < limit {
		read = slices.Grow(read, usualLine)
		next := read[len(read):min(len(read)+usualLine, limit)]
		var size int
		size, err = stream.Read(next)
		if at := bytes.IndexByte(next[:size], '\n'); at >= 0 {
			use(asString(read[:len(read)+at+1]))
			return nil
		}
		read = read[:len(read)+size]
	}
	cause := fmt.Errorf("no first line within %s: %w", humanize.IBytes(uint64(limit)), cmp.Or(err, io.EOF))
	return &UnreadableError{path, cause}
}
