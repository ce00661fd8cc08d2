package ndjson

import (
	"bytes"
	"io"

	"github.com/cespare/xxhash/v2"

	"acpfs/safeopen"
)

// File is a plain file of lines, which its writer may append to or rewrite.
type File struct {
	Root safeopen.Root
	Name string // below the root
	// IsSessionLog is set for a file of a session's own log. Only that may have several hard links.
	IsSessionLog bool
	// Trailer, if it is set, tells a last line that is left out.
	Trailer Trailer
}

// SessionLog returns a file of a session's own log.
func SessionLog(root safeopen.Root, name string) File {
	return File{Root: root, Name: name, IsSessionLog: true}
}

// Trailer tells a short last line that the writer replaces when it goes on. Without that line the
// log only grows. Its values must be comparable.
type Trailer interface {
	IsTrailer(line string) bool
}

// Path implements Storage.
func (f File) Path() string { return f.Root.Path(f.Name) }

// ReadAll returns the file's bytes, unless they are over limit.
func (f File) ReadAll(limit int64) (string, error) {
	file, err := f.Open()
	if err != nil {
		return "", err
	}
	defer file.Close()
	return file.ReadAll(limit)
}

// Open opens the file under its rules.
func (f File) Open() (*safeopen.File, error) {
	if f.IsSessionLog {
		return f.Root.OpenSessionLog(f.Name)
	}
	return f.Root.Open(f.Name)
}

func (f File) basis() Basis { return Basis{Files: []File{f}} }

func (f File) stamp() (Stamp, error) {
	file, err := f.Open()
	if err != nil {
		return Stamp{}, err
	}
	file.Close()
	return Stamp{File: file.Stamp}, nil
}

func (f File) open(*Spools) (opened, error) {
	file, err := f.Open()
	if err != nil {
		return nil, err
	}
	return openFile{File: file, trailer: f.Trailer}, nil
}

// FirstLine calls use with the first line and its line feed, in memory that is reused once
// use returns. A line over MaxLine is an error.
func (f File) FirstLine(use func(line string)) error {
	file, err := f.Open()
	if err != nil {
		return err
	}
	defer file.Close()
	return firstLine(f.Path(), io.NewSectionReader(file, 0, file.Stamp.Size), MaxLine, use)
}

type openFile struct {
	*safeopen.File
	trailer Trailer
	// whole, if it is set, is all the bytes that the file had when it was opened. They are in a readBuffer.
	whole []byte
}

// readWhole returns the file with its bytes in memory. If that fails, a later read meets the error.
func (f openFile) readWhole() openFile {
	buffer := buffers.Get().(*readBuffer)
	all := buffer[:f.Stamp.Size]
	if _, err := f.File.ReadAt(all, 0); err == nil {
		f.whole = all
	}
	return f
}

// isAsOpened reports whether reads still give the bytes that the file had when it was opened.
func (f openFile) isAsOpened() bool {
	if f.whole != nil {
		return true
	}
	now, err := f.Restat()
	return err == nil && now == f.Stamp
}

func (f openFile) ReadAt(p []byte, offset int64) (int, error) {
	if f.whole != nil && offset+int64(len(p)) <= int64(len(f.whole)) {
		return copy(p, f.whole[offset:]), nil
	}
	return f.File.ReadAt(p, offset)
}

func (f openFile) Close() {
	f.File.Close()
	if f.whole != nil {
		buffers.Put((*readBuffer)(f.whole[:largestRead]))
	}
}

// fingerprintSize takes in a record's own id and time in every store.
const fingerprintSize = 1024

func (f openFile) extent(int64) (*extent, error) {
	c := content{ReaderAt: f, end: f.Stamp.Size}
	buffer := make([]byte, fingerprintSize)
	tail, err := c.tail(buffer, c.end)
	if err != nil {
		return nil, err
	}
	if len(tail) > 0 && tail[len(tail)-1] != '\n' {
		if c.end, err = c.lastLineEnd(); err != nil {
			return nil, err
		}
		if tail, err = c.tail(buffer, c.end); err != nil {
			return nil, err
		}
	}
	if size := f.trailerSize(tail); size > 0 {
		c.end -= size
		if tail, err = c.tail(buffer, c.end); err != nil {
			return nil, err
		}
	}
	fingerprint := xxhash.Sum64(tail)
	return &extent{stamp: Stamp{File: f.Stamp}, end: c.end, fingerprint: fingerprint, hashedTo: c.end}, nil
}

// trailerSize returns how many of a file's last bytes are its trailer, with any blank lines after it.
func (f openFile) trailerSize(tail []byte) int64 {
	if f.trailer == nil {
		return 0
	}
	start := bytes.LastIndexByte(bytes.TrimRight(tail, " \t\r\n"), '\n') + 1
	mayBeCut := start == 0 && len(tail) == fingerprintSize
	if mayBeCut || !f.trailer.IsTrailer(string(bytes.TrimSpace(tail[start:]))) {
		return 0
	}
	return int64(len(tail) - start)
}

// holds takes a file that has grown, and still has its last lines, to be appended to.
func (f openFile) holds(seen *extent) bool {
	then := seen.stamp.File
	return f.Stamp == then || f.Stamp.SameFile(then) && f.Stamp.Size > then.Size && hasTail(f, seen)
}

// hasTail reports whether storage has the last bytes of a plain file's extent.
func hasTail(storage io.ReaderAt, seen *extent) bool {
	buffer := make([]byte, fingerprintSize)
	tail, err := content{ReaderAt: storage}.tail(buffer, seen.hashedTo)
	return err == nil && xxhash.Sum64(tail) == seen.fingerprint
}

// restated returns the same descriptor with the file's state now.
func (f openFile) restated() (openFile, error) {
	stamp, err := f.Restat()
	now := *f.File
	now.Stamp = stamp
	return openFile{File: &now, trailer: f.trailer}, err
}

func (f openFile) hasGrown() bool {
	now, err := f.Restat()
	return err == nil && now.Size > f.Stamp.Size
}
