package ndjson

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"time"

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

// ZstdWithHeader is Zstd for an archive whose header, read earlier, says where its members lie.
// The file may have been replaced since. If it starts with anything else, reading it gives ErrStale.
func ZstdWithHeader(file File, header string) Derived { return Converted(file, unzstd{header}) }

type unzstd struct{ header string }

func (u unzstd) Convert(w io.Writer, file *safeopen.File) error {
	archive, err := newArchiveReader(file, u.header)
	if err != nil {
		return err
	}
	defer archive.decoder.Close()
	_, err = io.Copy(w, archive)
	return err
}

// asArchive returns what was given to Zstd or ZstdWithHeader, if storage came from there.
func asArchive(storage Storage) (file File, header string, isArchive bool) {
	derived, _ := storage.(Derived)
	c, _ := derived.Derivation.(conversion)
	u, isArchive := c.converter.(unzstd)
	return c.file, u.header, isArchive
}

// Modified returns when the source's file was last written.
func (s Source) Modified() (time.Time, error) {
	stamp, err := s.Storage.stamp()
	return time.Unix(0, stamp.File.Modified), err
}

// archiveReader decodes a file within the limits.
type archiveReader struct {
	file    *safeopen.File
	decoder *zstd.Decoder
	size    int64  // so far
	header  string // what it must start with, less what has been read
}

func openArchive(compressed File, header string) (*archiveReader, error) {
	file, err := compressed.Open()
	if err != nil {
		return nil, err
	}
	archive, err := newArchiveReader(file, header)
	if err != nil {
		file.Close()
	}
	return archive, err
}

func newArchiveReader(file *safeopen.File, header string) (*archiveReader, error) {
	size := file.Stamp.Size
	compressed := bufio.NewReaderSize(io.NewSectionReader(file, 0, size), int(min(size, 16<<10)))
	decoder, err := zstd.NewReader(compressed, zstd.WithDecoderMaxWindow(MaxWindow), zstd.WithDecoderConcurrency(1))
	if err != nil {
		return nil, err
	}
	return &archiveReader{file: file, decoder: decoder, header: header}, nil
}

func (a *archiveReader) Read(p []byte) (int, error) {
	n, err := a.decoder.Read(p)
	if !a.goesOnWithHeader(p[:n]) {
		return 0, ErrStale
	}
	a.size += int64(n)
	limit := expansionGrace + MaxExpansion*a.file.Stamp.Size
	switch {
	case a.size > limit:
		why := fmt.Errorf("it decodes to over %s, more than %d times its size",
			humanize.IBytes(uint64(limit)), MaxExpansion)
		return n, refusedWhole{why}
	case errors.Is(err, zstd.ErrWindowSizeExceeded), errors.Is(err, zstd.ErrDecoderSizeExceeded):
		return n, fmt.Errorf("its zstd window is over the limit of %s", humanize.IBytes(MaxWindow))
	case err != nil && !errors.Is(err, io.EOF):
		return n, fmt.Errorf("decoding zstd: %w", err)
	}
	return n, err
}

func (a *archiveReader) goesOnWithHeader(decoded []byte) bool {
	size := min(len(decoded), len(a.header))
	expected := a.header[:size]
	a.header = a.header[size:]
	return string(decoded[:size]) == expected
}

func (a *archiveReader) Close() {
	a.decoder.Close()
	a.file.Close()
}

// FirstZstdLine is File.FirstLine for a zstd stream, and a line of at most limit bytes.
// It decodes little more than that line.
func FirstZstdLine(compressed File, limit int, use func(line string)) error {
	archive, err := openArchive(compressed, "")
	if err != nil {
		return err
	}
	defer archive.Close()
	return firstLine(compressed.Path(), archive.decoder, limit, use)
}
