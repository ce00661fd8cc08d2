package ndjson

import (
	"bufio"
	"errors"
	"fmt"
	"io"

	"github.com/dustin/go-humanize"
	"github.com/klauspost/compress/zstd"

	"acpfs/safeopen"
)

// Limits on zstd input. Real logs shrink up to a few hundred times.
const (
	MaxWindow      = 128 << 20
	MaxExpansion   = 2000
	expansionGrace = 64 << 20
)

// Zstd returns the lines in a file that is one zstd stream.
func Zstd(file File) Derived { return Converted(file, unzstd{}) }

type unzstd struct{}

func (unzstd) Convert(w io.Writer, file *safeopen.File) error {
	stream, err := newStream(file)
	if err != nil {
		return err
	}
	defer stream.Close()
	limit := expansionGrace + MaxExpansion*file.Stamp.Size
	size, err := io.Copy(w, io.LimitReader(stream, limit+1))
	switch {
	case size > limit:
		why := fmt.Errorf("it decodes to over %s, more than %d times its size",
			humanize.IBytes(uint64(limit)), MaxExpansion)
		return refusedWhole{why}
	case errors.Is(err, zstd.ErrWindowSizeExceeded), errors.Is(err, zstd.ErrDecoderSizeExceeded):
		return fmt.Errorf("its zstd window is over the limit of %s", humanize.IBytes(MaxWindow))
	case err != nil:
		return fmt.Errorf("decoding zstd: %w", err)
	}
	return nil
}

func newStream(file *safeopen.File) (*zstd.Decoder, error) {
	size := file.Stamp.Size
	compressed := bufio.NewReaderSize(io.NewSectionReader(file, 0, size), int(min(size, 64<<10)))
	return zstd.NewReader(compressed, zstd.WithDecoderMaxWindow(MaxWindow), zstd.WithDecoderConcurrency(1))
}

// FirstZstdLine is File.FirstLine for a zstd stream. It decodes no more than that line.
func FirstZstdLine(compressed File, limit int64) (string, error) {
	file, err := compressed.Open()
	if err != nil {
		return "", err
	}
	defer file.Close()
	stream, err := newStream(file)
	if err != nil {
		return "", err
	}
	defer stream.Close()
	return firstLine(compressed.Path(), stream, limit)
}
