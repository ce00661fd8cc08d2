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

// framedFile reads a file of frames by decoding only those that a read touches.
type framedFile struct {
	file    *safeopen.File
	frames  []Frame
	current int // the frame that decoded holds
	decoded []byte
}

func openFrames(file *safeopen.File, index FrameIndex) (content, error) {
	frames, err := index.Frames()
	if err != nil {
		return content{}, err
	}
	var end int64
	for _, frame := range frames {
		if frame.Offset != end || frame.Size <= 0 || frame.Size > MaxWholeLine || frame.CompressedOffset < 0 ||
			frame.CompressedSize <= 0 || frame.CompressedSize > file.Stamp.Size-frame.CompressedOffset {
			return content{}, errors.New("its index does not describe it")
		}
		end += frame.Size
	}
	return content{&framedFile{file: file, frames: frames, current: -1}, end, file.Close}, nil
}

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
