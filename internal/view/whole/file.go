// Package whole makes the files that cost a pass over a transcript: transcript.md,
// chat.md, share.md, raw.jsonl, outline.md and usage.json.
//
// It also makes usage.tsv, which costs a pass over all of them.
//
// The long ones are never held in memory. They are rendered section by section for their
// exact size, which the cache keeps, and again as they are read. After an append only the
// last section is rendered anew.
package whole

import (
	"io"
	"sort"
	"sync"

	"acpfs/internal/base/parallel"
)

// File is a long file at one moment: pieces of known sizes, laid end to end.
type File struct {
	pieces []piece
	ends   []int64
	// masked is how many things the pieces mask.
	masked int
	// Opening is the start of the file that can change while the log does not.
	Opening []byte
}

// piece either renders its bytes or reads them from the log.
type piece struct {
	size   int64
	render func() ([]byte, error)
	logged io.ReaderAt
}

func (f *File) add(p piece) {
	if p.size > 0 {
		f.pieces = append(f.pieces, p)
		f.ends = append(f.ends, f.Size()+p.size)
	}
}

// AddRendered appends a piece that is made when it is read. render must return that many bytes, or an error.
func (f *File) AddRendered(size int64, render func() ([]byte, error)) {
	f.add(piece{size: size, render: render})
}

func (f *File) addBytes(bytes []byte) {
	f.add(piece{size: int64(len(bytes)), render: func() ([]byte, error) { return bytes, nil }})
}

// after returns a file that is opening followed by f.
func (f *File) after(opening []byte) *File {
	opened := &File{Opening: opening}
	opened.addBytes(opening)
	for _, p := range f.pieces {
		opened.add(p)
	}
	return opened
}

// Size returns the file's length.
func (f *File) Size() int64 {
	if len(f.ends) == 0 {
		return 0
	}
	return f.ends[len(f.ends)-1]
}

// Reader reads Files. It holds the pieces that it is in and that come next, which it
// renders ahead on other cores. Its zero value is ready.
type Reader struct {
	mu   sync.Mutex // guards held
	held map[heldKey]func() ([]byte, error)
}

// heldKey tells a piece from the longer one that takes its place as the file grows.
type heldKey struct{ start, size int64 }

const readAhead = 3

// Read returns up to size bytes of f from offset on. It returns fewer only at the end.
func (r *Reader) Read(f *File, offset int64, size int) ([]byte, error) {
	var data []byte
	for len(data) < size && offset < f.Size() {
		i := sort.Search(len(f.ends), func(i int) bool { return f.ends[i] > offset })
		p := f.pieces[i]
		from := offset - (f.ends[i] - p.size)
		part, err := r.part(f, i, from, min(int64(size-len(data)), p.size-from))
		if err != nil {
			return nil, err
		}
		offset += int64(len(part))
		if data == nil {
			data = part[:len(part):len(part)]
		} else {
			data = append(data, part...)
		}
	}
	return data, nil
}

func (r *Reader) part(f *File, i int, from, size int64) ([]byte, error) {
	if p := f.pieces[i]; p.logged != nil {
		part := make([]byte, size)
		_, err := p.logged.ReadAt(part, from)
		return part, err
	}
	bytes, err := r.hold(f, i)()
	if err != nil {
		r.drop() // the next read tries again
		return nil, err
	}
	return bytes[from : from+size], nil
}

func (r *Reader) drop() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.held = nil
}

func (r *Reader) hold(f *File, i int) func() ([]byte, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	keyOf := func(i int) heldKey { return heldKey{f.ends[i] - f.pieces[i].size, f.pieces[i].size} }
	isHeld := func(i int) bool { return r.held[keyOf(i)] != nil }
	ahead := 0
	if i > 1 && (isHeld(i-1) || isHeld(i)) {
		ahead = readAhead // only for a reader that has come in order past the title and the first section
	}
	held := map[heldKey]func() ([]byte, error){}
	for j := i; j <= min(i+ahead, len(f.pieces)-1) && f.pieces[j].render != nil; j++ {
		load := r.held[keyOf(j)]
		if load == nil {
			render := f.pieces[j].render
			load = sync.OnceValues(func() ([]byte, error) { return parallel.Guard(render) })
			go func() { _, _ = load() }()
		}
		held[keyOf(j)] = load
	}
	r.held = held
	return held[keyOf(i)]
}
