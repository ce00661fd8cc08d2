package transcript

import (
	"hash/maphash"
	"io"
	"os"
	"strings"
	"sync"

	"acpfs/internal/event"
	"acpfs/internal/jsonv"
	"acpfs/internal/warn"
	"acpfs/safeopen"
)

// sideText is what a side file adds to an output.
type sideText struct {
	text string
	// isNote is set if text only says why the output cannot be shown.
	isNote bool
}

func (t *Transcript) readSideFile(name string) sideText {
	whole, err := t.Format.SideFile(name)
	switch {
	case err == nil:
		return sideText{text: whole}
	case safeopen.IsMissing(err):
		return sideText{"[… the rest was in " + name + ", which is gone …]", true}
	}
	return sideText{"[… the rest cannot be shown: " + err.Error() + " …]", true}
}

func (t *Transcript) restore(e *event.Event, read func(name string) sideText) {
	if e.SideFile == "" || t.Format.SideFile == nil {
		return
	}
	side := read(e.SideFile)
	if side.isNote {
		e.Text = jsonv.Join(e.Text, jsonv.Escape(side.text))
	} else {
		e.Text = jsonv.Escape(side.text)
	}
	e.SideFile = ""
}

// Restore replaces the preview of an output that went to a side file with the whole,
// or says why it cannot.
func (t *Transcript) Restore(e *event.Event) { t.restore(e, t.readSideFile) }

// RestoreSteadily is Restore for a file that only appends. It gives the same text each time,
// or else starts a new Edition.
func (t *Transcript) RestoreSteadily(e *event.Event) { t.restore(e, t.steadySideFile) }

// Edition counts the changes in side files that RestoreSteadily could not hide.
func (t *Transcript) Edition() uint64 {
	t.sides.mu.Lock()
	defer t.sides.mu.Unlock()
	return t.sides.edition
}

// KeepSideFiles copies the side files that RestoreSteadily has given or will give, so that
// the Edition stays until release is called.
func (t *Transcript) KeepSideFiles() (release func()) {
	for _, name := range t.sides.keep() {
		t.steadySideFile(name)
	}
	return t.sides.release
}

func (t *Transcript) steadySideFile(name string) sideText {
	if side, kept := t.sides.copyOf(name); kept {
		return side
	}
	side := t.readSideFile(name)
	t.sides.note(name, side)
	return side
}

// sideFiles is the side files of one log as they were first read.
type sideFiles struct {
	mu      sync.Mutex // guards all
	edition uint64
	hashes  map[string]uint64
	keepers int
	// While there are keepers, the texts are in an unlinked temporary file.
	file   *os.File
	size   int64
	copies map[string]sideCopy
}

type sideCopy struct {
	offset, size int64
	isNote       bool
}

var sideSeed = maphash.MakeSeed()

// keep adds a keeper, and returns the names that have no copy yet.
func (s *sideFiles) keep() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.keepers++
	var names []string
	for name := range s.hashes {
		if _, kept := s.copies[name]; !kept {
			names = append(names, name)
		}
	}
	return names
}

func (s *sideFiles) release() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.keepers--
	if s.keepers == 0 && s.file != nil {
		_ = s.file.Close()
		s.file = nil
		s.size = 0
		s.copies = nil
	}
}

func (s *sideFiles) copyOf(name string) (sideText, bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	kept, found := s.copies[name]
	if !found {
		return sideText{}, false
	}
	text := make([]byte, kept.size)
	_, err := io.ReadFull(io.NewSectionReader(s.file, kept.offset, kept.size), text)
	return sideText{string(text), kept.isNote}, err == nil
}

func (s *sideFiles) note(name string, side sideText) {
	hash := maphash.Comparable(sideSeed, side)
	s.mu.Lock()
	defer s.mu.Unlock()
	if first, known := s.hashes[name]; known && first != hash {
		s.edition++
	}
	if s.hashes == nil {
		s.hashes = map[string]uint64{}
	}
	s.hashes[strings.Clone(name)] = hash
	if s.keepers == 0 {
		return
	}
	if err := s.copy(name, side); err != nil {
		warn.Once("side files cannot be kept for an open transcript.md in " + os.TempDir())
	}
}

func (s *sideFiles) copy(name string, side sideText) error {
	if s.file == nil {
		file, err := os.CreateTemp("", "acpfs-")
		if err != nil {
			return err
		}
		s.file = file
		s.copies = map[string]sideCopy{}
		if err := os.Remove(file.Name()); err != nil {
			return err
		}
	}
	size, err := io.WriteString(io.NewOffsetWriter(s.file, s.size), side.text)
	if err != nil {
		return err
	}
	s.copies[strings.Clone(name)] = sideCopy{s.size, int64(size), side.isNote}
	s.size += int64(size)
	return nil
}
