package fs

import (
	"hash/maphash"
	"sync"

	"acpfs/internal/log/transcript"
	"acpfs/internal/view/whole"
)

// growth is how a file of whole/ follows from a log that it grows with.
type growth struct {
	build func(*transcript.Transcript) (*whole.File, error)
	// hasSideFiles is set if the file takes in their text.
	hasSideFiles bool
}

var (
	rawGrowth        = growth{build: whole.Raw}
	transcriptGrowth = growth{build: whole.Transcript, hasSideFiles: true}
)

func (g growth) versionOf(t *transcript.Transcript) uint64 {
	if !g.hasSideFiles {
		return t.Epoch()
	}
	return maphash.Comparable(versionSeed, [2]uint64{t.Epoch(), t.Edition()})
}

// keep holds on to all that the file is made from, until release is called.
func (g growth) keep(t *transcript.Transcript) (release func()) {
	unpin := t.Pin(t.All())
	if !g.hasSideFiles {
		return unpin
	}
	dropCopies := t.KeepSideFiles()
	return func() {
		dropCopies()
		unpin()
	}
}

// growingFile is a file of whole/ that grows with its log, until that is rewritten.
type growingFile struct {
	growth
	log     logRef
	version uint64
}

var _ File = (*growingFile)(nil)

func (r logRef) growingFile(g growth) (Node, error) {
	t, err := r.transcript()
	if err != nil {
		return nil, err
	}
	_, err = g.build(t) // a rewrite is met here, where the lookup can try again
	return &growingFile{g, r, g.versionOf(t)}, err
}

// grown is a growing file at one moment.
type grown struct {
	transcript *transcript.Transcript
	file       *whole.File
}

// now fails with ErrNotExist if the log is gone, and with ErrStale if it was rewritten.
func (f *growingFile) now() (grown, error) {
	state, err := transcript.Retry(func() (grown, error) {
		t, err := f.log.transcript()
		if err != nil || f.versionOf(t) != f.version {
			return grown{}, err
		}
		file, err := f.build(t)
		return grown{t, file}, err
	})
	if err != nil || state.file != nil && f.versionOf(state.transcript) == f.version {
		return state, err
	}
	if session, err := f.log.entry(); isNotExist(err) || err == nil && !session.Exists() {
		return grown{}, ErrNotExist
	}
	return grown{}, ErrStale
}

func (f *growingFile) Stat() (Attr, error) {
	state, err := f.now()
	if err != nil {
		return Attr{}, err
	}
	return Attr{Size: state.file.Size(), Modified: f.log.modified(), Version: f.version, Appends: true}, nil
}

func (f *growingFile) Open() (Handle, error) {
	state, err := f.now()
	if err != nil {
		return nil, err
	}
	h := &growingHandle{node: f, known: state, release: f.keep(state.transcript)}
	if f.versionOf(state.transcript) != f.version { // a side file had changed
		h.Close()
		return nil, ErrStale
	}
	return h, nil
}

type growingHandle struct {
	node   *growingFile
	reader whole.Reader

	mu      sync.Mutex // guards both
	known   grown
	release func() // nil once closed
}

func (h *growingHandle) Read(offset int64, size int) ([]byte, error) {
	state, err := h.reaching(offset + int64(size))
	if err != nil {
		return nil, err
	}
	data, err := readFollowing(h.node.log, func() ([]byte, error) { return h.reader.Read(state.file, offset, size) })
	if h.node.versionOf(state.transcript) != h.node.version {
		return nil, ErrStale
	}
	return data, err
}

// reaching returns the file as it is known, or as it is now if that ends before end.
// A log that is gone ends where it was last seen.
func (h *growingHandle) reaching(end int64) (grown, error) {
	h.mu.Lock()
	known := h.known
	h.mu.Unlock()
	if end <= known.file.Size() {
		return known, nil
	}
	state, err := h.node.now()
	switch {
	case isNotExist(err):
		return known, nil
	case err == nil && state.transcript != known.transcript:
		h.advance(state)
	}
	return state, err
}

func (h *growingHandle) advance(state grown) {
	spare := h.node.keep(state.transcript)
	h.mu.Lock()
	if h.release != nil && state.file.Size() >= h.known.file.Size() {
		h.known = state
		h.release, spare = spare, h.release
	}
	h.mu.Unlock()
	spare()
}

func (h *growingHandle) Close() {
	h.mu.Lock()
	release := h.release
	h.release = nil
	h.mu.Unlock()
	release()
}
