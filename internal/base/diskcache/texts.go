package diskcache

import (
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/cespare/xxhash/v2"
	"github.com/klauspost/compress/s2"
)

// A file of texts starts with a table, which has a row for each: its size (4 bytes) and its
// checksum (8). The texts follow, each compressed alone so that it can be read alone.
const (
	rowBytes   = 4 + 8
	mostTexts  = largestValue / rowBytes
	textPrefix = "text-"
)

// textsRef names a file of texts by the checksum of its table. The zero value is none.
type textsRef struct {
	size, count int64
	sum         uint64
}

func (r textsRef) fileName(id ID) string { return fmt.Sprintf("%s%016x-%016x", textPrefix, id, r.sum) }

// TextWriter gathers the texts of a value. A nil *TextWriter takes them and keeps nothing.
type TextWriter struct{ table, body []byte }

// scratchBuffers hold a text while it is compressed.
// Benchmark, together with the buffers of package pages: acpfs grep, all hits, on real.
var scratchBuffers = sync.Pool{New: func() any { return new([]byte) }}

// Add compresses the next text. It leaves out one that would take too much memory, which then reads as a miss.
func (w *TextWriter) Add(text []byte) {
	if w == nil {
		return
	}
	var packed []byte
	if len(text) <= largestValue && len(w.body) < largestValue {
		scratch := scratchBuffers.Get().(*[]byte)
		defer scratchBuffers.Put(scratch)
		packed = s2.EncodeBetter(sized(scratch, int64(s2.MaxEncodedLen(len(text)))), text)
	}
	w.table = binary.LittleEndian.AppendUint32(w.table, uint32(len(packed)))
	w.table = binary.LittleEndian.AppendUint64(w.table, xxhash.Sum64(packed))
	w.body = append(w.body, packed...)
}

func (w *TextWriter) ref() textsRef {
	if w == nil || len(w.table) == 0 {
		return textsRef{}
	}
	size := int64(len(w.table) + len(w.body))
	return textsRef{size: size, count: int64(len(w.table) / rowBytes), sum: xxhash.Sum64(w.table)}
}

// writeTo needs no temporary file: whoever else writes this name writes the same bytes, and
// a reader that comes too early has a miss.
func (w *TextWriter) writeTo(dir string, id ID) error {
	if len(w.table) == 0 {
		return nil
	}
	file, err := os.OpenFile(filepath.Join(dir, w.ref().fileName(id)), os.O_WRONLY|os.O_CREATE, fileMode)
	if err != nil {
		return err
	}
	_, err = file.Write(slices.Concat(w.table, w.body))
	return errors.Join(err, file.Close())
}

// TextReader reads the texts of a value. It is for one goroutine, which must close it.
type TextReader struct {
	found  Found
	file   *os.File
	table  []byte // nil until the first read, and empty if it is not sound
	starts []int64
}

// Texts opens nothing yet.
func (f Found) Texts() *TextReader { return &TextReader{found: f} }

func (r *TextReader) open() {
	r.table = []byte{}
	texts := r.found.texts
	if texts.size == 0 {
		return
	}
	var err error
	r.file, err = os.Open(filepath.Join(r.found.dir, texts.fileName(r.found.id)))
	if err != nil {
		return
	}
	table := make([]byte, texts.count*rowBytes)
	if _, err := r.file.ReadAt(table, 0); err != nil || xxhash.Sum64(table) != texts.sum {
		return
	}
	r.table = table
	start := int64(len(table))
	for row := range slices.Chunk(table, rowBytes) {
		r.starts = append(r.starts, start)
		start += int64(binary.LittleEndian.Uint32(row))
	}
}

// Read returns the text with an index, in buffer if that is large enough.
func (r *TextReader) Read(index int, buffer *[]byte) (text []byte, isSound bool) {
	if r.table == nil {
		r.open()
	}
	if index >= len(r.starts) {
		return nil, false
	}
	row := r.table[index*rowBytes:]
	packedSize := int64(binary.LittleEndian.Uint32(row))
	if packedSize > 2*largestValue {
		return nil, false
	}
	scratch := scratchBuffers.Get().(*[]byte)
	defer scratchBuffers.Put(scratch)
	packed := sized(scratch, packedSize)
	_, err := r.file.ReadAt(packed, r.starts[index])
	if err != nil || xxhash.Sum64(packed) != binary.LittleEndian.Uint64(row[4:]) {
		return nil, false
	}
	size, err := s2.DecodedLen(packed)
	if err != nil || size > largestValue {
		return nil, false
	}
	text, err = s2.Decode(sized(buffer, int64(size)), packed)
	return text, err == nil
}

// Close releases the file.
func (r *TextReader) Close() {
	if r.file != nil {
		_ = r.file.Close()
	}
}
