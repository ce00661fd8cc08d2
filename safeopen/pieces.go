package safeopen

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// Pieces is an output that its writer keeps as a series of files, each named for the offset
// at which it starts. The writer adds to the newest, starts new ones, and deletes the oldest.
type Pieces struct {
	// Start is the offset of the first byte that was kept when the output was opened.
	Start int64
	// Stamp has the offset of the end at that time as its size. It names no inode.
	Stamp Stamp

	root        Root
	dir, prefix string
	mu          sync.Mutex // guards open
	open        []piece    // oldest first, and never empty
}

type piece struct {
	start int64
	file  *File
}

// OpenPieces opens the files of dir that are named prefix and a decimal offset. Each must be
// a regular file with one hard link.
func (r Root) OpenPieces(dir, prefix string) (*Pieces, error) {
	p := &Pieces{root: r, dir: dir, prefix: prefix}
	err := p.refresh()
	if IsMissing(err) { // the writer may have deleted a piece that was listed
		err = p.refresh()
	}
	if err != nil {
		return nil, err
	}
	newest := p.open[len(p.open)-1]
	p.Start = p.open[0].start
	p.Stamp = Stamp{Size: newest.start + newest.file.Stamp.Size, Modified: newest.file.Stamp.Modified}
	return p, nil
}

// refresh opens the pieces that are there now. If it fails, those that were open stay so.
func (p *Pieces) refresh() error {
	entries, err := p.root.ReadDir(p.dir)
	if err != nil {
		return err
	}
	var found []piece
	for _, entry := range entries {
		start, isPiece := p.startOf(entry.Name)
		if !isPiece {
			continue
		}
		file, err := p.root.Open(path.Join(p.dir, entry.Name))
		if err != nil {
			closePieces(found)
			return err
		}
		found = append(found, piece{start, file})
	}
	if found == nil {
		return &fs.PathError{Op: "open", Path: p.name(), Err: fs.ErrNotExist}
	}
	slices.SortFunc(found, func(a, b piece) int { return cmp.Compare(a.start, b.start) })
	closePieces(p.open)
	p.open = found
	return nil
}

func (p *Pieces) name() string { return p.root.Path(path.Join(p.dir, p.prefix+"*")) }

func (p *Pieces) startOf(name string) (start int64, isPiece bool) {
	digits, hasPrefix := strings.CutPrefix(name, p.prefix)
	offset, err := strconv.ParseUint(digits, 10, 62) // so that a size can be added
	return int64(offset), hasPrefix && err == nil
}

// ReadAt implements io.ReaderAt, by offsets in the whole output. It fails for bytes that
// the writer has deleted.
func (p *Pieces) ReadAt(data []byte, offset int64) (int, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	done, err := p.readOpen(data, offset)
	if !errors.Is(err, io.EOF) {
		return done, err
	}
	if err := p.refresh(); err != nil && !IsMissing(err) {
		return done, err
	}
	more, err := p.readOpen(data[done:], offset+int64(done))
	return done + more, err
}

func (p *Pieces) readOpen(data []byte, offset int64) (int, error) {
	done := 0
	for _, piece := range p.open {
		at := offset + int64(done)
		if at < piece.start {
			return done, fmt.Errorf("%s: the output from byte %d is gone", p.name(), at)
		}
		n, err := piece.file.ReadAt(data[done:], at-piece.start)
		done += n
		if !errors.Is(err, io.EOF) {
			return done, err
		}
	}
	return done, io.EOF
}

// Close releases the files.
func (p *Pieces) Close() {
	p.mu.Lock()
	defer p.mu.Unlock()
	closePieces(p.open)
}

func closePieces(pieces []piece) {
	for _, piece := range pieces {
		piece.file.Close()
	}
}
