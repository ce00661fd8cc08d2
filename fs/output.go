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
	row *procfs.Row
	// start is the output's offset at which this file begins. When the store drops the oldest
	// output, a lookup gives a new file, and this one goes on growing for whoever follows it.
	start int64
	mu    sync.Mutex // guards seen
	seen  safeopen.Stamp
}

var _ File = (*outputFile)(nil)

// open fails with ErrStale once the path leads to another file.
func (f *outputFile) open() (*procfs.Output, safeopen.Stamp, error) {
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

func (f *outputFile) Stat() (Attr, error) {
	file, stamp, err := f.open()
	if err != nil {
		return Attr{}, ErrNotExist
	}
	file.Close()
	version := maphash.Comparable(versionSeed, [3]uint64{stamp.Device, stamp.Inode, uint64(f.start)})
	size := max(stamp.Size-f.start, 0)
	return Attr{Size: size, Modified: event.Time(stamp.Modified / 1e6), Version: version, Appends: true}, nil
}

func (f *outputFile) Open() (Handle, error) {
	file, _, err := f.open()
	return outputHandle{file, f.start}, err
}

type outputHandle struct {
	*procfs.Output
	start int64
}

func (h outputHandle) Read(offset int64, size int) ([]byte, error) {
	data := make([]byte, size)
	n, err := h.ReadAt(data, h.start+offset)
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return data[:n], err
}
