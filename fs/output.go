package fs

import (
	"errors"
	"hash/maphash"
	"io"
	"sync"

	"acpfs/internal/event"
	"acpfs/procfs"
	"acpfs/safeopen"
)

// outputFile is a process's real output file, read by range.
type outputFile struct {
	row  *procfs.Row
	mu   sync.Mutex // guards seen
	seen safeopen.Stamp
}

var _ File = (*outputFile)(nil)

// open fails with ErrStale once the path leads to another file.
func (f *outputFile) open() (*safeopen.File, safeopen.Stamp, error) {
	file, err := f.row.OpenOutput()
	f.mu.Lock()
	defer f.mu.Unlock()
	if err == nil && file.Stamp.SameFile(f.seen) {
		f.seen = file.Stamp
		return file, f.seen, nil
	}
	if err == nil {
		file.Close()
	}
	return nil, f.seen, ErrStale
}

// Stat keeps the last size of a file that is gone, since open handles still read it.
func (f *outputFile) Stat() (Attr, error) {
	file, stamp, err := f.open()
	if err == nil {
		file.Close()
	}
	version := maphash.Comparable(versionSeed, [2]uint64{stamp.Device, stamp.Inode})
	return Attr{Size: stamp.Size, Modified: event.Time(stamp.Modified / 1e6), Version: version, Appends: true}, nil
}

func (f *outputFile) Open() (Handle, error) {
	file, _, err := f.open()
	return outputHandle{file}, err
}

type outputHandle struct{ *safeopen.File }

func (h outputHandle) Read(offset int64, size int) ([]byte, error) {
	data := make([]byte, size)
	n, err := h.ReadAt(data, offset)
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return data[:n], err
}
