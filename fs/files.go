package fs

import (
	"hash/maphash"

	"acpfs/internal/event"
	"acpfs/internal/log/transcript"
	"acpfs/internal/view/whole"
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

func (f *bytesFile) Open() (Handle, error) { return Bytes(f.bytes), nil }

// renderedFile knows its size, and makes its bytes again when it is opened.
type renderedFile struct {
	log    logRef
	attr   Attr
	render func() ([]byte, error)
}

var _ File = (*renderedFile)(nil)

func (f *renderedFile) Stat() (Attr, error) { return f.attr, nil }

func (f *renderedFile) Open() (Handle, error) {
	bytes, err := readFollowing(f.log, f.render)
	if err != nil {
		return nil, err
	}
	if int64(len(bytes)) != f.attr.Size {
		return nil, ErrStale
	}
	return Bytes(bytes), nil
}

// readFollowing reads from an earlier transcript of a log. If the log has moved since, a new
// look at it tells that transcript where to.
func readFollowing[V any](log logRef, read func() (V, error)) (V, error) {
	data, err := read()
	if !isStale(err) {
		return data, err
	}
	_, _ = transcript.Retry(log.transcript)
	return read()
}

// longFile is a file that is read piece by piece and never changes.
type longFile struct {
	log  logRef
	attr Attr
	file *whole.File
	// The file is made from this span of this transcript.
	transcript *transcript.Transcript
	span       transcript.Span
}

var _ File = (*longFile)(nil)

func (f *longFile) Stat() (Attr, error) { return f.attr, nil }

func (f *longFile) Open() (Handle, error) {
	return &longHandle{node: f, unpin: f.transcript.Pin(f.span)}, nil
}

type longHandle struct {
	node   *longFile
	reader whole.Reader
	unpin  func()
}

func (h *longHandle) Read(offset int64, size int) ([]byte, error) {
	return readFollowing(h.node.log, func() ([]byte, error) { return h.reader.Read(h.node.file, offset, size) })
}

func (h *longHandle) Close() { h.unpin() }
