package ndjson

import (
	"errors"
	"fmt"
	"io"
	"sort"
	"sync"

	"github.com/klauspost/compress/zstd"

	"acpfs/safeopen"
)

// Frame locates one independent zstd frame.
type Frame struct {
	Offset, Size                     int64 // decoded
	CompressedOffset, CompressedSize int64
}

// FrameIndex finds the frames of a Framed source. Its values must be comparable.
type FrameIndex interface {
	// Frames returns the frames in order. They tile the decoded bytes.
	Frames() ([]Frame, error)
}

var frameDecoder = sync.OnceValues(func() (*zstd.Decoder, error) {
	return zstd.NewReader(nil, zstd.WithDecoderMaxWindow(MaxWindow), zstd.WithDecodeAllCapLimit(true))
})

// Framed is a file of independent zstd frames. Only those that a read touches are decoded.
type Framed struct {
	File
	Index FrameIndex
}

type framedFile struct {
	file    *safeopen.File
	frames  []Frame
	current int // the frame that decoded holds
	decoded []byte
}

func (f Framed) open(*Spools) (opened, error) {
	file, err := f.Open()
	if err != nil {
		return nil, err
	}
	frames, err := f.Index.Frames()
	if err == nil && !tile(frames, file.Stamp.Size) {
		err = errors.New("its index does not describe it")
	}
	if err != nil {
		file.Close()
		return nil, err
	}
	return &framedFile{file: file, frames: frames, current: -1}, nil
}

// tile reports whether frames follow each other, and lie within a file of this size.
func tile(frames []Frame, fileSize int64) bool {
	var end int64
	for _, frame := range frames {
		follows := frame.Offset == end && frame.Size > 0 && frame.Size <= MaxWholeLine
		room := fileSize - frame.CompressedOffset
		inFile := frame.CompressedOffset >= 0 && frame.CompressedSize > 0 && frame.CompressedSize <= room
		if !follows || !inFile {
			return false
		}
		end += frame.Size
	}
	return true
}

func (f *framedFile) Close() { f.file.Close() }

func (f *framedFile) extent(int64) (*extent, error) {
	seen := &extent{stamp: Stamp{File: f.file.Stamp}}
	for _, frame := range f.frames {
		seen.end += frame.Size
	}
	return seen, nil
}

func (f *framedFile) holds(seen *extent) bool { return f.file.Stamp == seen.stamp.File }

func (f *framedFile) ReadAt(p []byte, offset int64) (n int, err error) {
	for n < len(p) {
		at := offset + int64(n)
		i := sort.Search(len(f.frames), func(i int) bool { return f.frames[i].Offset+f.frames[i].Size > at })
		if i == len(f.frames) {
			return n, io.EOF
		}
		if err := f.decode(i); err != nil {
			return n, fmt.Errorf("frame %d: %w", i, err)
		}
		n += copy(p[n:], f.decoded[at-f.frames[i].Offset:])
	}
	return n, nil
}

// decode keeps the last frame for the next read. BenchmarkScanFrame shows what that saves.
func (f *framedFile) decode(i int) error {
	if i == f.current {
		return nil
	}
	frame := f.frames[i]
	compressed := make([]byte, frame.CompressedSize)
	if _, err := f.file.ReadAt(compressed, frame.CompressedOffset); err != nil {
		return err
	}
	decoder, err := frameDecoder()
	if err != nil {
		return err
	}
	f.current = -1
	if f.decoded, err = decoder.DecodeAll(compressed, make([]byte, 0, frame.Size)); err != nil {
		return err
	}
	if int64(len(f.decoded)) != frame.Size {
		return errors.New("its size differs from the index")
	}
	f.current = i
	return nil
}
