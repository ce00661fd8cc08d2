package fs

import (
	"hash/maphash"
	"sync"

	"acpfs/internal/event"
	"acpfs/internal/transcript"
	"acpfs/internal/whole"
)

// bytesFile is a short file that is held whole.
type bytesFile struct {
	bytes    []byte
	modified event.Time
	version  uint64
}

var _ File = (*bytesFile)(nil)

func newBytesFile(bytes []byte, modified event.Time) *bytesFile {
	return &bytesFile{bytes, modified, maphash.Bytes(versionSeed, bytes)}
}

func (f *bytesFile) Stat() (Attr, error) {
	return Attr{Size: int64(len(f.bytes)), Modified: f.modified, Version: f.version}, nil
}

func (f *bytesFile) Open() (Handle, error) { return readFunc(f.read), nil }

func (f *bytesFile) read(offset int64, size int) ([]byte, error) {
	return window(f.bytes, offset, size), nil
}

func window(bytes []byte, offset int64, size int) []byte {
	bytes = bytes[min(offset, int64(len(bytes))):]
	return bytes[:min(size, len(bytes))]
}

// readFunc is a handle with nothing to release.
type readFunc func(offset int64, size int) ([]byte, error)

func (read readFunc) Read(offset int64, size int) ([]byte, error) { return read(offset, size) }

func (readFunc) Close() {}

// renderedFile knows its size, and makes its bytes again when they are read. Most
// opens never do, since the kernel has kept them.
type renderedFile struct {
	attr   Attr
	render func() ([]byte, error)
}

var _ File = (*renderedFile)(nil)

func (f *renderedFile) Stat() (Attr, error) { return f.attr, nil }

func (f *renderedFile) Open() (Handle, error) {
	render := sync.OnceValues(f.render)
	return readFunc(func(offset int64, size int) ([]byte, error) {
		bytes, err := render()
		if err == nil && int64(len(bytes)) != f.attr.Size {
			return nil, ErrStale
		}
		return window(bytes, offset, size), err
	}), nil
}

// longFile is a file that is read piece by piece and never changes.
type longFile struct {
	attr Attr
	file *whole.File
}

var _ File = (*longFile)(nil)

func (f *longFile) Stat() (Attr, error) { return f.attr, nil }

func (f *longFile) Open() (Handle, error) {
	reader := new(whole.Reader)
	return readFunc(func(offset int64, size int) ([]byte, error) {
		return reader.Read(f.file, offset, size)
	}), nil
}

// growingFile is a file of whole/ that grows with its log, until that is rewritten.
type growingFile struct {
	log   logRef
	epoch uint64
	build func(*transcript.Transcript) (*whole.File, error)
}

var _ File = (*growingFile)(nil)

func (f *growingFile) now() (*whole.File, error) {
	t, err := f.log.transcript()
	if isNotExist(err) || err == nil && t.Epoch() != f.epoch {
		return nil, ErrStale
	}
	if err != nil {
		return nil, err
	}
	return f.build(t)
}

func (f *growingFile) Stat() (Attr, error) {
	file, err := f.now()
	if err != nil {
		return Attr{}, err
	}
	return Attr{Size: file.Size(), Modified: f.log.modified(), Version: f.epoch, Appends: true}, nil
}

func (f *growingFile) Open() (Handle, error) {
	file, err := f.now()
	if err != nil {
		return nil, err
	}
	var mu sync.Mutex // guards file
	reader := new(whole.Reader)
	return readFunc(func(offset int64, size int) ([]byte, error) {
		mu.Lock()
		known := file
		mu.Unlock()
		if offset+int64(size) > known.Size() {
			var err error
			if known, err = f.now(); err != nil {
				return nil, err
			}
			mu.Lock()
			file = known
			mu.Unlock()
		}
		return reader.Read(known, offset, size)
	}), nil
}
